// Generated from the core's declarations by `make generate`. Do not edit.
package dev.tickmint.spring;

/** The options of all generators that take a plain value. */
public abstract class PlainCommon {
  /**
   * Vouches that all generators of the store run on this machine. A file store needs it on a
   * platform that replicates containers, such as Kubernetes. So does a browser's store, for a
   * Snowflake with no 'worker'.
   */
  private Boolean oneMachine;

  public Boolean getOneMachine() {
    return oneMachine;
  }

  public void setOneMachine(Boolean oneMachine) {
    this.oneMachine = oneMachine;
  }

  /**
   * The longest that one call may wait. The default is 5,000 ms.
   */
  private java.time.Duration timeout;

  public java.time.Duration getTimeout() {
    return timeout;
  }

  public void setTimeout(java.time.Duration timeout) {
    this.timeout = timeout;
  }

  PlainCommon() {}

  void applyTo(dev.tickmint.Options<?> builder) {
    if (oneMachine != null) builder.oneMachine(oneMachine);
    if (timeout != null) builder.timeout(timeout);
  }
}
