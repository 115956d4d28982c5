package dev.tickmint;

import com.sun.jna.Function;
import com.sun.jna.JNIEnv;
import com.sun.jna.Library;
import com.sun.jna.Pointer;
import dev.tickmint.internal.Tickmint_ffiKt;
import java.util.Map;

/**
 * The quickest calls, through JNI; see {@code direct.rs}. A result of -1 means that the generated
 * code has to be asked. Callers keep the object behind an address reachable until the call is over.
 */
final class Direct {
  static {
    Rust.prepare();
    Function.getFunction(new Pointer(Tickmint_ffiKt.directRegistrar()))
        .invoke(
            int.class,
            new Object[] {JNIEnv.CURRENT, Direct.class},
            Map.of(Library.OPTION_ALLOW_OBJECTS, true));
  }

  /** What {@link #draw} is for, as in {@code wire.rs}. */
  static final int VALUES = 1;

  static final int NUMBERS = 2;
  static final int STAMP_TEXT = 3;

  private Direct() {}

  /** The next ID or stamp, above {@code remote} unless that is negative. */
  static native long next(long engine, long remote);

  /** After null, {@code directFailure} tells why, unless the argument was too long. */
  static native Object draw(long engine, int want, int count, String argument, int length);

  static native long digitMatches(int way, String text, int length);

  static native long accepts(long format, String text, int length);

  static native long parse(long format, String text, int length, long[] rest);

  static native long readId(int form, String text, int length);

  static native String writeId(int form, long bits, boolean fixedWidth);

  static native long decode(long layout, long id, long[] rest);

  /** After -1, {@code directFailure} tells why. */
  static native long unixMsArray(long layout, long[] column, int length);

  static native long scramble(long scrambler, long id, boolean forward);
}
