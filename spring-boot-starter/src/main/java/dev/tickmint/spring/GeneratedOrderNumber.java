package dev.tickmint.spring;

import dev.tickmint.spring.jpa.OrderNumberGenerator;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.hibernate.annotations.ValueGenerationType;

/**
 * A {@code String} field that gets an order number when its JPA entity is persisted, unless it has
 * one.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.FIELD})
@ValueGenerationType(generatedBy = OrderNumberGenerator.class)
public @interface GeneratedOrderNumber {
  /** The name of the generator. The default is {@code tickmint.name}. */
  String value() default "";

  /**
   * The values of the format's named fields. {@code "region=3"} gives a constant, and {@code
   * "region=regionId"} reads that field of the entity.
   */
  String[] fields() default {};
}
