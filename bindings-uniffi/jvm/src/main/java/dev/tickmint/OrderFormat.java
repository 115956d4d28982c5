package dev.tickmint;

import dev.tickmint.internal.RawFormat;
import java.time.LocalDateTime;
import java.util.Map;
import java.util.Optional;

/** What order numbers look like. */
public final class OrderFormat {
  /** <code>{YYMMDDHH}{business:2}{region:2}{serial:6}{luhn}</code>. */
  public static final OrderFormat DEFAULT = new OrderFormat(null);

  private final RawFormat raw;
  private final String template;

  private OrderFormat(String given) {
    raw = Rust.call(() -> new RawFormat(given));
    template = raw.text();
  }

  /**
   * What an order number holds.
   *
   * @param text the number as it was issued
   * @param period the start of the printed period in the issuer's zone, if the format has a date
   */
  public record OrderNumber(
      String text, long serial, Map<String, Long> fields, Optional<LocalDateTime> period) {}

  /** Reads a template such as <code>SO{YYYYMMDD}{shop:3}{serial:8}{damm}</code>. */
  public static OrderFormat of(String template) {
    return new OrderFormat(Rust.text(template));
  }

  /** Reads a number as people type and paste it, or throws the cause and position. */
  public OrderNumber parse(CharSequence text) {
    var order = Rust.call(() -> raw.parse(Rust.text(text)));
    return new OrderNumber(
        order.getText(),
        order.getSerial(),
        Rust.map(order.getFields()),
        Optional.ofNullable(order.getPeriod()).map(LocalDateTime::parse));
  }

  /** Whether {@link #parse} would succeed. */
  public boolean isValid(CharSequence text) {
    return text != null && raw.accepts(Rust.text(text));
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof OrderFormat format && template.equals(format.template);
  }

  @Override
  public int hashCode() {
    return template.hashCode();
  }

  /** The template. */
  @Override
  public String toString() {
    return template;
  }
}
