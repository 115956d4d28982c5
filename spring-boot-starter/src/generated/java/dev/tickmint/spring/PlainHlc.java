// Generated from the core's declarations by `make generate`. Do not edit.
package dev.tickmint.spring;

/** The options of Hlc that take a plain value. */
public abstract class PlainHlc {
  /**
   * The name in the text form of stamps, and in the store key. Give each clock its own. The default
   * is a random one.
   */
  private String node;

  public String getNode() {
    return node;
  }

  public void setNode(String node) {
    this.node = node;
  }

  /**
   * A stamp to go on from.
   */
  private Long last;

  public Long getLast() {
    return last;
  }

  public void setLast(Long last) {
    this.last = last;
  }

  /**
   * How far ahead of the clock a remote stamp may be. One that is further ahead fails with
   * 'drift_exceeded', and changes nothing. The default is 60,000 ms.
   */
  private java.time.Duration maxDrift;

  public java.time.Duration getMaxDrift() {
    return maxDrift;
  }

  public void setMaxDrift(java.time.Duration maxDrift) {
    this.maxDrift = maxDrift;
  }

  /**
   * How far ahead a clock in use reserves. It rides out a store outage of three quarters of this.
   * With a given 'node', its stamps may be this far ahead after a restart. It is at most three
   * quarters of 'max_drift_ms'. The default is that or 45 seconds, whichever is less, and 0 for a
   * store on the same device.
   */
  private java.time.Duration reserveAhead;

  public java.time.Duration getReserveAhead() {
    return reserveAhead;
  }

  public void setReserveAhead(java.time.Duration reserveAhead) {
    this.reserveAhead = reserveAhead;
  }

  PlainHlc() {}

  void applyTo(dev.tickmint.Hlc.Builder builder) {
    if (node != null) builder.node(node);
    if (last != null) builder.last(last);
    if (maxDrift != null) builder.maxDrift(maxDrift);
    if (reserveAhead != null) builder.reserveAhead(reserveAhead);
  }
}
