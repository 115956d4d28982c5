// The loops over `take`, one that blocks and one that awaits, for both engines.
import { type Engine, type OpenEngine, type Result, type Snapshot, Want } from "./engine.js";
import { items, lift, rust, TickmintError } from "./errors.js";
import { Host } from "./host.js";
import { flatten } from "./options.js";
import { doze } from "./time.js";
import { openWasm } from "./wasm-engine.js";

let open: OpenEngine = openWasm;

/** Lets an entry choose another engine than wasm. */
export function useEngine(engine: OpenEngine): void {
  open = engine;
}

function notReady(what: string): TickmintError {
  return new TickmintError(
    "not_ready",
    `the ${what} returns a promise, which a plain method cannot wait for; await the method's Async twin`,
  );
}

export class Driver {
  readonly engine: Engine;
  readonly host: Host;
  readonly summary: string;
  /** The layout or template. */
  readonly shape: string;
  /** Blocking calls never overlap, and use token 0. */
  readonly #freeTokens: number[] = [];
  #lastToken = 0;

  constructor(kind: number, options: object = {}) {
    const flat = flatten(options);
    this.engine = rust(() => open(kind, flat));
    const [summary, shape, timeoutMs] = items(this.engine.describe());
    [this.summary, this.shape] = [summary, shape];
    this.host = new Host(this.engine, options, Number(timeoutMs));
  }

  /** One ID or stamp. */
  one(): bigint {
    return (this.host.promised ? undefined : this.engine.quick()) ?? this.block<bigint>(Want.Value);
  }

  #enter(): void {
    if (this.host.inside)
      throw new TickmintError("callback_failed", "a callback must not draw from its own generator");
  }

  #take(
    token: number,
    want: number,
    count: number,
    argument?: string,
    wallMs?: number,
  ): Result | number {
    try {
      return this.engine.take(token, want, count, argument, wallMs);
    } catch (thrown) {
      const error = lift(thrown) as Error;
      if (error.message === this.host.thrown?.message) error.cause = this.host.thrown.cause;
      throw error;
    }
  }

  block<T extends Result>(want: number, count = 1, argument?: string): T {
    this.#enter();
    const { host } = this;
    let step: Result | number | undefined;
    try {
      while (!host.promised) {
        const wallMs = host.read();
        if (typeof wallMs === "object") throw notReady("clock");
        step = this.#take(0, want, count, argument, wallMs);
        const answered = host.refill();
        if (typeof step !== "number") return step as T;
        if (step === 0 && host.bind()) throw notReady("worker callback");
        if (step > 0 && !answered && !host.promised) this.engine.sleep(step);
      }
      throw notReady("store");
    } finally {
      if (typeof step === "number") this.engine.abandon(0);
    }
  }

  async await<T extends Result>(want: number, count = 1, argument?: string): Promise<T> {
    this.#enter();
    const { host } = this;
    const token = this.#freeTokens.pop() ?? ++this.#lastToken;
    let step: Result | number | undefined;
    try {
      for (;;) {
        const reading = host.read();
        step = this.#take(
          token,
          want,
          count,
          argument,
          typeof reading === "object" ? await reading : reading,
        );
        const answered = host.refill();
        if (typeof step !== "number") return step as T;
        if (step === 0) await host.bind();
        else if (!answered) await doze(step, host.sleepers);
      }
    } finally {
      if (typeof step === "number") this.engine.abandon(token);
      this.#freeTokens.push(token);
    }
  }

  /** Gives `look` the host clock's reading, or its failure. */
  #observe<T>(look: (wallMs?: number, thrown?: string) => T): T {
    let found: T;
    try {
      this.#enter();
      const reading = this.host.read();
      // This cannot wait for a clock's promise, and goes by the latest that settled.
      found = look(typeof reading === "object" ? this.host.latestMs : reading);
    } catch (error) {
      found = look(0, (error as Error).message);
    }
    this.host.refill();
    return found;
  }

  health(): string[] {
    return items(this.#observe((wallMs, thrown) => this.engine.health(wallMs, thrown)));
  }

  snapshot(): Snapshot {
    const snapshot = this.#observe((wallMs, thrown) => this.engine.snapshot?.(wallMs, thrown));
    if (snapshot) return snapshot;
    throw new TickmintError(
      "invalid_config",
      "metrics need the addon; wasm has stats() and health()",
    );
  }
}
