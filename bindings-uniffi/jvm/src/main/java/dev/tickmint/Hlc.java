package dev.tickmint;

import dev.tickmint.internal.Drawn;
import dev.tickmint.internal.Want;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;

/**
 * A hybrid logical clock. Its stamps are {@code unixMs << 16 | counter}, and {@link Stamp} takes
 * them apart.
 */
public final class Hlc extends Generator {
  static final int KIND = 3;

  private Hlc(Builder builder) {
    super(KIND, builder);
  }

  /** Starts on the options. */
  public static Builder builder() {
    return new Builder();
  }

  /** A stamp above all that this clock has issued or seen. */
  public long now() {
    return one();
  }

  /** The same as text, with this clock's node. Such texts sort as their stamps do. */
  public String nowText() {
    return (String) draw(Direct.STAMP_TEXT, 1, "");
  }

  /**
   * A stamp above {@code remote} too. Fails with {@code drift_exceeded} if that is too far ahead.
   */
  public long update(long remote) {
    long stamp = remote < 0 ? -1 : promptly(remote);
    return stamp >= 0 ? stamp : update(Long.toString(remote));
  }

  /** The same for a stamp's text form. */
  public long update(String remote) {
    return first(draw(new Want.Update(Rust.text(remote))));
  }

  /** {@link #now} with no blocking. */
  public CompletableFuture<Long> nowAsync() {
    return drawAsync(new Want.Values(1), Generator::first);
  }

  /** {@link #nowText} with no blocking. */
  public CompletableFuture<String> nowTextAsync() {
    return drawAsync(Want.StampText.INSTANCE, Drawn::getText);
  }

  /** {@link #update(long)} with no blocking. */
  public CompletableFuture<Long> updateAsync(long remote) {
    return updateAsync(Long.toString(remote));
  }

  /** {@link #update(String)} with no blocking. */
  public CompletableFuture<Long> updateAsync(String remote) {
    return drawAsync(new Want.Update(Rust.text(remote)), Generator::first);
  }

  /** The options of {@link Hlc}. */
  public static final class Builder extends Options<Builder> {
    private Builder() {}

    /** The name in the text form, and in the store key. */
    public Builder node(String node) {
      return setText("node", node);
    }

    /** A stamp to go on from. */
    public Builder last(long last) {
      return set("last", last);
    }

    /** How far ahead of the clock a remote stamp may be. */
    public Builder maxDrift(Duration maxDrift) {
      return set("max_drift_ms", maxDrift);
    }

    /**
     * A clock that returns Unix milliseconds, in place of the system's. It is read on every call.
     */
    public Builder clock(LongSupplier unixMs) {
      return setClock(unixMs);
    }

    /** Checks the options, and connects to nothing. */
    public Hlc build() {
      return new Hlc(this);
    }
  }
}
