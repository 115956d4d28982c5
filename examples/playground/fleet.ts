// Two servers that take IDs from one store, both with Tickmint and with a plain counter.
import { Segments } from "tickmint/wasm";
import { ReplicatedStore } from "./replicated-store.js";

/** How many IDs each server issues in a round. */
const BATCH = 10;
/** Enough for a new replica to be made and to fall behind. */
const ROUNDS_PER_FAILOVER = 3;
const MAX_MARK = 2n ** 63n - 1n;

export interface Batch {
  ids: bigint[];
  /** How many of them had been issued before. */
  repeats: number;
}

export type Row = { server: string; tickmint: Batch; plain: Batch } | "failover";

/** Remembers every ID, in order to count those that come again. */
class Tally {
  issued = 0;
  readonly #seen = new Set<bigint>();

  get repeats(): number {
    return this.issued - this.#seen.size;
  }

  add(ids: bigint[]): Batch {
    const before = this.repeats;
    for (const id of ids) this.#seen.add(id);
    this.issued += ids.length;
    return { ids, repeats: this.repeats - before };
  }
}

export class Fleet {
  readonly tickmint = new Tally();
  readonly plain = new Tally();
  /** The latest events, oldest first. */
  rows: Row[] = [];
  failovers = 0;
  readonly #store = new ReplicatedStore();
  readonly #servers = { A: this.#start(), B: this.#start() };

  constructor() {
    this.#issue(ROUNDS_PER_FAILOVER);
  }

  /** Server B restarts too, so that it remembers nothing of the lost writes, and it goes first. */
  failOver(): void {
    this.#store.failOver();
    this.failovers++;
    this.#servers.B.close();
    this.#servers.B = this.#start();
    this.rows = [...this.rows.slice(-4), "failover"];
    this.#issue(ROUNDS_PER_FAILOVER, ["B", "A"]);
  }

  /** Blocks are kept small, so that the lost writes hold several. */
  #start(): Segments {
    return new Segments({ store: this.#store, step: BATCH, reserveAheadMs: 0 });
  }

  #issue(rounds: number, order: ("A" | "B")[] = ["A", "B"]): void {
    for (let round = 0; round < rounds; round++) {
      for (const server of order) {
        const mark = this.#store.reserve("plain counter", 0n, BigInt(BATCH), MAX_MARK);
        const counted = Array.from({ length: BATCH }, (_, at) => mark + BigInt(at + 1));
        const tickmint = this.tickmint.add([...this.#servers[server].nextIds(BATCH)]);
        this.rows.push({ server, tickmint, plain: this.plain.add(counted) });
      }
      this.#store.endRound();
    }
  }
}
