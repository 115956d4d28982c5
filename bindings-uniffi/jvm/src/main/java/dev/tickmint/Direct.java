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

  private Direct() {}

  /** The next ID or stamp, above {@code remote} unless that is negative. */
  static native long next(long engine, long remote);

  static native long digitMatches(int way, String text);

  static native long accepts(long format, String text);

  static native long readId(int form, String text);

  static native String writeId(int form, long bits, boolean fixedWidth);

  static native long decode(long layout, long id, long[] rest);

  static native long scramble(long scrambler, long id, boolean forward);
}
