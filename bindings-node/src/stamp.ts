import { text } from "./arguments.js";
import { rust } from "./errors.js";
import { type Id, toId } from "./id.js";
import { HLC } from "./modules.js";

/** @internal */
export function toStamp(stamp: Id): string | bigint {
  return typeof stamp === "string" ? text("stamp", stamp) : toId(stamp, HLC);
}

/** The parts of an HLC stamp, given as an integer or as text. */
export class Stamp {
  readonly value: bigint;
  readonly unixMs: number;
  readonly counter: number;
  /** The node that issued it, which only the text form holds. */
  readonly node: string | undefined;
  readonly #text: string;

  constructor(stamp: Id) {
    const given = toStamp(stamp);
    const parts = rust(() =>
      typeof given === "string" ? HLC.wasm.read_stamp(given, 0n) : HLC.wasm.read_stamp(null, given),
    );
    ({ value: this.value, unixMs: this.unixMs, counter: this.counter } = parts);
    ({ node: this.node, text: this.#text } = parts);
  }

  /** The text form. */
  toString(): string {
    return this.#text;
  }

  /** JSON has no bigints, so the value is written as a decimal string. */
  toJSON(): Pick<Stamp, "unixMs" | "counter" | "node"> & { value: string } {
    return { ...this, value: String(this.value) };
  }
}
