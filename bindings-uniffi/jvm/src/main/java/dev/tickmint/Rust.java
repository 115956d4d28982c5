package dev.tickmint;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tickmint.internal.Entry;
import dev.tickmint.internal.InternalException;
import dev.tickmint.internal.RawException;
import dev.tickmint.internal.RawUuid;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;

/** Converts the errors and values that cross to and from the native library. */
final class Rust {
  /** Longer than every limit on parsed text, so that what is cut to it is still refused. */
  private static final int LONGEST_TEXT = 8192;

  private Rust() {}

  interface Call<T> {
    T run() throws RawException;
  }

  static <T> T call(Call<T> call) {
    return call(call, ticket -> null);
  }

  /** {@code causes} finds what a callback threw, by the ticket in the error. */
  static <T> T call(Call<T> call, LongFunction<Throwable> causes) {
    try {
      return call.run();
    } catch (RawException error) {
      var failed = (RawException.Failed) error;
      var facts = failed.getFacts();
      throw new TickmintException(
          failed.getCode(),
          failed.getText(),
          failed.getRetryable(),
          facts.getField(),
          map(facts.getFigures()),
          causes.apply(failed.getTicket()));
    } catch (InternalException panic) {
      String message = "Tickmint has panicked; please report it: " + panic.getMessage();
      throw new TickmintException("internal", message, false, null, Map.of(), null);
    }
  }

  static TickmintException badArgument(String name, String fault) {
    return new TickmintException(
        "invalid_argument", name + " " + fault, false, name, Map.of(), null);
  }

  static <T> T given(String name, T value) {
    if (value == null) {
      throw badArgument(name, "must not be null");
    }
    return value;
  }

  /** The generated code would throw on half a surrogate pair. */
  static String wellFormed(CharSequence text) {
    return new String(given("text", text).toString().getBytes(UTF_8), UTF_8);
  }

  static String text(CharSequence text) {
    return wellFormed(given("text", text).subSequence(0, Math.min(text.length(), LONGEST_TEXT)));
  }

  static long whole(String name, Number value) {
    if (given(name, value).doubleValue() != value.longValue()) {
      throw badArgument(name, "must be a whole number");
    }
    return value.longValue();
  }

  static Map<String, Long> fields(Map<String, ? extends Number> fields) {
    var values = new HashMap<String, Long>();
    given("fields", fields).forEach((name, value) -> values.put(text(name), whole(name, value)));
    return values;
  }

  /** Rounded down, and held within what a {@code long} can be. */
  static long unixMs(Instant time) {
    return unixMs(given("time", time).getEpochSecond(), time.getNano());
  }

  static long[] unixMs(Collection<Instant> times) {
    return given("times", times).stream().mapToLong(Rust::unixMs).toArray();
  }

  private static long unixMs(long seconds, int nanos) {
    long wholeMs = nanos / 1_000_000;
    return TimeUnit.MILLISECONDS.convert(Duration.ofSeconds(seconds).plusMillis(wholeMs));
  }

  /** The same rounded up, as a bound of a half-open range. */
  static long boundMs(String name, Instant time) {
    return unixMs(given(name, time).getEpochSecond(), time.getNano() + 999_999);
  }

  /** A column of numbers as it crosses, which is in little-endian bytes. */
  static byte[] writeColumn(String name, long[] numbers) {
    var bytes = ByteBuffer.allocate(Math.multiplyExact(given(name, numbers).length, Long.BYTES));
    bytes.order(ByteOrder.LITTLE_ENDIAN).asLongBuffer().put(numbers);
    return bytes.array();
  }

  static long[] readColumn(byte[] bytes) {
    long[] numbers = new long[bytes.length / Long.BYTES];
    ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer().get(numbers);
    return numbers;
  }

  static UUID uuid(RawUuid raw) {
    return new UUID(raw.getHigh(), raw.getLow());
  }

  static Map<String, Long> map(List<String> names, long[] values, int start) {
    var map = new LinkedHashMap<String, Long>(4);
    for (int index = 0; index < names.size(); index++) {
      map.put(names.get(index), values[start + index]);
    }
    return Collections.unmodifiableMap(map);
  }

  static Map<String, Long> map(List<Entry> entries) {
    var map = new LinkedHashMap<String, Long>();
    entries.forEach(entry -> map.put(entry.getName(), entry.getValue()));
    return Collections.unmodifiableMap(map);
  }
}
