import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tickmint.Hlc;
import dev.tickmint.OrderFormat;
import dev.tickmint.OrderNumbers;
import dev.tickmint.Segments;
import dev.tickmint.Snowflake;
import dev.tickmint.Stamp;
import dev.tickmint.Stores;
import dev.tickmint.Testing;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Times other than the present: backfills, and a test's clock. */
class TimesTest {
  static final Instant THEN = Instant.parse("2023-10-15T06:00:00.123999Z");
  static final Map<String, Integer> FIELDS = Map.of("business", 1, "region", 0);

  @TempDir Path folder;

  @AfterEach
  void stopFollowingTime() {
    Testing.stopFollowingTime();
  }

  /** Times within 100 days, in no order. */
  static long[] times(int count) {
    long start = THEN.toEpochMilli();
    return new Random(1).longs(count, start, start + Duration.ofDays(100).toMillis()).toArray();
  }

  @Test
  void twoBackfillsOfOneColumnHaveItsTimesAndShareNoId() {
    long[] times = times(200_000);
    var all = Stream.<long[]>builder();
    for (boolean async : List.of(false, true)) {
      try (var ids = Snowflake.builder().store(folder.resolve("ids.db")).build();
          var past = ids.backfill()) {
        all.add(ids.nextIds(100));
        long[] column = async ? past.idsAtAsync(times).join() : past.idsAt(times);
        assertArrayEquals(times, ids.layout().unixMsArray(column));
        all.add(column);
      }
    }
    assertEquals(400_200, all.build().flatMapToLong(Arrays::stream).distinct().count());
  }

  @Test
  void everyFormOfABackfillRoundsDownAndStopsWhenClosed() {
    // A clock and a store of the host's make each call go step by step.
    var ids = Snowflake.builder().store(Stores.memory()).clock(Clock.systemUTC()).build();
    var past = ids.backfill();
    long[] drawn = {
      past.idAt(THEN),
      past.idAtAsync(THEN).join(),
      past.idsAt(List.of(THEN))[0],
      past.idsAtAsync(List.of(THEN)).join()[0]
    };
    assertEquals(4, Arrays.stream(drawn).distinct().count());
    for (long id : drawn) {
      assertEquals(THEN.truncatedTo(ChronoUnit.MILLIS), ids.layout().decode(id).time());
    }
    assertEquals(0, past.idsAt(new long[0]).length);
    past.close();
    CrossingTest.fails("closed", () -> past.idAt(THEN));
    CrossingTest.fails("closed", () -> past.idsAt(List.of(THEN)));
    assertTrue(past.idAtAsync(THEN).isCompletedExceptionally());
    assertTrue(past.idsAtAsync(List.of(THEN)).isCompletedExceptionally());
    assertTrue(ids.nextId() > ids.backfill().idAt(THEN));
  }

  @Test
  void timesThatCannotBeBackfilledGetACode() {
    var past = Snowflake.builder().store("memory:").build().backfill();
    for (var time : List.of(Instant.MIN, Instant.EPOCH, Instant.MAX)) {
      CrossingTest.fails("time_out_of_range", () -> past.idAt(time));
    }
    CrossingTest.fails("time_out_of_range", () -> past.idsAt(new long[] {THEN.getEpochSecond()}));
    CrossingTest.fails("invalid_argument", () -> past.idsAt(Arrays.asList(THEN, null)));
    var alone = Snowflake.builder().worker(900).build().backfill();
    CrossingTest.fails("invalid_config", () -> alone.idAt(THEN));
  }

