package dev.tickmint.spring.jpa;

import dev.tickmint.OrderFormat;
import dev.tickmint.spring.GeneratedInvoiceNumber;
import dev.tickmint.spring.InvoiceNumbers;
import java.lang.reflect.Member;
import java.util.Map;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.generator.GeneratorCreationContext;
import org.springframework.transaction.IllegalTransactionStateException;

/**
 * Hibernate's generator for {@link GeneratedInvoiceNumber}. It counts on the session's connection.
 */
public final class InvoiceNumberGenerator extends NumberGenerator {
  private final InvoiceNumbers numbers;

  /** For Hibernate. */
  public InvoiceNumberGenerator(
      GeneratedInvoiceNumber annotation, Member member, GeneratorCreationContext context) {
    super(member, context, annotation.fields());
    var standard = Unit.of(context.getServiceRegistry()).beans.getBean(InvoiceNumbers.class);
    numbers =
        annotation.format().isEmpty()
            ? standard
            : standard.withFormat(OrderFormat.of(annotation.format()));
  }

  @Override
  String draw(SharedSessionContractImplementor session, Map<String, Number> fields) {
    if (!session.isTransactionInProgress()) {
      throw new IllegalTransactionStateException("An invoice must be persisted in a transaction");
    }
    return session.doReturningWork(connection -> numbers.next(connection, fields));
  }
}
