// Work that goes on after a call has returned: renewing grants, and trying a failed store again.
import { monoMs } from "./time.js";

/** A timer that is set for longer rings at once. */
const LONGEST_MS = 2 ** 31 - 1;

let waitUntil: ((work: Promise<unknown>) => void) | undefined;
if (IS_WORKERD) {
  import("cloudflare:workers").then((workers) => (waitUntil = workers.waitUntil)).catch(() => {});
}

/** workerd cuts off a request's I/O once it has been answered, unless it is told to wait. */
export function outliveRequest(work: Promise<unknown>): void {
  waitUntil?.(work);
}

/**
 * Has a host refill later. It keeps neither the process nor the host alive.
 *
 * It does nothing while a test fakes the timers, which the test would count and run, nor in workerd,
 * where a timer ends with its request or keeps a Durable Object awake. The next call then refills.
 */
export class Reminder {
  readonly #host: WeakRef<{ refill(): unknown }>;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #dueMs = Number.POSITIVE_INFINITY;

  constructor(host: { refill(): unknown }) {
    this.#host = new WeakRef(host);
  }

  /** Refills after `ms`, unless it is to do so sooner. */
  set(ms: number): void {
    const dueMs = monoMs() + ms;
    // Jest's and Vitest's fake timers have a `clock`. The 1 allows for the rounding of `ms`.
    if (IS_WORKERD || "clock" in setTimeout || dueMs + 1 >= this.#dueMs) return;
    clearTimeout(this.#timer);
    this.#dueMs = dueMs;
    this.#timer = setTimeout(() => this.#ring(), Math.min(ms, LONGEST_MS));
    this.#timer.unref?.();
  }

  #ring(): void {
    this.#dueMs = Number.POSITIVE_INFINITY;
    try {
      this.#host.deref()?.refill();
    } catch {
      // If the engine fails here, the next call meets the same fault and reports it.
    }
  }
}
