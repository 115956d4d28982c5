// The entry `tickmint/fake-time`, for tests. Every generator that is made after it has been loaded
// follows `Date.now()`, and draws from one store in memory in place of its own.
import { REWRITE } from "./callbacks.js";
import type { SegmentsOptions, SnowflakeOptions } from "./declared/options.js";
import type { Rewrite } from "./options.js";
import { MemoryStore } from "./testing.js";

const store = new MemoryStore();

/** A test may set the time back, which is then no fault of the clock's. */
function follow(restart: () => void): () => number {
  let latest = 0;
  return () => {
    const now = Date.now();
    if (now < latest) restart();
    latest = now;
    return now;
  };
}

const rewrite: Rewrite = (kind, options, restart) => {
  if (typeof options !== "object" || options === null) return options;
  const { exclusive, fallback, fallbackSize, ...kept } = options as SnowflakeOptions & SegmentsOptions;
  if (kind === "segments") return { ...kept, store };
  return { ...kept, store: kind === "hlc" ? undefined : store, clock: kept.clock ?? follow(restart) };
};

(globalThis as { [REWRITE]?: Rewrite })[REWRITE] ??= rewrite;
