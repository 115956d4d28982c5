package dev.tickmint;

import java.util.OptionalInt;

/** Any failure of Tickmint's. If a callback threw, that is the cause. */
public final class TickmintException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String code;
  private final boolean retryable;
  private final int position;

  TickmintException(String code, String message, boolean retryable, int position, Throwable cause) {
    super(message, cause);
    this.code = code;
    this.retryable = retryable;
    this.position = position;
  }

  /** The kind of failure, which is the same in every language, such as {@code clock_moved_back}. */
  public String code() {
    return code;
  }

  /** Whether the same call may succeed later with nothing changed. */
  public boolean retryable() {
    return retryable;
  }

  /** The faulty character of parsed text, counted in code points from 0. */
  public OptionalInt position() {
    return position < 0 ? OptionalInt.empty() : OptionalInt.of(position);
  }
}
