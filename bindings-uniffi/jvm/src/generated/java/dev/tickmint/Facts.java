// Generated from the core's declarations by `make generate`. Do not edit.
package dev.tickmint;

import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;

/** What an error or a finding is about. Each has only the figures that apply to it. */
public interface Facts {
  /** The option, argument or field at fault. */
  Optional<String> field();

  /** All its figures, under their names in snake_case. */
  Map<String, Long> figures();

  /**
   * The faulty character of parsed text, counted in code points from 0.
   */
  default OptionalInt position() {
    Long value = figures().get("position");
    return value == null ? OptionalInt.empty() : OptionalInt.of(value.intValue());
  }

  /**
   * How many letters and digits the text should have.
   */
  default OptionalLong expectedLength() {
    Long value = figures().get("expected_length");
    return value == null ? OptionalLong.empty() : OptionalLong.of(value);
  }

  /**
   * How many letters and digits the text has.
   */
  default OptionalLong foundLength() {
    Long value = figures().get("found_length");
    return value == null ? OptionalLong.empty() : OptionalLong.of(value);
  }

  /**
   * The longest text that is accepted.
   */
  default OptionalLong maxLength() {
    Long value = figures().get("max_length");
    return value == null ? OptionalLong.empty() : OptionalLong.of(value);
  }

  /**
   * The number that was refused.
   */
  default OptionalLong found() {
    Long value = figures().get("found");
    return value == null ? OptionalLong.empty() : OptionalLong.of(value);
  }

  /**
   * The lowest number that is accepted.
   */
  default OptionalLong min() {
    Long value = figures().get("min");
    return value == null ? OptionalLong.empty() : OptionalLong.of(value);
  }

  /**
   * The highest number that is accepted.
   */
  default OptionalLong max() {
    Long value = figures().get("max");
    return value == null ? OptionalLong.empty() : OptionalLong.of(value);
  }

  /**
   * How many values are left.
   */
  default OptionalLong left() {
    Long value = figures().get("left");
    return value == null ? OptionalLong.empty() : OptionalLong.of(value);
  }

  /**
   * The worker number concerned.
   */
  default OptionalLong worker() {
    Long value = figures().get("worker");
    return value == null ? OptionalLong.empty() : OptionalLong.of(value);
  }

  /**
   * How far the clock is behind, or a stamp is ahead, in milliseconds.
   */
  default OptionalLong offsetMs() {
    Long value = figures().get("offset_ms");
    return value == null ? OptionalLong.empty() : OptionalLong.of(value);
  }

  /**
   * How long the call was allowed to wait, in milliseconds.
   */
  default OptionalLong timeoutMs() {
    Long value = figures().get("timeout_ms");
    return value == null ? OptionalLong.empty() : OptionalLong.of(value);
  }

  /**
   * The Unix time of the seam, or of the end of the layout, in milliseconds.
   */
  default OptionalLong unixMs() {
    Long value = figures().get("unix_ms");
    return value == null ? OptionalLong.empty() : OptionalLong.of(value);
  }

  /**
   * The earliest Unix time at which the same call may succeed, by the generator's clock.
   */
  default OptionalLong retryAtMs() {
    Long value = figures().get("retry_at_ms");
    return value == null ? OptionalLong.empty() : OptionalLong.of(value);
  }

  /**
   * The faulty item of a list, counted from 0.
   */
  default OptionalLong index() {
    Long value = figures().get("index");
    return value == null ? OptionalLong.empty() : OptionalLong.of(value);
  }
}
