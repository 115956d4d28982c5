package dev.tickmint.spring;

import dev.tickmint.Generator;
import dev.tickmint.Hlc;
import dev.tickmint.OrderFormat;
import dev.tickmint.OrderNumbers;
import dev.tickmint.Segments;
import dev.tickmint.Snowflake;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.springframework.beans.factory.ListableBeanFactory;

/**
 * The application's generators, by name. Each is built from the properties when it is first asked
 * for, and closed with the application. The empty name means {@code tickmint.name}.
 *
 * <p>A bean of the application's own comes first: for the empty name the primary one of its type,
 * and for any other the one that has that name.
 */
public final class Generators implements AutoCloseable {
  /**
   * A generator that is in use.
   *
   * @param kind {@code snowflake}, {@code segments}, {@code order_numbers} or {@code hlc}
   */
  record Entry(String kind, String name, Generator generator) {}

  private record Key(Class<?> type, String name) {}

  private static final Map<Class<? extends Generator>, String> KINDS =
      Map.of(
          Snowflake.class,
          "snowflake",
          Segments.class,
          "segments",
          OrderNumbers.class,
          "order_numbers",
          Hlc.class,
          "hlc");

  private final ListableBeanFactory beans;
  private final GeneratorFactory factory;
  private final Map<Key, Generator> found = new ConcurrentHashMap<>();
  private final Map<String, OrderFormat> formats = new ConcurrentHashMap<>();

  // This object's lock guards these. No bean is looked up under it, since Spring has a lock too.
  private final Map<Key, Generator> built = new LinkedHashMap<>();
  private final List<Entry> entries = new ArrayList<>();
  private final List<Consumer<Entry>> watchers = new ArrayList<>();

  Generators(ListableBeanFactory beans, GeneratorFactory factory) {
    this.beans = beans;
    this.factory = factory;
  }

  /** The Snowflake generator with this name. */
  public Snowflake snowflake(String name) {
    return find(Snowflake.class, name);
  }

  /** The generator of segment IDs with this name. */
  public Segments segments(String name) {
    return find(Segments.class, name);
  }

  /** The generator of order numbers with this name. */
  public OrderNumbers orderNumbers(String name) {
    return find(OrderNumbers.class, name);
  }

  /** The hybrid logical clock with this name. */
  public Hlc hlc(String name) {
    return find(Hlc.class, name);
  }

  /** The format of the order numbers with this name. It needs no store. */
  public OrderFormat orderFormat(String name) {
    var format = formats.get(name);
    if (format == null) {
      format =
          hasOwnBean(OrderNumbers.class, name) ? orderNumbers(name).format() : factory.format(name);
      formats.put(name, format);
    }
    return format;
  }

  private <G extends Generator> G find(Class<G> type, String name) {
    var key = new Key(type, name);
    Generator generator = found.get(key);
    if (generator == null) {
      if (hasOwnBean(type, name)) {
        generator = name.isEmpty() ? beans.getBean(type) : beans.getBean(name, type);
      } else {
        generator = build(type, name);
      }
      found.put(key, generator);
    }
    return type.cast(generator);
  }

  private boolean hasOwnBean(Class<?> type, String name) {
    return ownBeans(type).stream().anyMatch(bean -> name.isEmpty() || bean.equals(name));
  }

  private List<String> ownBeans(Class<?> type) {
    String ours = "tickmint" + type.getSimpleName();
    return Arrays.stream(beans.getBeanNamesForType(type, false, false))
        .filter(bean -> !bean.equals(ours))
        .toList();
  }

  /** The generator that the properties describe. */
  private <G extends Generator> G build(Class<G> type, String given) {
    var key = new Key(type, factory.name(given));
    // It connects to nothing, so a second one costs little.
    Generator fresh = factory.build(type, key.name());
    synchronized (this) {
      Generator earlier = built.putIfAbsent(key, fresh);
      if (earlier != null) {
        fresh.close();
        return type.cast(earlier);
      }
      add(new Entry(KINDS.get(type), key.name(), fresh));
      return type.cast(fresh);
    }
  }

  /** Brings the application's own beans under the health check and the meters. */
  void adoptOwnBeans() {
    KINDS.forEach(
        (type, kind) ->
            ownBeans(type).forEach(name -> add(new Entry(kind, name, beans.getBean(name, type)))));
  }

  private synchronized void add(Entry entry) {
    entries.add(entry);
    watchers.forEach(watcher -> watcher.accept(entry));
  }

  synchronized List<Entry> entries() {
    return List.copyOf(entries);
  }

  /** Calls {@code watcher} with each generator, now and as more are built. */
  synchronized void watch(Consumer<Entry> watcher) {
    entries.forEach(watcher);
    watchers.add(watcher);
  }

  @Override
  public synchronized void close() {
    built.values().forEach(Generator::close);
  }
}
