// Generated from the core's declarations by `make generate`. Do not edit.
import type { Clock, Store } from "../callbacks.js";
import type { Layout } from "../layout.js";
import type { OrderFormat } from "../orders.js";
import type { Id } from "../id.js";

/** The options that every generator takes. */
export interface Options {
  /**
   * Where reservations are kept: the path of a SQLite file, a server's URL, `memory:`, or a store
   * of your own.
   */
  store?: string | Store;
  /**
   * Keeps this generator apart from others on the store. Give each ID column a name of its own. The
   * default is `default`.
   */
  name?: string;
  /**
   * Vouches that all generators of the store run on this machine. A file store needs it on a
   * platform that replicates containers, such as Kubernetes. So does a browser's store, for a
   * Snowflake with no `worker`.
   */
  oneMachine?: boolean;
  /** The longest that one call may wait. The default is 5,000 ms. */
  timeoutMs?: number;
}

/** The options of `Snowflake`. */
export interface SnowflakeOptions extends Options {
  /**
   * The worker number, a half-open range of numbers to claim from the store, or a function that
   * returns the number. It counts across all of the layout's worker fields. With no store, you
   * vouch that no other machine has the number.
   */
  worker?: number | { start: number; end: number } | (() => number | PromiseLike<number>);
  /** Vouches that no other process has the worker number. */
  exclusive?: boolean;
  /**
   * Which bits of an ID hold what. It is fixed for a name on its first use. The default is the
   * preset `default`.
   */
  layout?: Layout | string;
  /** The values of the layout's constant fields. */
  fields?: Record<string, number>;
  /**
   * How many worker numbers to hold at once, for that many times the sustained rate. More than one
   * needs a store. The default is 1.
   */
  lanes?: number;
  /** Refuses to issue at or below this ID. */
  above?: Id;
  /**
   * How far ahead of the clock IDs may be dated when ticks fill up, before calls wait. The default
   * is one second, or none with `exclusive`.
   */
  maxLeadMs?: number;
  /**
   * If the clock goes back by this much or less, IDs go on from its highest reading. The default is
   * 1,000 ms.
   */
  holdMs?: number;
  /**
   * If the clock goes back further than the hold and by this much at most, a call waits until the
   * clock has caught up. The default is 0 ms.
   */
  waitMs?: number;
  /**
   * If the clock goes back further than the wait and by this much at most, the generator claims
   * another worker number, and its next IDs are lower than its last. It needs a store. The default
   * is 0 ms.
   */
  spareMs?: number;
  /**
   * How far ahead a generator in use reserves. It rides out a store outage of two thirds of this.
   * The default is a minute, or two seconds if there are fewer than 256 worker numbers to claim.
   * With 0, it lets its number go between calls.
   */
  reserveAheadMs?: number;
  /**
   * What `tickmint inspect --store` shows as the holder of this generator's worker numbers: up to
   * 64 of `A-Z a-z 0-9 . _ - @`. The default is the program and the host, as in `shop.py@web-1`.
   */
  label?: string;
  /**
   * A function that returns Unix milliseconds, in place of the system's clock. It is called on
   * every call.
   */
  clock?: Clock;
}

/** The options of `Segments`. */
export interface SegmentsOptions extends Options {
  /** The lowest ID. Raising it later skips ahead. The default is 1. */
  start?: Id;
  /** IDs stay below this. Give 2^31 for a 32-bit column. The default is 2^63-1. */
  end?: Id;
  /** The smallest block of IDs to reserve. The default is 1,000. */
  step?: number;
  /** The longest store outage that a busy generator stocks up for. The default is 600,000 ms. */
  reserveAheadMs?: number;
  /**
   * A local SQLite file that keeps a range of IDs for use during an outage. The range is discarded
   * if the file is found to be a copy.
   */
  fallback?: string;
  /** How many IDs the fallback file keeps. The default is 100,000. */
  fallbackSize?: number;
}

/** The options of `OrderNumbers`. */
export interface OrderNumbersOptions extends Options {
  /**
   * What the numbers look like. The default template is
   * `{YYMMDDHH}{business:2}{region:2}{serial:6}{luhn}`.
   */
  format?: OrderFormat | string;
  /** The zone of the printed date, such as `Asia/Shanghai` or `+08:00`. The default is UTC. */
  zone?: string;
  /** 64 hexadecimal digits that shuffle the serials, to hide how many there are. */
  scrambleKey?: string;
  /**
   * A function that returns Unix milliseconds, in place of the system's clock. It is called on
   * every call.
   */
  clock?: Clock;
}

/** The options of `Hlc`. */
export interface HlcOptions extends Options {
  /**
   * The name in the text form of stamps, and in the store key. Give each clock its own. The default
   * is a random one.
   */
  node?: string;
  /** A stamp to go on from. */
  last?: Id;
  /**
   * How far ahead of the clock a remote stamp may be. One that is further ahead fails with
   * `drift_exceeded`, and changes nothing. The default is 60,000 ms.
   */
  maxDriftMs?: number;
  /**
   * How far ahead a clock in use reserves. It rides out a store outage of three quarters of this.
   * With a given `node`, its stamps may be this far ahead after a restart. It is at most three
   * quarters of `max_drift_ms`. The default is that or 45 seconds, whichever is less, and 0 for a
   * store on the same device.
   */
  reserveAheadMs?: number;
  /**
   * A function that returns Unix milliseconds, in place of the system's clock. It is called on
   * every call.
   */
  clock?: Clock;
}
