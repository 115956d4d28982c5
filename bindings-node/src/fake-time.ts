// The entry `tickmint/fake-time`, for tests. Every generator that is made after it has been loaded
// follows `Date.now()`, and draws from one store in memory in place of its own.
import { REWRITE } from "./callbacks.js";
import type { SegmentsOptions, SnowflakeOptions } from "./declared/options.js";
import type { Rewrite } from "./options.js";
import { MemoryStore } from "./testing.js";

const store = new MemoryStore();

/** A test may set the time back by any distance, and a Snowflake then takes another worker number. */
const TRAVELLING = { holdMs: 0, spareMs: 2 ** 47, reserveAheadMs: 0 };

const rewrite: Rewrite = (kind, options) => {
  if (typeof options !== "object" || options === null) return options;
  const { worker, exclusive, fallback, fallbackSize, ...kept } = options as SnowflakeOptions &
    SegmentsOptions;
  if (kind === "segments") return { ...kept, store };
  const clock = kept.clock ?? (() => Date.now());
  if (kind === "hlc") return { ...kept, clock, store: undefined };
  return { ...kept, clock, store, ...(kind === "snowflake" && TRAVELLING) };
};

(globalThis as { [REWRITE]?: Rewrite })[REWRITE] ??= rewrite;
