// Checks of type, made before a boundary that would round, wrap or coerce.
import { TickmintError } from "./errors.js";

/** The scratch buffer holds this many UTF-16 units. */
export const SCRATCH_LENGTH = 2048;

/** `name` is the argument at fault, as the user knows it. */
export function wrongType(name: string, expected: string, given: unknown): TickmintError {
  const found =
    typeof given === "number" || given == null ? given : `a value of type ${typeof given}`;
  return new TickmintError("invalid_argument", `${name} must be ${expected}, not ${found}`, {
    field: name,
  });
}

/** Text that is cut to fit the buffer is still longer than every limit, so Rust refuses it. */
export function text(name: string, value: unknown): string {
  if (typeof value !== "string") throw wrongType(name, "a string", value);
  return value.length > SCRATCH_LENGTH ? value.slice(0, SCRATCH_LENGTH) : value;
}

export function isWhole(value: unknown): value is number | bigint {
  return typeof value === "bigint" || Number.isSafeInteger(value);
}

const WIDEST = 0x10_0000_0000_0000_0000_0000_0000n;

/** A bigint that fits Rust's `i128`. One that is too large for any argument stays too large. */
export function wide(value: number | bigint): bigint {
  if (typeof value === "number") return BigInt(value);
  return value > WIDEST ? WIDEST : value < -WIDEST ? -WIDEST : value;
}

export function whole(name: string, value: unknown): number | bigint {
  if (isWhole(value)) return value;
  throw wrongType(name, "a safe integer or a bigint", value);
}
