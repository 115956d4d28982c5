package programs;

import dev.tickmint.Snowflake;
import dev.tickmint.Store;
import dev.tickmint.Stores;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** An application that stops while its generator goes on renewing in the background. */
public final class Unclosed implements Function<Path, long[]> {
  private static final Semaphore REQUESTS = new Semaphore(0);
  private static final Store MARKS = Stores.memory();
  private static final Snowflake IDS =
      Snowflake.builder()
          .store(
              (key, floor, count, limit) -> {
                REQUESTS.release();
                return MARKS.reserve(key, floor, count, limit);
              })
          .reserveAhead(Duration.ofMillis(300))
          .timeout(Duration.ofMinutes(1))
          .build();

  public Unclosed() {}

  @Override
  public long[] apply(Path file) {
    try {
      // Two calls a second apart put a generator in use.
      IDS.nextId();
      Thread.sleep(1100);
      IDS.nextId();
      REQUESTS.drainPermits();
      assert REQUESTS.tryAcquire(10, 1, TimeUnit.MINUTES) : "it does not renew";
    } catch (InterruptedException interrupt) {
      throw new IllegalStateException(interrupt);
    }
    return new long[0];
  }

  /** The JVM must exit by itself. */
  public static void main(String[] arguments) {
    new Unclosed().apply(null);
  }
}
