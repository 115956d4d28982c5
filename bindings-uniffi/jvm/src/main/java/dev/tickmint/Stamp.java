package dev.tickmint;

import dev.tickmint.internal.Tickmint_ffiKt;
import java.time.Instant;
import java.util.Optional;

/**
 * The parts of an HLC stamp.
 *
 * @param node the node that issued it, which only the text form holds
 * @param text the text form
 */
public record Stamp(long value, Instant time, int counter, Optional<String> node, String text) {
  /** Takes a stamp apart. */
  public static Stamp of(long stamp) {
    return parse(Long.toUnsignedString(stamp));
  }

  /** Reads the text form, or a stamp in decimal. */
  public static Stamp parse(CharSequence text) {
    var raw = Rust.call(() -> Tickmint_ffiKt.readStamp(Rust.text(text)));
    return new Stamp(
        raw.getValue(),
        Instant.ofEpochMilli(raw.getUnixMs()),
        raw.getCounter(),
        Optional.ofNullable(raw.getNode()),
        raw.getText());
  }
}
