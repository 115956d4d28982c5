package dev.tickmint;

import dev.tickmint.internal.RawCheckDigit;
import dev.tickmint.internal.Tickmint_ffiKt;

/** A check digit over strict ASCII. */
public enum CheckDigit {
  /** ISO/IEC 7812, as on payment cards. */
  LUHN(RawCheckDigit.LUHN),
  /** Luhn with the doubling one place late, for numbers that were issued with that mistake. */
  LUHN_SHIFTED(RawCheckDigit.LUHN_SHIFTED),
  /** Damm's, which catches every swap of neighbours. */
  DAMM(RawCheckDigit.DAMM),
  /** ISO 7064 MOD 97-10, as in an IBAN. It has two digits. */
  MOD97(RawCheckDigit.MOD97),
  /** The digit of GS1's barcodes. */
  GS1(RawCheckDigit.GS1),
  /** Verhoeff's, which catches every swap of neighbours. */
  VERHOEFF(RawCheckDigit.VERHOEFF);

  private final RawCheckDigit raw;

  CheckDigit(RawCheckDigit raw) {
    this.raw = raw;
  }

  /** The digits to append to {@code body}: two for {@link #MOD97}, and otherwise one. */
  public String checkDigits(CharSequence body) {
    return Rust.call(() -> Tickmint_ffiKt.digitsFor(raw, Rust.wellFormed(body)));
  }

  /** The same as one character. For {@link #MOD97} it fails with {@code invalid_argument}. */
  public char checkDigit(CharSequence body) {
    return Rust.call(() -> Tickmint_ffiKt.digitFor(raw, Rust.wellFormed(body))).charAt(0);
  }

  /** Whether {@code text} is one or more digits, and then their check digits. */
  public boolean isValid(CharSequence text) {
    String digits = text == null ? "" : text.toString();
    long verdict = Quick.digitMatches(raw.ordinal(), digits, digits.length());
    return verdict < 0
        ? Tickmint_ffiKt.digitMatches(raw.ordinal(), Rust.wellFormed(text))
        : verdict == 1;
  }
}
