package dev.tickmint;

import dev.tickmint.internal.Want;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Snowflake IDs that are dated in the past, and meet neither live ones nor those of another
 * backfill. Times may come in any order, and threads may share one backfill.
 *
 * <p>Calls fail with {@code invalid_config} if the generator has no store, and with {@code
 * time_out_of_range} for a time before the layout's epoch or in the future. They wait for as long
 * as the store keeps answering.
 */
public final class Backfill implements AutoCloseable {
  private final Calls calls;
  private volatile boolean isClosed;

  Backfill(Calls calls) {
    this.calls = calls;
  }

  /** An ID that is dated at {@code time}. */
  public long idAt(Instant time) {
    return idAt(Rust.unixMs(time));
  }

  /** The same for Unix milliseconds. */
  public long idAt(long unixMs) {
    if (isClosed) {
      throw closed();
    }
    return calls.valueAt(unixMs);
  }

  /** An ID for each time, in the order given. The limit is 10 million. */
  public long[] idsAt(List<Instant> times) {
    return idsAt(Rust.unixMs(times));
  }

  /** The same for Unix milliseconds. */
  public long[] idsAt(long[] unixMs) {
    if (isClosed) {
      throw closed();
    }
    return Calls.columnOf(calls.draw(new Want.ValuesAt(Rust.writeColumn("times", unixMs))));
  }

  /** {@link #idAt(Instant)} with no blocking. */
  public CompletableFuture<Long> idAtAsync(Instant time) {
    return idAtAsync(Rust.unixMs(time));
  }

  /** {@link #idAt(long)} with no blocking. */
  public CompletableFuture<Long> idAtAsync(long unixMs) {
    return isClosed
        ? CompletableFuture.failedFuture(closed())
        : calls.drawAsync(new Want.ValueAt(unixMs), Calls::first);
  }

  /** {@link #idsAt(List)} with no blocking. */
  public CompletableFuture<long[]> idsAtAsync(List<Instant> times) {
    return idsAtAsync(Rust.unixMs(times));
  }

  /** {@link #idsAt(long[])} with no blocking. */
  public CompletableFuture<long[]> idsAtAsync(long[] unixMs) {
    return isClosed
        ? CompletableFuture.failedFuture(closed())
        : calls.drawAsync(new Want.ValuesAt(Rust.writeColumn("times", unixMs)), Calls::columnOf);
  }

  /** Makes later calls fail with {@code closed}. The generator stays open. */
  @Override
  public void close() {
    isClosed = true;
  }

  private static TickmintException closed() {
    String message = "the backfill is closed; call backfill() for another";
    return new TickmintException("closed", message, false, null, Map.of(), null);
  }
}
