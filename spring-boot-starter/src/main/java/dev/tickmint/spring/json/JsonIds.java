package dev.tickmint.spring.json;

/** What the modules of both Jacksons decide alike. */
final class JsonIds {
  static final String ROUNDED = "This number may have been rounded; send the ID as a string";

  private static final long MAX_SAFE = (1L << 53) - 1;

  private JsonIds() {}

  static boolean isSafe(long value) {
    return -MAX_SAFE <= value && value <= MAX_SAFE;
  }

  static boolean isLong(Class<?> type) {
    return type == Long.class || type == long.class;
  }
}
