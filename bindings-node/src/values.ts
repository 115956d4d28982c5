import { isWhole, text, wrongType } from "./arguments.js";
import { rust } from "./errors.js";
import { wasm } from "./module.js";

/** An ID or stamp. A number has to be a safe integer, since a larger one has been rounded. */
export type Id = bigint | string | number;

/** A way to write an ID. `base32` is Crockford's. */
export type TextForm = "decimal" | "base36" | "base62" | "base32";

/** @internal */
export function toId(id: Id): bigint {
  if (typeof id === "bigint" && BigInt.asUintN(64, id) === id) return id;
  if (typeof id === "string") return decodeId(id, "decimal");
  if (isWhole(id)) return rust(() => wasm().narrow_id(String(id)));
  throw wrongType(
    "an ID",
    "a bigint or a string (a number above 2^53 has lost its last digits)",
    id,
  );
}

/** Writes an ID. With `fixedWidth`, zeros in front make the texts sort as the numbers do. */
export function encodeId(id: Id, form: TextForm, options?: { fixedWidth?: boolean }): string {
  const [value, name] = [toId(id), text("form", form)];
  return rust(() => wasm().encode_id(value, name, options?.fixedWidth === true));
}

/** Reads an ID that was written in `form`, at any width. */
export function decodeId(input: string, form: TextForm): bigint {
  const [given, name] = [text("an ID", input), text("form", form)];
  return rust(() => wasm().decode_id(given, name));
}

/** @internal */
export function stampText(stamp: Id): string {
  return typeof stamp === "string" ? text("a stamp", stamp) : String(toId(stamp));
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
    const given = stampText(stamp);
    const [value, unixMs, counter, canonical, node] = rust(() => wasm().parse_stamp(given));
    [this.value, this.unixMs, this.counter] = [BigInt(value), Number(unixMs), Number(counter)];
    [this.#text, this.node] = [canonical, node];
  }

  /** The text form. */
  toString(): string {
    return this.#text;
  }
}
