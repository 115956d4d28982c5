import type * as glue from "../generated/text.js";
import { text, whole, wide } from "./arguments.js";
import { rust } from "./errors.js";
import { type Id, toId } from "./id.js";
import { TEXT } from "./modules.js";

/** Turns IDs into others that show neither order nor volume, and back. It is no access control. */
export class Scrambler {
  readonly #scrambler: glue.Scrambler;

  /** `key` is 64 hexadecimal digits. IDs and results lie below 2^`bits`, which is 20 to 63. */
  constructor(key: string, { bits = 63 }: { bits?: number } = {}) {
    const given = [text("key", key), wide(whole("bits", bits))] as const;
    this.#scrambler = rust(() => new TEXT.wasm.Scrambler(...given));
  }

  /** What to show in place of `id`. */
  encode(id: Id): bigint {
    return rust(() => this.#scrambler.apply(toId(id, TEXT), true));
  }

  /** The ID that `encode` turned into `shown`. */
  decode(shown: Id): bigint {
    return rust(() => this.#scrambler.apply(toId(shown, TEXT), false));
  }
}
