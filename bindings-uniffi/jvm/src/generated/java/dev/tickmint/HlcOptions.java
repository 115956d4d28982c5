// Generated from the core's declarations by `make generate`. Do not edit.
package dev.tickmint;

/** The options of {@link Hlc} that take a plain value. */
public abstract class HlcOptions extends Options<Hlc.Builder> {
  HlcOptions() {}

  /**
   * The name in the text form of stamps, and in the store key. Give each clock its own. The default
   * is a random one.
   */
  public final Hlc.Builder node(String node) {
    return set("node", node);
  }

  /**
   * A stamp to go on from.
   */
  public final Hlc.Builder last(long last) {
    return set("last", last);
  }

  /**
   * How far ahead of the clock a remote stamp may be. One that is further ahead fails with
   * <code>drift_exceeded</code>, and changes nothing. The default is 60,000 ms.
   */
  public final Hlc.Builder maxDrift(java.time.Duration maxDrift) {
    return set("max_drift_ms", maxDrift);
  }

  /**
   * How far ahead a clock in use reserves. It rides out a store outage of three quarters of this.
   * With a given <code>node</code>, its stamps may be this far ahead after a restart. It is at most
   * three quarters of <code>max_drift_ms</code>. The default is that or 45 seconds, whichever is
   * less, and 0 for a store on the same device.
   */
  public final Hlc.Builder reserveAhead(java.time.Duration reserveAhead) {
    return set("reserve_ahead_ms", reserveAhead);
  }
}
