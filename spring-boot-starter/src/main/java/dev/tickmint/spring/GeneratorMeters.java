package dev.tickmint.spring;

import dev.tickmint.Generator;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.List;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;

/** Registers a generator's figures, so that Prometheus gets the names that it does elsewhere. */
final class GeneratorMeters {
  /** Micrometer cannot take buckets that are counted already, nor labels that change. */
  private static final Pattern FIGURE =
      Pattern.compile(
          "(?<name>\\w+?)(?:_(?<type>total|seconds_count|count|sum))?(?:\\{code=\"(?<code>\\w+)\"})?");

  /** A generator reports these only while it knows them. */
  private static final List<String> OCCASIONAL = List.of("used_ratio", "runway_seconds");

  private GeneratorMeters() {}

  static void register(Generators.Entry entry, MeterRegistry registry) {
    var generator = entry.generator();
    var keys = new TreeSet<>(generator.metrics().keySet());
    keys.addAll(OCCASIONAL);
    for (String key : keys) {
      var figure = FIGURE.matcher(key);
      if (!figure.matches()) {
        continue;
      }
      String name = "tickmint." + figure.group("name").replace('_', '.');
      var tags = Tags.of("kind", entry.kind(), "name", entry.name());
      tags = figure.group("code") == null ? tags : tags.and("code", figure.group("code"));
      var value = reader(key);
      switch (String.valueOf(figure.group("type"))) {
        case "total" ->
            FunctionCounter.builder(name, generator, value).tags(tags).register(registry);
        case "seconds_count" ->
            FunctionTimer.builder(
                    name,
                    generator,
                    each -> (long) value.applyAsDouble(each),
                    reader(key.replace("_count", "_sum")),
                    TimeUnit.SECONDS)
                .tags(tags)
                .register(registry);
        case "count", "sum" -> {}
        default -> Gauge.builder(name, generator, value).tags(tags).register(registry);
      }
    }
  }

  private static ToDoubleFunction<Generator> reader(String key) {
    return generator -> generator.metrics().getOrDefault(key, Double.NaN);
  }
}
