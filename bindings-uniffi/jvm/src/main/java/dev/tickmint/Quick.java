package dev.tickmint;

import dev.tickmint.internal.Library;

/**
 * The quickest calls, which go past uniffi. None of them blocks.
 *
 * <p>Callers keep the object behind an address reachable until the call is over. A form or a way is
 * the ordinal of uniffi's enum.
 */
final class Quick {
  static {
    Library.bindQuick(Quick.class);
  }

  private Quick() {}

  // These are in src/jvm/quick.rs. After -1 or null, the caller makes an ordinary call, which
  // explains errors.

  /** The next ID or stamp, above {@code remote} unless that is negative. */
  static native long next(long driver, long remote);

  /** The same at a reading of the host's clock, which was taken just after {@link #readings}. */
  static native long nextAt(long driver, long remote, long unixMs, long readings);

  static native long readings(long driver);

  static native long digitMatches(int way, String text, int length);

  static native long accepts(long format, String text, int length);

  static native long parse(long format, String text, int length, long[] rest);

  static native long readId(int form, String text, int length);

  static native String writeId(int form, long bits, boolean fixedWidth);

  static native long decode(long layout, long id, long[] rest);

  static native long unixMsArray(long layout, long[] column, int length);

  static native long scramble(long scrambler, long id, boolean forward);

  // These are in src/jvm/quick_ids.rs, and fail in the same way. `rest` gets a UUID's two halves.

  /** The low half of a new UUID, if its high half is this one. */
  static native long uuidWith(long high);

  static native long uuid(long[] rest);

  static native long uuidAfter(long high, long low, long[] rest);

  /** A {@code long[]} with both halves of each. */
  static native Object uuids(int count);

  static native long timeOfUuid(long high, long low);

  static native String writeUlid(long high, long low);

  static native long readUuid(String text, int length, long[] rest);

  static native String writePublic(long publicId, long id);

  static native long readPublic(long publicId, String text, int length);

  static native long acceptsPublic(long publicId, String text, int length);

  static native String writeTypeId(long publicId, long high, long low);

  static native long readTypeId(long publicId, String text, int length, long[] rest);

  // These are in src/jvm/draws.rs. Each gives runs, text, or bytes for `readProgress`.

  static native Object value(long driver, long remote);

  static native Object values(long driver, int count);

  static native Object valueAt(long driver, long unixMs);

  static native Object stampText(long driver);

  /** {@code fields} has a value for each of the format's named fields, in their order. */
  static native Object numbers(long driver, int count, long[] fields);
}
