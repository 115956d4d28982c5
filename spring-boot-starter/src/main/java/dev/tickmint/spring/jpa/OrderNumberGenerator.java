package dev.tickmint.spring.jpa;

import dev.tickmint.OrderNumbers;
import dev.tickmint.spring.GeneratedOrderNumber;
import dev.tickmint.spring.Generators;
import java.lang.reflect.Member;
import java.util.Map;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.generator.GeneratorCreationContext;

/** Hibernate's generator for {@link GeneratedOrderNumber}. */
public final class OrderNumberGenerator extends NumberGenerator {
  private final OrderNumbers numbers;

  /** For Hibernate. */
  public OrderNumberGenerator(
      GeneratedOrderNumber annotation, Member member, GeneratorCreationContext context) {
    super(member, context, annotation.fields());
    numbers =
        Unit.of(context.getServiceRegistry())
            .beans
            .getBean(Generators.class)
            .orderNumbers(annotation.value());
  }

  @Override
  String draw(SharedSessionContractImplementor session, Map<String, Number> fields) {
    return numbers.nextNumber(fields);
  }
}
