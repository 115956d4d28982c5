import type * as glue from "../generated/ids.js";
import { isWhole, text, wide, wrongType } from "./arguments.js";
import { rust } from "./errors.js";
import type { Module } from "./module.js";

/** An ID or stamp. A number has to be a safe integer, since a larger one has been rounded. */
export type Id = bigint | string | number;

/** @internal Reads an ID with the module that is about to be given it. */
export function toId(id: Id, module: Module<Pick<typeof glue, "narrow_id" | "read_id">>): bigint {
  if (typeof id === "bigint" && BigInt.asUintN(64, id) === id) return id;
  if (typeof id === "string") return rust(() => module.wasm.read_id(module.put(text("id", id))));
  if (isWhole(id)) return rust(() => module.wasm.narrow_id(wide(id)));
  throw wrongType("id", "a bigint or a string (a number above 2^53 has lost its last digits)", id);
}
