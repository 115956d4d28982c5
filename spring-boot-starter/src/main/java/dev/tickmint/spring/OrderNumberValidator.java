package dev.tickmint.spring;

import dev.tickmint.OrderFormat;
import dev.tickmint.OrderParser;
import dev.tickmint.TickmintException;
import jakarta.validation.ConstraintValidator;
import jakarta.validation.ConstraintValidatorContext;
import java.util.Optional;
import org.springframework.beans.factory.annotation.Autowired;

/** Checks {@link ValidOrderNumber}. */
public final class OrderNumberValidator
    implements ConstraintValidator<ValidOrderNumber, CharSequence> {
  private Generators generators;
  private OrderParser parser;
  private boolean givesCause;

  /** For a validator factory. */
  public OrderNumberValidator() {}

  /** Only Spring's factory calls this. Hibernate checks entities with a factory of its own. */
  @Autowired(required = false)
  void setGenerators(Generators generators) {
    this.generators = generators;
  }

  @Override
  public void initialize(ValidOrderNumber constraint) {
    givesCause = constraint.message().isEmpty();
    parser = new TypedOrderNumbers(this::configured).parser(constraint);
  }

  private OrderFormat configured(String name) {
    return Optional.ofNullable(generators)
        .or(RunningApplication::generators)
        .map(all -> all.orderFormat(name))
        .orElse(OrderFormat.DEFAULT);
  }

  @Override
  public boolean isValid(CharSequence text, ConstraintValidatorContext context) {
    try {
      if (text != null) {
        parser.parse(text);
      }
      return true;
    } catch (TickmintException error) {
      if (givesCause) {
        // The cause quotes the user's text, which must not be read as an expression.
        String cause = error.getMessage().replaceAll("[\\\\{}$]", "\\\\$0");
        context.disableDefaultConstraintViolation();
        context.buildConstraintViolationWithTemplate(cause).addConstraintViolation();
      }
      return false;
    }
  }
}
