package dev.tickmint.spring.shardingsphere;

import dev.tickmint.spring.RunningApplication;
import java.util.Arrays;
import java.util.Collection;
import java.util.Properties;
import java.util.Set;
import org.apache.shardingsphere.infra.algorithm.core.context.AlgorithmSQLContext;
import org.apache.shardingsphere.infra.algorithm.keygen.core.KeyGenerateAlgorithm;

/**
 * ShardingSphere's key generator of the type {@code TICKMINT}. Its {@code props} are {@code name},
 * and {@code kind}, which is {@code snowflake} or {@code segments}.
 */
public final class TickmintKeyGenerator implements KeyGenerateAlgorithm {
  private String name = "";
  private boolean isSegments;

  /** For ShardingSphere. */
  public TickmintKeyGenerator() {}

  @Override
  public void init(Properties props) {
    String kind = props.getOrDefault("kind", "snowflake").toString();
    if (!Set.of("name", "kind").containsAll(props.keySet())
        || !Set.of("snowflake", "segments").contains(kind)) {
      throw new IllegalArgumentException(
          "The key generator TICKMINT takes the props name, and kind (snowflake or segments)."
              + " Its other options are the application's tickmint.* properties");
    }
    name = props.getOrDefault("name", "").toString();
    isSegments = kind.equals("segments");
  }

  @Override
  public Collection<Long> generateKeys(AlgorithmSQLContext context, int count) {
    var generators =
        RunningApplication.generators()
            .orElseThrow(
                () ->
                    new IllegalStateException(
                        "The key generator TICKMINT needs a running Spring Boot application"));
    var ids = isSegments ? generators.segments(name) : generators.snowflake(name);
    return Arrays.stream(ids.nextIds(count)).boxed().toList();
  }

  /** With this, ShardingSphere returns the keys from {@code getGeneratedKeys}. */
  @Override
  public boolean isSupportAutoIncrement() {
    return true;
  }

  @Override
  public String getType() {
    return "TICKMINT";
  }
}
