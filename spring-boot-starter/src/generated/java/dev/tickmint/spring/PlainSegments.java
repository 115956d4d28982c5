// Generated from the core's declarations by `make generate`. Do not edit.
package dev.tickmint.spring;

/** The options of Segments that take a plain value. */
public abstract class PlainSegments {
  /**
   * The lowest ID. Raising it later skips ahead. The default is 1.
   */
  private Long start;

  public Long getStart() {
    return start;
  }

  public void setStart(Long start) {
    this.start = start;
  }

  /**
   * IDs stay below this. Give 2^31 for a 32-bit column. The default is 2^63-1.
   */
  private Long end;

  public Long getEnd() {
    return end;
  }

  public void setEnd(Long end) {
    this.end = end;
  }

  /**
   * The smallest block of IDs to reserve. The default is 1,000.
   */
  private Long step;

  public Long getStep() {
    return step;
  }

  public void setStep(Long step) {
    this.step = step;
  }

  /**
   * The longest store outage that a busy generator stocks up for. The default is 600,000 ms.
   */
  private java.time.Duration reserveAhead;

  public java.time.Duration getReserveAhead() {
    return reserveAhead;
  }

  public void setReserveAhead(java.time.Duration reserveAhead) {
    this.reserveAhead = reserveAhead;
  }

  /**
   * A local SQLite file that keeps a range of IDs for use during an outage. The range is discarded
   * if the file is found to be a copy.
   */
  private java.nio.file.Path fallback;

  public java.nio.file.Path getFallback() {
    return fallback;
  }

  public void setFallback(java.nio.file.Path fallback) {
    this.fallback = fallback;
  }

  /**
   * How many IDs the fallback file keeps. The default is 100,000.
   */
  private Long fallbackSize;

  public Long getFallbackSize() {
    return fallbackSize;
  }

  public void setFallbackSize(Long fallbackSize) {
    this.fallbackSize = fallbackSize;
  }

  PlainSegments() {}

  void applyTo(dev.tickmint.Segments.Builder builder) {
    if (start != null) builder.start(start);
    if (end != null) builder.end(end);
    if (step != null) builder.step(step);
    if (reserveAhead != null) builder.reserveAhead(reserveAhead);
    if (fallback != null) builder.fallback(fallback);
    if (fallbackSize != null) builder.fallbackSize(fallbackSize);
  }
}
