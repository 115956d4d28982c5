// The types of what a user may give a generator to call.

/** A store of your own. It commits by itself, never inside the application's transaction. */
export interface Store {
  /**
   * Atomically and durably: with `start = max(mark, floor)`, sets the key's mark (0 if missing) to
   * `start + count` if that is at most `limit`. Returns the mark as it was before.
   */
  reserve(key: string, floor: bigint, count: bigint, limit: bigint): bigint | PromiseLike<bigint>;
  /**
   * Text that changes whenever the store may have lost writes, and that is the same for all its
   * clients. With none, only a generator that was running before a loss can notice it.
   */
  history?(): History | PromiseLike<History>;
}

type History = string | number | bigint | null | undefined;

/** Returns Unix milliseconds. */
export type Clock = () => number | bigint | PromiseLike<number | bigint>;

/** @internal Marks a store that reaches one device. It holds across the package's entries. */
export const DEVICE = Symbol.for("tickmint.device");

/** @internal Where `tickmint/fake-time` leaves its `Rewrite`, for all the package's entries. */
export const REWRITE = Symbol.for("tickmint.rewrite");
