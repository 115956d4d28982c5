package dev.tickmint;

import dev.tickmint.internal.Setting;
import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * IDs made of time, a worker number and a sequence. They rise strictly, across threads too.
 *
 * <p>Give a store to have a worker number claimed, a worker number if no other machine has it, or
 * that and {@code exclusive} if no other process has it.
 */
public final class Snowflake extends IdGenerator {
  static final int KIND = 0;
  private volatile Layout layout;

  private Snowflake(Builder builder) {
    super(KIND, builder);
  }

  @Override
  public long nextId() {
    return one();
  }

  /** Starts on the options. */
  public static Builder builder() {
    return new Builder();
  }

  /** The layout, for decoding. */
  public Layout layout() {
    if (layout == null) {
      layout = Layout.of(shape());
    }
    return layout;
  }

  /** The options of {@link Snowflake}. */
  public static final class Builder extends Options<Builder> {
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

    /** Vouches that no other process has the worker number. */
    public Builder exclusive(boolean exclusive) {
      return set("exclusive", new Setting.Flag(exclusive));
    }

    /** Which bits hold what. */
    public Builder layout(Layout layout) {
      return setText("layout", layout);
    }

    /** The value of one of the layout's constant fields. */
    public Builder field(String name, long value) {
      return set("fields." + Rust.text(name), value);
    }

    /** How many numbers to hold at once, for that many times the sustained rate. */
    public Builder lanes(long lanes) {
      return set("lanes", lanes);
    }

    /** Refuses to issue at or below this ID. */
    public Builder above(long above) {
      return set("above", above);
    }

    /** How far ahead of the clock IDs may be dated when ticks fill up. */
    public Builder maxLead(Duration maxLead) {
      return set("max_lead_ms", maxLead);
    }

    /** A clock that goes back this far or less is ignored. */
    public Builder rollbackHold(Duration rollbackHold) {
      return set("hold_ms", rollbackHold);
    }

    /** Past the hold and up to this, a call sleeps until the clock has caught up. */
    public Builder rollbackWait(Duration rollbackWait) {
      return set("wait_ms", rollbackWait);
    }

    /** Past the wait and up to this, another number is claimed, and IDs dip. */
    public Builder rollbackSpare(Duration rollbackSpare) {
      return set("spare_ms", rollbackSpare);
    }

    /** The longest store outage that a busy generator stocks up for. */
    public Builder reserveAhead(Duration reserveAhead) {
      return set("reserve_ahead_ms", reserveAhead);
    }

    /**
     * A clock that returns Unix milliseconds, in place of the system's. It is read on every call.
     */
    public Builder clock(LongSupplier unixMs) {
      return setClock(unixMs);
    }

    /** Checks the options, and connects to nothing. */
    public Snowflake build() {
      return new Snowflake(this);
    }
  }
}
