package dev.tickmint.spring;

import dev.tickmint.OrderFormat;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Clock;
import java.time.LocalDateTime;
import java.util.Map;
import javax.sql.DataSource;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Numbers with no gaps, such as the law asks of invoices. They are counted inside the caller's
 * transaction, so a rollback gives the number back. The price is that a transaction which has drawn
 * one holds up all others that draw from the same period, until it ends.
 */
public final class InvoiceNumbers {
  private final DataSource source;
  private final InvoiceCounter counter;
  private final OrderFormat format;
  private final Clock clock;

  /**
   * A series that is counted in {@code table}, and dated by {@code clock} in the clock's zone.
   *
   * @throws IllegalArgumentException if the format would pass over some serials
   */
  public InvoiceNumbers(DataSource source, String table, OrderFormat format, Clock clock) {
    if (format.skipsSerials()) {
      throw new IllegalArgumentException(
          "The format "
              + format
              + " leaves out numbers that software would round, and so has gaps; add a letter or a"
              + " hyphen");
    }
    this.source = source;
    this.counter = new InvoiceCounter(table);
    this.format = format;
    this.clock = clock;
  }

  /** The series of another format, such as that of credit notes, in the same table. */
  public InvoiceNumbers withFormat(OrderFormat other) {
    return new InvoiceNumbers(source, counter.table(), other, clock);
  }

  /** The next number of the present period, for a format with no named fields. */
  public String next() {
    return next(Map.of());
  }

  /** The next number of the present period. Each set of field values is counted by itself. */
  public String next(Map<String, ? extends Number> fields) {
    return next(LocalDateTime.now(clock), fields);
  }

  /**
   * The next number of the period that holds {@code when}.
   *
   * @throws IllegalTransactionStateException if the data source has no transaction under way
   */
  public String next(LocalDateTime when, Map<String, ? extends Number> fields) {
    if (!TransactionSynchronizationManager.isActualTransactionActive()
        || !TransactionSynchronizationManager.hasResource(source)) {
      throw noTransaction();
    }
    ConnectionCallback<String> work = connection -> next(connection, when, fields);
    return new JdbcTemplate(source).execute(work);
  }

  /** The next number of the present period, in a transaction that the caller manages. */
  public String next(Connection connection, Map<String, ? extends Number> fields)
      throws SQLException {
    return next(connection, LocalDateTime.now(clock), fields);
  }

  private String next(
      Connection connection, LocalDateTime when, Map<String, ? extends Number> fields)
      throws SQLException {
    if (connection.getAutoCommit()) {
      throw noTransaction();
    }
    String first = format.compose(when, 1, fields);
    return format.compose(when, counter.raise(connection, first), fields);
  }

  private static IllegalTransactionStateException noTransaction() {
    return new IllegalTransactionStateException(
        "An invoice number must be drawn in the transaction that saves the invoice, or a failure"
            + " would leave a gap; add @Transactional");
  }
}
