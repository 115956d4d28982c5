// Generated from the core's declarations by `make generate`. Do not edit.
package dev.tickmint.spring;

/** The options of Snowflake that take a plain value. */
public abstract class PlainSnowflake {
  /**
   * Vouches that no other process has the worker number.
   */
  private Boolean exclusive;

  public Boolean getExclusive() {
    return exclusive;
  }

  public void setExclusive(Boolean exclusive) {
    this.exclusive = exclusive;
  }

  /**
   * How many worker numbers to hold at once, for that many times the sustained rate. More than one
   * needs a store. The default is 1.
   */
  private Long lanes;

  public Long getLanes() {
    return lanes;
  }

  public void setLanes(Long lanes) {
    this.lanes = lanes;
  }

  /**
   * Refuses to issue at or below this ID.
   */
  private Long above;

  public Long getAbove() {
    return above;
  }

  public void setAbove(Long above) {
    this.above = above;
  }

  /**
   * How far ahead of the clock IDs may be dated when ticks fill up, before calls wait. The default
   * is one second, or none with 'exclusive'.
   */
  private java.time.Duration maxLead;

  public java.time.Duration getMaxLead() {
    return maxLead;
  }

  public void setMaxLead(java.time.Duration maxLead) {
    this.maxLead = maxLead;
  }

  /**
   * If the clock goes back by this much or less, IDs go on from its highest reading. The default is
   * 1,000 ms.
   */
  private java.time.Duration rollbackHold;

  public java.time.Duration getRollbackHold() {
    return rollbackHold;
  }

  public void setRollbackHold(java.time.Duration rollbackHold) {
    this.rollbackHold = rollbackHold;
  }

  /**
   * If the clock goes back further than the hold and by this much at most, a call waits until the
   * clock has caught up. The default is 0 ms.
   */
  private java.time.Duration rollbackWait;

  public java.time.Duration getRollbackWait() {
    return rollbackWait;
  }

  public void setRollbackWait(java.time.Duration rollbackWait) {
    this.rollbackWait = rollbackWait;
  }

  /**
   * If the clock goes back further than the wait and by this much at most, the generator claims
   * another worker number, and its next IDs are lower than its last. It needs a store. The default
   * is 0 ms.
   */
  private java.time.Duration rollbackSpare;

  public java.time.Duration getRollbackSpare() {
    return rollbackSpare;
  }

  public void setRollbackSpare(java.time.Duration rollbackSpare) {
    this.rollbackSpare = rollbackSpare;
  }

  /**
   * How far ahead a generator in use reserves. It rides out a store outage of two thirds of this.
   * The default is a minute, or two seconds if there are fewer than 256 worker numbers to claim.
   * With 0, it lets its number go between calls.
   */
  private java.time.Duration reserveAhead;

  public java.time.Duration getReserveAhead() {
    return reserveAhead;
  }

  public void setReserveAhead(java.time.Duration reserveAhead) {
    this.reserveAhead = reserveAhead;
  }

  /**
   * What 'tickmint inspect --store' shows as the holder of this generator's worker numbers: up to
   * 64 of 'A-Z a-z 0-9 . _ - @'. The default is the program and the host, as in 'shop.py@web-1'.
   */
  private String label;

  public String getLabel() {
    return label;
  }

  public void setLabel(String label) {
    this.label = label;
  }

  PlainSnowflake() {}

  void applyTo(dev.tickmint.Snowflake.Builder builder) {
    if (exclusive != null) builder.exclusive(exclusive);
    if (lanes != null) builder.lanes(lanes);
    if (above != null) builder.above(above);
    if (maxLead != null) builder.maxLead(maxLead);
    if (rollbackHold != null) builder.rollbackHold(rollbackHold);
    if (rollbackWait != null) builder.rollbackWait(rollbackWait);
    if (rollbackSpare != null) builder.rollbackSpare(rollbackSpare);
    if (reserveAhead != null) builder.reserveAhead(reserveAhead);
    if (label != null) builder.label(label);
  }
}
