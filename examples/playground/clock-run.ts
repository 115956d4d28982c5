// A real Snowflake generator on a clock that can be set back, and a record of what it has done.
import { Snowflake, TickmintError } from "tickmint/wasm";

/** How many stretches the log keeps. */
const LOGGED = 5;
/** How many calls the chart shows. */
export const SHOWN = 120;

export interface Sample {
  clockMs: number;
  /** The time in the ID, unless the call was refused. */
  idMs?: number;
}

/** A row of calls that all went the same way. */
export interface Stretch {
  kind: "issuing" | "holding" | "refusing" | "failing";
  /** The time since the run began. */
  startMs: number;
  calls: number;
  /** The furthest that the clock was behind. */
  behindMs: number;
  /** The worker number of its IDs, or the code of its error. */
  detail: number | string;
}

export class ClockRun {
  /** How far the clock is set back. */
  backMs = 0;
  latest = 0n;
  issued = 0;
  refused = 0;
  samples: Sample[] = [];
  /** The newest comes first. */
  log: Stretch[] = [];
  readonly #seen = new Set<bigint>();
  readonly #ids: Snowflake;
  readonly #startMs = Date.now();
  /** Time moves only with the calls, so pausing or hiding the tab skips nothing. */
  #elapsedMs = 0;

  constructor(spareMs: number) {
    this.#ids = new Snowflake({ store: "memory:", clock: () => this.#clockMs, spareMs });
    this.call(0);
  }

  get #clockMs(): number {
    return this.#startMs + this.#elapsedMs - this.backMs;
  }

  /** How far the clock is behind its highest reading, by the generator's own account. */
  get behindMs(): number {
    return Math.max(0, ...this.#ids.health().findings.map(({ offsetMs = 0 }) => offsetMs));
  }

  get repeats(): number {
    return this.issued - this.#seen.size;
  }

  /** Lets `stepMs` pass, and asks for an ID. */
  call(stepMs: number): void {
    this.#elapsedMs += stepMs;
    const sample: Sample = { clockMs: this.#clockMs };
    try {
      this.latest = this.#ids.nextId();
      this.#seen.add(this.latest);
      this.issued++;
      const { unixMs, worker } = this.#ids.layout.decode(this.latest);
      sample.idMs = unixMs;
      this.#record(this.behindMs ? "holding" : "issuing", worker);
    } catch (error) {
      if (!(error instanceof TickmintError)) throw error;
      this.refused++;
      this.#record(error.code === "clock_moved_back" ? "refusing" : "failing", error.code);
    }
    this.samples = [...this.samples.slice(1 - SHOWN), sample];
  }

  close(): void {
    this.#ids.close();
  }

  #record(kind: Stretch["kind"], detail: Stretch["detail"]): void {
    if (this.log[0]?.kind !== kind || this.log[0].detail !== detail) {
      const stretch = { kind, detail, startMs: this.#elapsedMs, calls: 0, behindMs: 0 };
      this.log = [stretch, ...this.log.slice(0, LOGGED - 1)];
    }
    this.log[0].calls++;
    this.log[0].behindMs = Math.max(this.log[0].behindMs, this.behindMs);
  }
}
