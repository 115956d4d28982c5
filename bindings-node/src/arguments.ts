// Checks of type, made before a boundary that would round, wrap or coerce.
import { TickmintError } from "./errors.js";

/** The scratch buffer holds this many UTF-16 units. */
export const SCRATCH_LENGTH = 2048;

export function wrongType(name: string, expected: string, given: unknown): TickmintError {
  const found =
    typeof given === "number" || given == null ? given : `a value of type ${typeof given}`;
  return new TickmintError("invalid_argument", `${name} must be ${expected}, not ${found}`);
}

/** What is cut is still longer than every limit on text, and so Rust refuses it. */
export function text(name: string, value: unknown): string {
  if (typeof value !== "string") throw wrongType(name, "a string", value);
  return value.length > SCRATCH_LENGTH ? value.slice(0, SCRATCH_LENGTH) : value;
}

export function isWhole(value: unknown): value is number | bigint {
  return typeof value === "bigint" || Number.isSafeInteger(value);
}

export function whole(name: string, value: unknown): number | bigint {
  if (isWhole(value)) return value;
  throw wrongType(name, "a safe integer or a bigint", value);
}
