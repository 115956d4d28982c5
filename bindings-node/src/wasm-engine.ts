import type * as glue from "../generated/ids.js";
import type { Stats } from "./declared/reports.js";
import type { Description, Engine, Entry, Given, Kind, Request, Result, Want } from "./engine.js";
import type { Health } from "./health.js";
import type { EngineModule } from "./modules.js";
import { type Outcome, Service } from "./service.js";
import { block, doze, monoMs } from "./time.js";

export function openWasm(
  kind: Kind,
  options: Entry[],
  { wasm }: EngineModule,
  limits = "This is the wasm engine, which has no files or sockets",
): Engine {
  return new WasmEngine(wasm, new wasm.Engine(kind, options.flat(), limits));
}

class WasmEngine implements Engine {
  readonly send: Engine["send"];
  readonly #engine: glue.Engine;
  readonly #quick: typeof glue.quick;
  readonly #quickAbove: typeof glue.quick_above;
  readonly #isTimed: boolean;
  /** An address inside the engine, which the first step brings into being. Until then it is 0. */
  #lender = 0;
  /** Each ends the pause of an async call. */
  readonly #sleepers = new Set<() => void>();

  constructor({ quick, quick_above }: EngineModule["wasm"], engine: glue.Engine) {
    [this.#engine, this.#quick, this.#quickAbove] = [engine, quick, quick_above];
    this.#isTimed = this.describe().isTimed;
    const url: string | null = engine.service();
    if (url === null) return;
    const service = new Service(url);
    this.send = async (requests) => {
      const outcomes = await service.send(requests);
      this.#wake();
      for (const [at, { ticket }] of requests.entries()) this.#settle(ticket, outcomes[at]);
    };
  }

  #settle(ticket: number, outcome: Outcome): void {
    if ("mark" in outcome) this.answer(ticket, outcome.mark);
    else if ("marks" in outcome)
      this.#engine.answer_look(ticket, outcome.marks, outcome.unixMs, outcome.cap, monoMs());
    else this.#engine.refuse(ticket, outcome.code, outcome.message, outcome.retryable, monoMs());
  }

  #wake(): void {
    for (const wake of this.#sleepers) wake();
    this.#sleepers.clear();
  }

  quick(): bigint | undefined {
    return this.#quick(this.#lender, this.#isTimed ? Date.now() : 0) || undefined;
  }
  quickAbove(remote: bigint): bigint | undefined {
    return this.#quickAbove(this.#lender, Date.now(), remote) || undefined;
  }
  quickText(): string | undefined {
    return this.quick()?.toString();
  }
  step(token: number, want: Want, count: number, given: Given, reading?: number): Result | number {
    this.#lender ||= this.#engine.lender();
    return this.#engine.step(token, want, count, given, reading, Date.now(), monoMs());
  }
  giveWorker(token: number, worker: bigint): void {
    this.#engine.give_worker(token, worker);
  }
  failCall(token: number, isClock: boolean, reason: string): number {
    return this.#engine.fail_call(token, isClock, reason);
  }
  wait(_token: number, ms: number): void {
    block(ms);
  }
  pause(_token: number, ms: number): Promise<void> {
    return doze(ms, this.#sleepers);
  }
  abandon(token: number): void {
    this.#engine.abandon(token);
  }
  poll(): Request | number | null {
    return this.#engine.poll(monoMs());
  }
  answer(request: number, mark?: bigint, history?: string): void {
    this.#wake();
    this.#engine.answer(request, mark, history, Date.now(), monoMs());
  }
  failStore(request: number, reason: string, isLost: boolean): number {
    this.#wake();
    return this.#engine.fail_store(request, reason, isLost, monoMs());
  }
  health(reading = Date.now(), reason?: string): Health {
    return this.#engine.health(reading, reason, monoMs());
  }
  stats(): Stats {
    return this.#engine.stats();
  }
  describe(): Description {
    return this.#engine.describe();
  }
  dropReserved(): void {
    this.#engine.drop_reserved();
  }
  close(): void {
    this.#wake();
    this.#engine.close();
  }
}
