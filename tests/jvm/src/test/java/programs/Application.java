package programs;

import dev.tickmint.Layout;
import dev.tickmint.OrderFormat;
import dev.tickmint.OrderNumbers;
import dev.tickmint.PublicId;
import dev.tickmint.Segments;
import dev.tickmint.Snowflake;
import dev.tickmint.Stores;
import dev.tickmint.Uuids;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.function.Function;

/** What {@link Container} deploys. It uses a file, and returns IDs of an exclusive worker. */
public final class Application implements Function<Path, long[]> {
  /** Applications keep such values in static fields, and have no way to close them. */
  private static final Layout LAYOUT = Layout.preset("default");

  private static final PublicId PUBLIC_IDS = PublicId.of("ord");

  private static final Segments OWN_STORE = Segments.builder().store(Stores.memory()).build();

  public Application() {}

  @Override
  public long[] apply(Path file) {
    // The clock stands still, so only the worker's position keeps the IDs of deployments apart.
    var exclusive = Snowflake.builder().worker(2).exclusive(true).clock(() -> 1_697_378_400_000L);
    var broken =
        Segments.builder()
            .timeout(Duration.ofMillis(5))
            .store(
                (key, floor, count, limit) -> {
                  throw new IllegalStateException("the store is down");
                });
    try (var ids = exclusive.maxLead(Duration.ofSeconds(1)).build();
        var orders = OrderNumbers.builder().store(file).timeout(Duration.ofMinutes(1)).build();
        var failing = broken.build();
        OWN_STORE) {
      OrderFormat.DEFAULT.parse(orders.nextNumber(Map.of("business", 1, "region", 0)));
      OWN_STORE.nextIdAsync().join();
      assert failing.nextIdAsync().handle((id, error) -> error).join() != null;
      LAYOUT.decode(ids.nextId());
      PUBLIC_IDS.decodeUuid(PUBLIC_IDS.encode(Uuids.uuid7()));
      return ids.nextIds(1000);
    }
  }

  public static void main(String[] arguments) {
    new Application().apply(Path.of("ids.db"));
  }
}
