// A host store with a replica that lags, as a database's does.
import type { Store } from "tickmint/wasm";

/** How many rounds of writes the replica is behind. */
const LAG = 2;

export class ReplicatedStore implements Store {
  #marks = new Map<string, bigint>();
  /** The marks after each of the last rounds, oldest first. The replica has the oldest. */
  #rounds: Map<string, bigint>[] = [];
  #failovers = 0;

  reserve(key: string, floor: bigint, count: bigint, limit: bigint): bigint {
    const mark = this.#marks.get(key) ?? 0n;
    const start = mark > floor ? mark : floor;
    if (start <= limit - count) this.#marks.set(key, start + count);
    return mark;
  }

  /** It changes with each promotion, as PostgreSQL's timeline does. */
  history(): string {
    return `timeline ${this.#failovers}`;
  }

  endRound(): void {
    this.#rounds = [...this.#rounds.slice(-LAG), new Map(this.#marks)];
  }

  /** Promotes the replica, and so loses the writes that it had not got. A new replica follows it. */
  failOver(): void {
    [this.#marks, this.#rounds] = [this.#rounds[0], []];
    this.#failovers++;
  }
}
