import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tickmint.Hlc;
import dev.tickmint.PublicId;
import dev.tickmint.References;
import dev.tickmint.Uuids;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** How UUIDs and public IDs cross. */
class OtherIdsTest {
  static final String KEY = "5f".repeat(32);

  @Test
  void uuidsRiseAcrossThreadsInEveryForm() throws Exception {
    var highest = new AtomicReference<>(Uuids.uuid7());
    Callable<List<UUID>> draw =
        () -> {
          var all = Stream.<UUID>builder();
          for (int turn = 1; turn <= 50_000; turn++) {
            UUID before = highest.get();
            UUID[] drawn =
                switch (turn % 100) {
                  case 0 -> Uuids.uuid7Array(7);
                  case 1 -> new UUID[] {UUID.fromString(Uuids.uuid7String())};
                  case 2 -> new UUID[] {Uuids.uuid7(before)};
                  default -> new UUID[] {Uuids.uuid7()};
                };
            for (UUID uuid : drawn) {
              assertTrue(uuid.compareTo(before) > 0 && uuid.version() == 7 && uuid.variant() == 2);
              all.add(before = uuid);
            }
            highest.accumulateAndGet(before, (a, b) -> a.compareTo(b) > 0 ? a : b);
          }
          return all.build().toList();
        };
    var threads = Executors.newFixedThreadPool(8);
    var all = Stream.<UUID>builder();
    for (var uuids : threads.invokeAll(Collections.nCopies(8, draw))) {
      uuids.get().forEach(all);
    }
    threads.shutdown();
    // Time and counter alone must differ, whatever the random bits are.
    var positions =
        all.build()
            .map(
                uuid ->
                    new UUID(uuid.getMostSignificantBits(), uuid.getLeastSignificantBits() >> 54));
    assertEquals(8 * 53_000, positions.distinct().count());
  }

  @Test
  void aUuidAfterAPauseHasTheClocksTime() throws Exception {
    for (int round = 0; round < 10; round++) {
      Uuids.uuid7Array(1000);
      Thread.sleep(15);
      long before = System.currentTimeMillis();
      long unixMs = Uuids.uuid7UnixMs(Uuids.uuid7());
      assertTrue(before <= unixMs && unixMs <= System.currentTimeMillis());
    }
  }

  @Test
  void allLaterUuidsSortAfterAReceivedOne() throws Exception {
    var ahead = Instant.now().plusMillis(300);
    UUID remote = Uuids.uuid7Range(ahead, ahead).start();
    assertTrue(Uuids.uuid7String(remote.toString()).compareTo(remote.toString()) > 0);
    assertTrue(Uuids.uuid7().compareTo(remote) > 0);
    // The other tests expect the clock's time.
    Thread.sleep(Math.max(0, Duration.between(Instant.now(), ahead).toMillis()) + 20);
  }

  @Test
  void textThatIsNotAsciiIsReadTheSlowWay() {
    var ids = PublicId.of("ord", KEY);
    UUID uuid = Uuids.uuid7();
    assertEquals(Long.MAX_VALUE, ids.decode("\u3000" + ids.encode(Long.MAX_VALUE)));
    assertTrue(ids.isValid("\u3000" + ids.encode(0)));
    assertEquals(uuid, Uuids.parseUuid(new StringBuilder("\u3000").append(uuid)));
    assertFalse(ids.isValid(null) || ids.isValid("ord_\ud800") || ids.isValid("0".repeat(100_000)));
    CrossingTest.fails("bad_character", () -> ids.decode("ord_\0"));
  }

  @Test
  void aKeyIsNeverLeftOutOrShown() {
    assertEquals(
        "key",
        CrossingTest.fails("invalid_argument", () -> PublicId.of("ord", null)).field().get());
    var refused = CrossingTest.fails("invalid_config", () -> PublicId.of("ord", KEY, KEY + "0"));
    assertEquals("oldKeys", refused.field().get());
    assertFalse(refused.getMessage().contains("5f5f"));
    assertEquals("PublicId(\"ord\", scrambled)", PublicId.of("ord", KEY).toString());
    CrossingTest.fails("invalid_argument", () -> PublicId.of("ord", KEY).encode(Uuids.uuid7()));
  }

  @Test
  void badArgumentsGetACode() {
    assertEquals(0, Uuids.uuid7Array(0).length);
    for (int count : new int[] {-1, 10_000_001, Integer.MAX_VALUE}) {
      CrossingTest.fails("invalid_argument", () -> Uuids.uuid7Array(count));
    }
    CrossingTest.fails("invalid_argument", () -> Uuids.uuid7((UUID) null));
    CrossingTest.fails("invalid_argument", () -> Uuids.parseUuid(null));
    CrossingTest.fails("invalid_argument", () -> References.creditorReference(null));
    CrossingTest.fails("bad_length", () -> Uuids.parseUuid("0".repeat(100_000)));
    assertEquals(new UUID(-1, -1), Uuids.uuid7Range(Instant.MIN, Instant.MAX).end());
    var hlc = Hlc.builder().build();
    CrossingTest.fails("invalid_argument", () -> hlc.updateMany(Arrays.asList("1", null)));
    var negative =
        CrossingTest.fails("invalid_argument", () -> hlc.updateMany(new long[] {1, 2, -3}));
    assertEquals(2, negative.index().getAsLong());
    assertTrue(hlc.now() < hlc.updateManyAsync(new long[0]).join());
  }
}
