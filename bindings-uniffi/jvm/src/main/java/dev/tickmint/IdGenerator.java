package dev.tickmint;

import dev.tickmint.internal.Want;
import java.util.concurrent.CompletableFuture;

/** What {@link Snowflake} and {@link Segments} have in common. */
public abstract sealed class IdGenerator extends Generator permits Snowflake, Segments {
  IdGenerator(int kind, Options<?> options) {
    super(kind, options);
  }

  /** The next ID. */
  public abstract long nextId();

  /** The next {@code count} IDs, in rising order. The limit is 10 million. */
  public final long[] nextIds(int count) {
    return fill((long[]) draw(Direct.VALUES, count, ""), count);
  }

  /** {@link #nextId} with no blocking. */
  public final CompletableFuture<Long> nextIdAsync() {
    return drawAsync(new Want.Values(1), Generator::first);
  }

  /** {@link #nextIds} with no blocking. */
  public final CompletableFuture<long[]> nextIdsAsync(int count) {
    return drawAsync(
        new Want.Values(count),
        drawn -> fill(drawn.getRuns().stream().mapToLong(n -> n).toArray(), count));
  }

  private static long[] fill(long[] runs, int count) {
    long[] ids = new long[count];
    for (int run = 0, at = 0; run < runs.length; run += 3) {
      long step = runs[run + 2];
      int end = at + (int) runs[run + 1];
      for (long id = runs[run]; at < end; id += step) {
        ids[at++] = id;
      }
    }
    return ids;
  }
}
