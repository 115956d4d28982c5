package dev.tickmint.spring;

import jakarta.validation.Constraint;
import jakarta.validation.Payload;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Text that is an order number, however it was typed. Null is valid. Text that comes from a request
 * reaches the application as the number was issued.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({
  ElementType.FIELD,
  ElementType.METHOD,
  ElementType.PARAMETER,
  ElementType.TYPE_USE,
  ElementType.ANNOTATION_TYPE
})
@Constraint(validatedBy = OrderNumberValidator.class)
public @interface ValidOrderNumber {
  /** The name of the generator whose format applies. The default is {@code tickmint.name}. */
  String value() default "";

  /** Templates that the number may have, in place of the generator's. */
  String[] formats() default {};

  /** The message. The default says what is wrong with the number. */
  String message() default "";

  /** The validation groups. */
  Class<?>[] groups() default {};

  /** The payload. */
  Class<? extends Payload>[] payload() default {};
}
