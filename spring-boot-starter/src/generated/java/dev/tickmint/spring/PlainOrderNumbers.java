// Generated from the core's declarations by `make generate`. Do not edit.
package dev.tickmint.spring;

/** The options of OrderNumbers that take a plain value. */
public abstract class PlainOrderNumbers {
  /**
   * The zone of the printed date, such as 'Asia/Shanghai' or '+08:00'. The default is UTC.
   */
  private String zone;

  public String getZone() {
    return zone;
  }

  public void setZone(String zone) {
    this.zone = zone;
  }

  /**
   * 64 hexadecimal digits that shuffle the serials, to hide how many there are.
   */
  private String scrambleKey;

  public String getScrambleKey() {
    return scrambleKey;
  }

  public void setScrambleKey(String scrambleKey) {
    this.scrambleKey = scrambleKey;
  }

  PlainOrderNumbers() {}

  void applyTo(dev.tickmint.OrderNumbers.Builder builder) {
    if (zone != null) builder.zone(zone);
    if (scrambleKey != null) builder.scrambleKey(scrambleKey);
  }
}
