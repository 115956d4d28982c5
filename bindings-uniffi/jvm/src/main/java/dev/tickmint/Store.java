package dev.tickmint;

/**
 * A store of your own. It is called on other threads, and commits on a connection of its own, never
 * inside the application's transaction.
 */
@FunctionalInterface
public interface Store {
  /**
   * Atomically and durably: with {@code start = max(mark, floor)}, sets the key's mark (0 if
   * missing) to {@code start + count} if {@code start <= limit - count}.
   *
   * @return the mark as it was before
   * @throws Exception on any doubt. That grants nothing, and is retried.
   */
  long reserve(String key, long floor, long count, long limit) throws Exception;
}
