package app;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tickmint.OrderFormat;
import dev.tickmint.Snowflake;
import dev.tickmint.spring.InvoiceNumbers;
import jakarta.persistence.EntityManager;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.data.jpa.test.autoconfigure.DataJpaTest;
import org.springframework.test.context.transaction.TestTransaction;

/** The slice replaces the database, so nothing may go to the one that is configured. */
@DataJpaTest(
    showSql = false,
    properties = "spring.datasource.url=jdbc:postgresql://127.0.0.1:${closed.port}/real")
class JpaTest {
  @Autowired Purchases purchases;
  @Autowired EntityManager entities;
  @Autowired Snowflake ids;

  private <T> T stored(Class<T> type, Object id) {
    entities.flush();
    entities.clear();
    return entities.find(type, id);
  }

  @Test
  void keyAndNumberAreThereBeforeTheFlushAndAreTheOnesStored() {
    long before = ids.nextId();
    var purchase = new Purchase();
    purchase.region = 12;
    String number = purchases.save(purchase).number;
    assertThat(purchase.id).isStrictlyBetween(before, ids.nextId());
    assertThat(OrderFormat.DEFAULT.parse(number).fields())
        .isEqualTo(Map.of("business", 1L, "region", 12L));
    assertThat(stored(Purchase.class, purchase.id).number).isEqualTo(number);
  }

  @Test
  void theAnnotationAndTheBeanCountInOneTransaction(@Autowired InvoiceNumbers numbers) {
    for (int attempt = 0; attempt < 2; attempt++) {
      var persisted = new Bill();
      entities.persist(persisted);
      assertThat(persisted.number).matches("INV-\\d{4}-000001");
      assertThat(numbers.next()).endsWith("000002");
      assertThat(stored(Bill.class, entities.merge(new Bill()).id).number).endsWith("000003");
      assertThat(stored(Bill.class, persisted.id).number).endsWith("000001");
      TestTransaction.end();
      TestTransaction.start();
    }
  }

  @Test
  void aNumberThatIsGivenIsKept() {
    var purchase = new Purchase();
    purchase.number = "A-17";
    assertThat(stored(Purchase.class, purchases.save(purchase).id).number).isEqualTo("A-17");
  }

  @Test
  void anOldRowWithNoNumberGetsNone() {
    entities.createNativeQuery("INSERT INTO purchase (id, region) VALUES (5, 0)").executeUpdate();
    var ticket = new Ticket();
    ticket.purchase = entities.find(Purchase.class, 5L);
    ticket.purchase.region = 3;
    entities.persist(ticket);
    assertThat(stored(Purchase.class, 5L).number).isNull();
  }

  @Test
  void cascadesMergesAndCallbacksGetNumbers() {
    var ticket = new Ticket();
    ticket.purchase = new Purchase();
    entities.persist(ticket);
    assertThat(ticket.purchase.number).isNotNull();
    assertThat(ticket.id).isBetween(1, 10);
    assertThat(OrderFormat.DEFAULT.parse(stored(Ticket.class, ticket.id).number).fields())
        .containsEntry("region", 77L);
    assertThat(stored(Purchase.class, entities.merge(new Purchase()).id).number).hasSize(19);
  }
}
