package dev.tickmint;

import dev.tickmint.internal.RawKind;
import dev.tickmint.internal.Want;
import java.time.Clock;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;

/**
 * A hybrid logical clock. Its stamps are {@code unixMs << 16 | counter}, and {@link Stamp} takes
 * them apart.
 */
public final class Hlc extends Generator {
  private Hlc(Builder builder) {
    super(RawKind.HLC, builder);
  }

  /** Starts on the options. */
  public static Builder builder() {
    return new Builder();
  }

  /** A stamp above all that this clock has issued or seen. */
  public long now() {
    return one(-1);
  }

  /** The same as text, with this clock's node. Such texts sort as their stamps do. */
  public String nowText() {
    return calls.stampText();
  }

  /**
   * A stamp above {@code remote} too. Fails with {@code drift_exceeded} if that is too far ahead.
   */
  public long update(long remote) {
    return remote >= 0 ? one(remote) : Calls.first(calls.draw(new Want.Update(remote)));
  }

  /** The same for a stamp's text form. */
  public long update(String remote) {
    return Calls.first(calls.draw(new Want.UpdateText(Rust.text(remote))));
  }

  /**
   * A stamp above all of {@code remotes}. If one of them is refused, none is taken in. The error
   * for one that is no stamp has its {@code index()}.
   */
  public long updateMany(long[] remotes) {
    return Calls.first(calls.draw(want(remotes)));
  }

  /** The same for text forms. */
  public long updateMany(Collection<String> remotes) {
    return Calls.first(calls.draw(want(remotes)));
  }

  /** {@link #now} with no blocking. */
  public CompletableFuture<Long> nowAsync() {
    return calls.drawAsync(Want.Value.INSTANCE, Calls::first);
  }

  /** {@link #nowText} with no blocking. */
  public CompletableFuture<String> nowTextAsync() {
    return calls.drawAsync(Want.StampText.INSTANCE, Calls::textOf);
  }

  /** {@link #update(long)} with no blocking. */
  public CompletableFuture<Long> updateAsync(long remote) {
    return calls.drawAsync(new Want.Update(remote), Calls::first);
  }

  /** {@link #update(String)} with no blocking. */
  public CompletableFuture<Long> updateAsync(String remote) {
    return calls.drawAsync(new Want.UpdateText(Rust.text(remote)), Calls::first);
  }

  /** {@link #updateMany(long[])} with no blocking. */
  public CompletableFuture<Long> updateManyAsync(long[] remotes) {
    return calls.drawAsync(want(remotes), Calls::first);
  }

  /** {@link #updateMany(Collection)} with no blocking. */
  public CompletableFuture<Long> updateManyAsync(Collection<String> remotes) {
    return calls.drawAsync(want(remotes), Calls::first);
  }

  private static Want want(long[] remotes) {
    return new Want.UpdateMany(Rust.writeColumn("remotes", remotes));
  }

  private static Want want(Collection<String> remotes) {
    return new Want.UpdateTexts(Rust.given("remotes", remotes).stream().map(Rust::text).toList());
  }

  /** The options of {@link Hlc}. */
  public static final class Builder extends HlcOptions {
    private Builder() {}

    /**
     * A clock that returns Unix milliseconds, in place of the system's. It is read on every call.
     */
    public Builder clock(LongSupplier unixMs) {
      return setClock(unixMs);
    }

    /** The same for a {@link Clock}, such as a test's. Its zone is not used. */
    public Builder clock(Clock clock) {
      return setClock(Rust.given("clock", clock)::millis);
    }

    /** Checks the options, and connects to nothing. */
    public Hlc build() {
      return new Hlc(this);
    }
  }
}
