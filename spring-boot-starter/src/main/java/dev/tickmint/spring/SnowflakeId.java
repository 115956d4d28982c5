package dev.tickmint.spring;

import com.fasterxml.jackson.annotation.JacksonAnnotationsInside;
import dev.tickmint.spring.jpa.KeyGenerator;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.hibernate.annotations.IdGeneratorType;

/**
 * A key that gets a Snowflake ID when its entity is persisted or inserted. It is a {@code Long}, a
 * {@code long} or a {@code String}, and in JSON always a string. It takes the place of JPA's
 * {@code @GeneratedValue}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.FIELD, ElementType.METHOD})
@IdGeneratorType(KeyGenerator.class)
@JacksonAnnotationsInside
@JsonId
public @interface SnowflakeId {
  /** The name of the generator. The default is {@code tickmint.name}. */
  String value() default "";
}
