package dev.tickmint.spring;

import dev.tickmint.spring.jpa.InvoiceNumberGenerator;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.hibernate.annotations.ValueGenerationType;

/**
 * A {@code String} field that gets the next of the {@link InvoiceNumbers} when its JPA entity is
 * persisted, unless it has one.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.FIELD})
@ValueGenerationType(generatedBy = InvoiceNumberGenerator.class)
public @interface GeneratedInvoiceNumber {
  /** The template. The default is {@code tickmint.invoices.format}. */
  String format() default "";

  /**
   * The values of the format's named fields. {@code "region=3"} gives a constant, and {@code
   * "region=regionId"} reads that field of the entity.
   */
  String[] fields() default {};
}
