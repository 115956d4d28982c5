package dev.tickmint;

import dev.tickmint.internal.Tickmint_ffiKt;

/** The creditor references of ISO 11649, which customers quote on bank transfers. */
public final class References {
  private References() {}

  /** {@code RF}, two check digits and the number, which is 1 to 21 letters and digits. */
  public static String creditorReference(CharSequence number) {
    return Rust.call(() -> Tickmint_ffiKt.writeReference(Rust.text(number)));
  }

  /** The number inside a reference as people type it, or throws the cause and position. */
  public static String parseCreditorReference(CharSequence text) {
    return Rust.call(() -> Tickmint_ffiKt.readReference(Rust.text(text)));
  }
}
