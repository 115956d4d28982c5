package dev.tickmint;

import dev.tickmint.internal.Tickmint_ffiKt;

/** A way to write an ID. */
public enum TextForm {
  /** Digits. */
  DECIMAL,
  /** Digits and letters, in either case. */
  BASE36,
  /** Digits and letters, whose case counts. */
  BASE62,
  /** Crockford's. */
  BASE32;

  /** Writes an ID. */
  public String encode(long id) {
    return write(id, false);
  }

  /** Writes an ID with zeros in front, so that the texts sort as the numbers do. */
  public String encodeFixedWidth(long id) {
    return write(id, true);
  }

  private String write(long id, boolean fixedWidth) {
    return id >= 0
        ? Direct.writeId(ordinal(), id, fixedWidth)
        : Rust.call(() -> Tickmint_ffiKt.writeId(ordinal(), id, false, fixedWidth));
  }

  /** Writes all 64 bits, as {@link Long#toUnsignedString(long)} does. */
  public String encodeUnsigned(long bits, boolean fixedWidth) {
    return Direct.writeId(ordinal(), bits, fixedWidth);
  }

  /** Reads an ID, at any width. */
  public long decode(CharSequence text) {
    String given = Rust.given("the text", text).toString();
    long id = Direct.readId(ordinal(), given, given.length());
    return id >= 0 ? id : Rust.call(() -> Tickmint_ffiKt.readId(ordinal(), Rust.text(text), false));
  }

  /** Reads all 64 bits, as {@link Long#parseUnsignedLong(String)} does. */
  public long decodeUnsigned(CharSequence text) {
    return Rust.call(() -> Tickmint_ffiKt.readId(ordinal(), Rust.text(text), true));
  }
}
