import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tickmint.CheckDigit;
import dev.tickmint.Layout;
import dev.tickmint.References;
import dev.tickmint.Segments;
import dev.tickmint.Snowflake;
import dev.tickmint.Stores;
import dev.tickmint.Uuids;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import javax.sql.DataSource;
import org.apache.commons.validator.routines.checkdigit.EAN13CheckDigit;
import org.apache.commons.validator.routines.checkdigit.IBANCheckDigit;
import org.apache.commons.validator.routines.checkdigit.LuhnCheckDigit;
import org.apache.commons.validator.routines.checkdigit.VerhoeffCheckDigit;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Test;

/** Agreement with other libraries, the examples, and the code in the docs. */
class EcosystemTest {
  static DataSource database(String table) throws Exception {
    var source = new JdbcDataSource();
    source.setURL("jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1");
    try (var connection = source.getConnection()) {
      connection.createStatement().execute(table);
    }
    return source;
  }

  @Test
  void hutoolAndTickmintDecodeEachOther() {
    var hutool = new cn.hutool.core.lang.Snowflake(9, 21);
    var ids =
        Snowflake.builder()
            .store("memory:")
            .layout(Layout.preset("twitter"))
            .worker(21 * 32 + 9)
            .build();
    for (int index = 0; index < 5000; index++) {
      for (long id : new long[] {ids.nextId(), hutool.nextId()}) {
        var parts = ids.layout().decode(id);
        assertEquals(Map.of("datacenter", 21L, "worker", 9L), parts.fields());
        assertEquals(
            List.of(21L, 9L, parts.time().toEpochMilli()),
            List.of(
                hutool.getDataCenterId(id),
                hutool.getWorkerId(id),
                hutool.getGenerateDateTime(id)));
        assertTrue(Duration.between(parts.time(), Instant.now()).abs().toMinutes() < 1);
      }
    }
  }

  @Test
  void commonsValidatorAgreesOnLuhn() throws Exception {
    var random = new Random(1);
    for (int index = 0; index < 5000; index++) {
      // It refuses a sum of zero.
      var body = new StringBuilder("1");
      random.ints(index % 40, 0, 10).forEach(body::append);
      assertEquals(
          LuhnCheckDigit.LUHN_CHECK_DIGIT.calculate(body.toString()),
          String.valueOf(CheckDigit.LUHN.checkDigit(body)));
      body.append(random.nextInt(10));
      assertEquals(
          LuhnCheckDigit.LUHN_CHECK_DIGIT.isValid(body.toString()), CheckDigit.LUHN.isValid(body));
    }
  }

  @Test
  void commonsValidatorAgreesOnGs1VerhoeffAndReferences() throws Exception {
    var random = new Random(1);
    for (int index = 0; index < 2000; index++) {
      String body = Long.toString(random.nextLong(100_000_000_000L, 1_000_000_000_000L));
      assertEquals(
          EAN13CheckDigit.EAN13_CHECK_DIGIT.calculate(body), CheckDigit.GS1.checkDigits(body));
      assertEquals(
          VerhoeffCheckDigit.VERHOEFF_CHECK_DIGIT.calculate(body),
          CheckDigit.VERHOEFF.checkDigits(body));
      // A reference is checked as an IBAN is.
      assertTrue(IBANCheckDigit.IBAN_CHECK_DIGIT.isValid(References.creditorReference(body)));
    }
  }

  @Test
  void aDatabaseFindsAPeriodsUuidsByTheirBounds() throws Exception {
    var source = database("CREATE TABLE event (id UUID PRIMARY KEY)");
    try (var connection = source.getConnection();
        var insert = connection.prepareStatement("INSERT INTO event VALUES (?)");
        var select = connection.prepareStatement("SELECT id FROM event WHERE id >= ? AND id < ?")) {
      var uuids = new UUID[3];
      for (int index = 0; index < uuids.length; index++) {
        Thread.sleep(20);
        uuids[index] = Uuids.uuid7();
        insert.setObject(1, uuids[index]);
        insert.execute();
      }
      var range = Uuids.uuid7Range(Uuids.uuid7Time(uuids[1]), Uuids.uuid7Time(uuids[2]));
      select.setObject(1, range.start());
      select.setObject(2, range.end());
      var rows = select.executeQuery();
      assertTrue(rows.next());
      assertEquals(uuids[1], rows.getObject(1, UUID.class));
      assertFalse(rows.next());
    }
  }

  @Test
  void theJdbcStoreKeepsTheContract() throws Exception {
    var store = new JdbcStore(database(JdbcStore.TABLE));
    Stores.check(store);
    assertEquals(1, Segments.builder().store(store).build().nextId());
    assertEquals(1001, Segments.builder().store(store).build().nextId());
    assertThrows(
        AssertionError.class,
        () ->
            Stores.check(
                (key, floor, count, limit) ->
                    (long) (double) store.reserve(key, floor, count, limit)));
  }

  @Test
  void theDocsRun() throws Exception {
    Docs.run();
  }
}
