package dev.tickmint;

import dev.tickmint.internal.Marks;
import dev.tickmint.internal.Setting;
import dev.tickmint.internal.StoreTraits;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * What a builder has been given. {@code build} checks it, and connects to nothing.
 *
 * @param <B> the builder itself
 */
public abstract class Settings<B extends Options<B>> {
  final Map<String, Setting> settings = new HashMap<>();
  LongSupplier clock;
  LongSupplier worker;
  Store store;
  Followed followed;

  /** A test's clock, and the store in memory that goes with it. */
  record Followed(Clock clock, Marks store) {
    Followed(Clock clock) {
      this(Rust.given("clock", clock), new Marks());
    }
  }

  Settings() {}

  @SuppressWarnings("unchecked")
  final B set(String name, Setting setting) {
    settings.put(name, setting);
    return (B) this;
  }

  final B set(String name, long value) {
    return set(name, new Setting.Whole(value));
  }

  final B set(String name, boolean value) {
    return set(name, new Setting.Flag(value));
  }

  final B set(String name, Duration value) {
    return set(name, TimeUnit.MILLISECONDS.convert(Rust.given(name, value)));
  }

  /** Sets any other value as text. */
  final B set(String name, Object value) {
    return set(name, new Setting.Text(Rust.text(Rust.given(name, value).toString())));
  }

  final B setClock(LongSupplier unixMs) {
    clock = Rust.given("clock", unixMs);
    return set("clock", Setting.Callback.INSTANCE);
  }

  /** The path of a SQLite file, a server's URL (also in JDBC's form), or {@code memory:}. */
  public final B store(String location) {
    return set("store", location);
  }

  /** A SQLite file. */
  public final B store(Path file) {
    return set("store", Rust.given("store", file).toAbsolutePath());
  }

  /** A store of your own. */
  public final B store(Store own) {
    store = Rust.given("store", own);
    var traits = new StoreTraits(Host.hasHistory(own), System.identityHashCode(own));
    return set("store", new Setting.Store(traits));
  }
}
