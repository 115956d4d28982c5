package app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tickmint.OrderFormat;
import dev.tickmint.spring.InvoiceNumbers;
import java.time.Clock;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.support.TransactionTemplate;

class InvoiceTest {
  private static final Clock NEW_YEARS_EVE =
      Clock.fixed(Instant.parse("2030-12-31T23:30:00Z"), ZoneOffset.UTC);

  private static ApplicationContextRunner on(DataSource source) {
    new ResourceDatabasePopulator(new ClassPathResource("schema.sql")).execute(source);
    return ConfigurationTest.on(source)
        .withBean(Clock.class, () -> NEW_YEARS_EVE)
        .withPropertyValues("tickmint.test-clock=true");
  }

  private static TransactionTemplate transactions(DataSource source) {
    return new TransactionTemplate(new DataSourceTransactionManager(source));
  }

  @ParameterizedTest
  @ValueSource(strings = {"POSTGRES_URL", "MYSQL_URL", "H2"})
  void eightThreadsOfWhichAThirdRollBackLeaveNoGapAndNoRepeat(String server) {
    var source =
        ConfigurationTest.pool(
            System.getenv().getOrDefault(server, "jdbc:h2:mem:invoices;LOCK_TIMEOUT=60000"));
    var database = new JdbcTemplate(source);
    database.execute("CREATE TABLE issued (text varchar(128))");
    on(source)
        .run(
            context -> {
              var numbers = context.getBean(InvoiceNumbers.class);
              Callable<Void> thread =
                  () -> {
                    for (int done = 0; done < 30; done++) {
                      // Each thread's first fails, so that the period's row is itself rolled back.
                      boolean fails = done % 3 == 0;
                      transactions(source)
                          .executeWithoutResult(
                              status -> {
                                database.update("INSERT INTO issued VALUES (?)", numbers.next());
                                if (fails) {
                                  status.setRollbackOnly();
                                }
                              });
                    }
                    return null;
                  };
              var threads = Executors.newFixedThreadPool(8);
              for (var result : threads.invokeAll(Collections.nCopies(8, thread))) {
                result.get();
              }
              threads.shutdown();
              assertThat(
                      database.queryForList("SELECT text FROM issued ORDER BY text", String.class))
                  .isEqualTo(
                      IntStream.rangeClosed(1, 160).mapToObj("INV-2030-%06d"::formatted).toList());
            });
  }

  @Test
  void periodsAndFieldsAreCountedApartAndTheZoneDecidesTheYear() {
    var source = ConfigurationTest.pool("jdbc:h2:mem:periods");
    on(source)
        .withPropertyValues(
            "tickmint.invoices.zone=Europe/Berlin",
            "tickmint.invoices.format=R{shop:1}-{YY}-{serial:1}")
        .run(
            context -> {
              var numbers = context.getBean(InvoiceNumbers.class);
              transactions(source)
                  .executeWithoutResult(
                      status -> {
                        assertThat(numbers.next(Map.of("shop", 1))).isEqualTo("R1-31-1");
                        assertThat(
                                numbers.next(LocalDateTime.of(2030, 1, 1, 0, 0), Map.of("shop", 1)))
                            .isEqualTo("R1-30-1");
                        for (int serial = 1; serial <= 9; serial++) {
                          assertThat(numbers.next(Map.of("shop", 2))).isEqualTo("R2-31-" + serial);
                        }
                        assertThatThrownBy(() -> numbers.next(Map.of("shop", 2)))
                            .hasMessageContaining("serial");
                        assertThat(numbers.next(Map.of("shop", 1))).isEqualTo("R1-31-2");
                      });
            });
  }

  @Test
  void whatWouldLeaveAGapIsRefused() {
    var source = ConfigurationTest.pool("jdbc:h2:mem:refusals");
    source.setAutoCommit(false);
    on(source)
        .run(
            context -> {
              var numbers = context.getBean(InvoiceNumbers.class);
              assertThatThrownBy(numbers::next)
                  .isInstanceOf(IllegalTransactionStateException.class);
              transactions(new DriverManagerDataSource("jdbc:h2:mem:another"))
                  .executeWithoutResult(
                      status ->
                          assertThatThrownBy(numbers::next)
                              .isInstanceOf(IllegalTransactionStateException.class));
              assertThatThrownBy(() -> numbers.withFormat(OrderFormat.DEFAULT))
                  .hasMessageContaining("gaps");
            });
  }
}