  @Test
  void oldOrdersGetNumbersOfTheirOwnHourInTheGeneratorsZone() {
    var zone = ZoneId.of("Asia/Shanghai");
    var orders = OrderNumbers.builder().store("memory:").zone(zone).build();
    var times = Arrays.stream(times(2000)).mapToObj(Instant::ofEpochMilli).toList();
    var all = new HashSet<String>();
    for (var numbers :
        List.of(
            orders.nextNumbersAt(times, FIELDS), orders.nextNumbersAtAsync(times, FIELDS).join())) {
      for (int row = 0; row < times.size(); row++) {
        var hour = LocalDateTime.ofInstant(times.get(row), zone).truncatedTo(ChronoUnit.HOURS);
        assertEquals(hour, orders.format().parse(numbers.get(row)).period().get());
        assertTrue(all.add(numbers.get(row)));
      }
    }
    for (var number :
        List.of(orders.nextNumberAt(THEN, FIELDS), orders.nextNumberAtAsync(THEN, FIELDS).join())) {
      assertTrue(number.startsWith("231015140100") && all.add(number), number);
    }
    assertEquals(List.of(), orders.nextNumbersAt(List.of(), FIELDS));
    CrossingTest.fails("invalid_argument", () -> orders.nextNumberAt(THEN, Map.of()));
  }

  @Test
  void composeRefusesDatesThatItCannotPrint() {
    var format = OrderFormat.of("INV-{YYYY}-{serial:6}");
    assertEquals(
        "INV-1999-000001", format.compose(LocalDateTime.parse("1999-12-31T23:59:59.9999"), 1));
    for (var when : Arrays.asList(LocalDateTime.MIN, LocalDateTime.MAX, null)) {
      CrossingTest.fails("invalid_argument", () -> format.compose(when, 1));
    }
  }

  @Test
  void oneBuilderFollowsAClockOfItsOwnOnAStoreOfItsOwn() {
    Testing.followTime(Clock.systemUTC());
    var clock = Clock.fixed(THEN, ZoneOffset.UTC);
    var ids = Testing.followTime(Snowflake.builder(), clock).build();
    assertEquals(clock.millis(), ids.layout().decode(ids.nextId()).time().toEpochMilli());
    assertEquals(1, Segments.builder().build().nextId());
    assertEquals(1, Testing.followTime(Segments.builder(), clock).build().nextId());
    assertTrue(Segments.builder().build().nextId() > 1);
  }

  @Test
  void generatorsFollowATestsClockThroughAnyJumpAndTouchNoRealStore() {
    var now = new AtomicReference<>(THEN);
    InstantSource source = now::get;
    Testing.followTime(source.withZone(ZoneOffset.UTC));
    Path real = folder.resolve("real.db");
    var ids = Snowflake.builder().worker(2).exclusive(true).build();
    var twin = Snowflake.builder().store(real).oneMachine(true).build();
    var orders = OrderNumbers.builder().store(real).build();
    var segments = Segments.builder().store(real).fallback(folder.resolve("spare")).build();
    var all = new HashSet<Object>();
    for (int days : new int[] {0, 4000, -300, 0, -1}) {
      now.set(THEN.plus(Duration.ofDays(days)).truncatedTo(ChronoUnit.HOURS));
      for (long id : new long[] {ids.nextId(), twin.nextId(), ids.nextIdAsync().join()}) {
        assertEquals(now.get(), ids.layout().decode(id).time());
        assertTrue(all.add(id));
      }
      var order = orders.format().parse(orders.nextNumber(FIELDS));
      assertEquals(now.get(), order.period().get().toInstant(ZoneOffset.UTC));
      assertTrue(all.add(order.text()) && all.add(segments.nextId()));
      var hlc =
          Hlc.builder().store(real).oneMachine(true).reserveAhead(Duration.ofMinutes(1)).build();
      assertEquals(now.get(), Stamp.of(hlc.now()).time());
    }
    assertEquals(20_000, Arrays.stream(ids.nextIds(20_000)).filter(all::add).count());
    assertFalse(Files.exists(real) || Files.exists(folder.resolve("spare")));

    Testing.stopFollowingTime();
    var live = Snowflake.builder().store(real).build();
    assertTrue(live.layout().decode(live.nextId()).time().isAfter(Instant.now().minusSeconds(600)));
    assertTrue(Files.exists(real));
  }
}
