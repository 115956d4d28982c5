// Generated from the core's declarations by `make generate`. Do not edit.
package dev.tickmint;

/** The options of {@link Snowflake} that take a plain value. */
public abstract class SnowflakeOptions extends Options<Snowflake.Builder> {
  SnowflakeOptions() {}

  /**
   * Vouches that no other process has the worker number.
   */
  public final Snowflake.Builder exclusive(boolean exclusive) {
    return set("exclusive", exclusive);
  }

  /**
   * How many worker numbers to hold at once, for that many times the sustained rate. More than one
   * needs a store. The default is 1.
   */
  public final Snowflake.Builder lanes(long lanes) {
    return set("lanes", lanes);
  }

  /**
   * Refuses to issue at or below this ID.
   */
  public final Snowflake.Builder above(long above) {
    return set("above", above);
  }

  /**
   * How far ahead of the clock IDs may be dated when ticks fill up, before calls wait. The default
   * is one second, or none with <code>exclusive</code>.
   */
  public final Snowflake.Builder maxLead(java.time.Duration maxLead) {
    return set("max_lead_ms", maxLead);
  }

  /**
   * If the clock goes back by this much or less, IDs go on from its highest reading. The default is
   * 1,000 ms.
   */
  public final Snowflake.Builder rollbackHold(java.time.Duration rollbackHold) {
    return set("hold_ms", rollbackHold);
  }

  /**
   * If the clock goes back further than the hold and by this much at most, a call waits until the
   * clock has caught up. The default is 0 ms.
   */
  public final Snowflake.Builder rollbackWait(java.time.Duration rollbackWait) {
    return set("wait_ms", rollbackWait);
  }

  /**
   * If the clock goes back further than the wait and by this much at most, the generator claims
   * another worker number, and its next IDs are lower than its last. It needs a store. The default
   * is 0 ms.
   */
  public final Snowflake.Builder rollbackSpare(java.time.Duration rollbackSpare) {
    return set("spare_ms", rollbackSpare);
  }

  /**
   * How far ahead a generator in use reserves. It rides out a store outage of two thirds of this.
   * The default is a minute, or two seconds if there are fewer than 256 worker numbers to claim.
   * With 0, it lets its number go between calls.
   */
  public final Snowflake.Builder reserveAhead(java.time.Duration reserveAhead) {
    return set("reserve_ahead_ms", reserveAhead);
  }

  /**
   * What <code>tickmint inspect --store</code> shows as the holder of this generator's worker
   * numbers: up to 64 of <code>A-Z a-z 0-9 . _ - @</code>. The default is the program and the host,
   * as in <code>shop.py@web-1</code>.
   */
  public final Snowflake.Builder label(String label) {
    return set("label", label);
  }
}
