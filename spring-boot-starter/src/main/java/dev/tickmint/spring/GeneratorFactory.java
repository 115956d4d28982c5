package dev.tickmint.spring;

import dev.tickmint.Generator;
import dev.tickmint.Hlc;
import dev.tickmint.Layout;
import dev.tickmint.Options;
import dev.tickmint.OrderFormat;
import dev.tickmint.OrderNumbers;
import dev.tickmint.Segments;
import dev.tickmint.Snowflake;
import dev.tickmint.Testing;
import dev.tickmint.TickmintException;
import java.time.Clock;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** Turns the properties into generators. The core checks the options. */
final class GeneratorFactory {
  /**
   * These libraries have Snowflake IDs of their own, with older epochs than the default layout's.
   * In that layout new IDs would start below theirs, and in time run into them.
   */
  private static final boolean HAS_OLDER_IDS =
      Stream.of(
              "com.baomidou.mybatisplus.core.incrementer.IdentifierGenerator",
              "org.apache.shardingsphere.infra.algorithm.core.ShardingSphereAlgorithm")
          .anyMatch(name -> ClassUtils.isPresent(name, GeneratorFactory.class.getClassLoader()));

  private final TickmintProperties properties;
  private final ListableBeanFactory beans;

  GeneratorFactory(TickmintProperties properties, ListableBeanFactory beans) {
    this.properties = properties;
    this.beans = beans;
  }

  String name(String given) {
    return given.isEmpty() ? properties.getName() : given;
  }

  OrderFormat format(String name) {
    return last(name(name), layer -> layer.getOrderNumbers().getFormat())
        .map(OrderFormat::of)
        .orElse(OrderFormat.DEFAULT);
  }

  Generator build(Class<? extends Generator> type, String name) {
    try {
      if (type == Snowflake.class) {
        return snowflake(name);
      }
      if (type == Segments.class) {
        return segments(name);
      }
      return type == OrderNumbers.class ? orderNumbers(name) : hlc(name);
    } catch (TickmintException error) {
      boolean isDerived = store(name).isEmpty() && error.getMessage().contains("store");
      throw new IllegalStateException(
          "Tickmint's %s '%s' cannot be built: %s%s"
              .formatted(
                  type.getSimpleName(),
                  name,
                  error.getMessage(),
                  isDerived
                      ? ". The store was taken from the DataSource; tickmint.store names another"
                      : ""),
          error);
    }
  }

  private Snowflake snowflake(String name) {
    // The core reads this variable itself, if it is given neither a store nor a number.
    boolean hasNumber =
        StringUtils.hasText(System.getenv("TICKMINT_WORKER"))
            || last(name, layer -> layer.getSnowflake().getWorker()).isPresent();
    var builder = common(Snowflake.builder(), name, !hasNumber);
    if (HAS_OLDER_IDS) {
      builder.layout(Layout.preset("twitter"));
    }
    layers(name).forEach(layer -> layer.getSnowflake().applyTo(builder));
    return builder.build();
  }

  private Segments segments(String name) {
    var builder = common(Segments.builder(), name, true);
    layers(name).forEach(layer -> layer.getSegments().applyTo(builder));
    return builder.build();
  }

  private OrderNumbers orderNumbers(String name) {
    var builder = common(OrderNumbers.builder(), name, true);
    layers(name).forEach(layer -> layer.getOrderNumbers().applyTo(builder));
    return builder.build();
  }

  private Hlc hlc(String name) {
    var builder = Hlc.builder().name(name);
    layers(name).forEach(layer -> layer.applyTo(builder));
    layers(name).forEach(layer -> layer.getHlc().applyTo(builder));
    // A store is only of use to a node that has the same name after a restart.
    if (properties.isTestClock() || last(name, layer -> layer.getHlc().getNode()).isPresent()) {
      common(builder, name, true);
    }
    return builder.build();
  }

  private <B extends Options<B>> B common(B builder, String name, boolean needsStore) {
    layers(name).forEach(layer -> layer.applyTo(builder));
    var store = store(name);
    if (properties.isTestClock()) {
      Testing.followTime(builder, testClock());
    } else if (store.isPresent()) {
      builder.store(store.get().contains("://") ? withLogin(store.get(), name) : store.get());
    } else if (needsStore) {
      DatabaseStore.of(dataSource(), url -> withLogin(url, name)).accept(builder);
    }
    return builder.name(name);
  }

  private Optional<String> store(String name) {
    return last(name, GeneratorProperties::getStore);
  }

  /** A name that has a store of its own does not send the general login there. */
  private String withLogin(String url, String name) {
    String complete = url.strip();
    for (var layer : layers(name)) {
      complete = layer.getStore() == null ? complete : url.strip();
      complete = StoreUrl.append(complete, "user", layer.getUsername());
      complete = StoreUrl.append(complete, "password", layer.getPassword());
    }
    return complete;
  }

  private DataSource dataSource() {
    var source = beans.getBeanProvider(DataSource.class).getIfUnique();
    if (source == null) {
      throw DatabaseStore.refusal(
          "the application has no DataSource, or several of which none is primary");
    }
    return source;
  }

  /** The clock by which a test has the generators run. */
  private Clock testClock() {
    var clock = beans.getBeanProvider(Clock.class).getIfUnique();
    if (clock == null) {
      throw new IllegalStateException(
          "tickmint.test-clock needs one bean of the type java.time.Clock");
    }
    // A mock of a clock seldom has more than this one method.
    InstantSource time = clock::instant;
    return time.withZone(ZoneOffset.UTC);
  }

  /** The properties that apply to a name. The later override the earlier. */
  private List<GeneratorProperties> layers(String name) {
    return Stream.of(properties, properties.getNamed().get(name)).filter(Objects::nonNull).toList();
  }

  private <T> Optional<T> last(String name, Function<GeneratorProperties, T> option) {
    return layers(name).stream()
        .map(option)
        .filter(Objects::nonNull)
        .reduce((earlier, later) -> later);
  }
}
