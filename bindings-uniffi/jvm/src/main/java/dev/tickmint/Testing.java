package dev.tickmint;

import dev.tickmint.Settings.Followed;
import java.time.Clock;

/** Fake time, for tests. */
public final class Testing {
  static volatile Followed followed;

  private Testing() {}

  /**
   * Makes the generators that are built from now on follow {@code clock}, unless they are given
   * one, and share a new store in memory in place of the one they are given. The clock may stand
   * still or jump in either direction.
   *
   * <p>A Snowflake's {@code worker} is ignored, since it moves to another number when time jumps
   * back.
   */
  public static void followTime(Clock clock) {
    followed = new Followed(clock);
  }

  /** The same for one builder alone, on a store of its own. It returns that builder. */
  public static <B extends Options<B>> B followTime(B builder, Clock clock) {
    Rust.given("builder", builder).followed = new Followed(clock);
    return builder;
  }

  /** Makes the generators that are built from now on use their own options again. */
  public static void stopFollowingTime() {
    followed = null;
  }
}
