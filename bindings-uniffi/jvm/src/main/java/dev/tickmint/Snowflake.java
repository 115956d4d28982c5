package dev.tickmint;

import dev.tickmint.internal.RawKind;
import dev.tickmint.internal.Setting;
import java.time.Clock;
import java.util.function.LongSupplier;

/**
 * IDs made of time, a worker number and a sequence. They rise strictly, across threads too.
 *
 * <p>Give a store to have a worker number claimed, a worker number if no other machine has it, or
 * that and {@code exclusive} if no other process has it.
 */
public final class Snowflake extends IdGenerator {
  private volatile Layout layout;

  private Snowflake(Builder builder) {
    super(RawKind.SNOWFLAKE, builder);
  }

  /** Starts on the options. */
  public static Builder builder() {
    return new Builder();
  }

  /** The layout, for decoding. */
  public Layout layout() {
    if (layout == null) {
      layout = Layout.of(calls.engine.shape());
    }
    return layout;
  }

  /** Starts on IDs for old rows. Their calls need a store. */
  public Backfill backfill() {
    return new Backfill(calls);
  }

  /** The options of {@link Snowflake}. */
  public static final class Builder extends SnowflakeOptions {
    private Builder() {}

    /** The worker number. With no store, you vouch that no other machine has it. */
    public Builder worker(long worker) {
      return set("worker", worker);
    }

    /** Asks for the worker number at the first call, and again after {@code dropReserved}. */
    public Builder worker(LongSupplier number) {
      worker = Rust.given("worker", number);
      return set("worker", Setting.Callback.INSTANCE);
    }

    /** The numbers that may be claimed from the store, without {@code end}. */
    public Builder workers(long start, long end) {
      return set("worker", new Setting.Span(start, end));
    }

    /** Which bits hold what. */
    public Builder layout(Layout layout) {
      return set("layout", layout);
    }

    /** The value of one of the layout's constant fields. */
    public Builder field(String name, long value) {
      return set("fields." + Rust.text(name), value);
    }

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
    public Snowflake build() {
      return new Snowflake(this);
    }
  }
}
