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
 * A key that gets a segment ID, and is otherwise like a {@link SnowflakeId}. It may also be an
 * {@code Integer}, if {@code tickmint.segments.end} is at most 2^31.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.FIELD, ElementType.METHOD})
@IdGeneratorType(KeyGenerator.class)
@JacksonAnnotationsInside
@JsonId
public @interface SegmentId {
  /** The name of the generator. The default is {@code tickmint.name}. */
  String value() default "";
}
