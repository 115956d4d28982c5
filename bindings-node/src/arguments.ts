// Checks of type, made before a boundary that would round, wrap or coerce.
import { TickmintError } from "./errors.js";

/** Longer than every limit on text, so that Rust still refuses what is cut to it. */
const LONGEST_TEXT = 2048;

export function wrongType(name: string, expected: string, given: unknown): TickmintError {
  const found =
    typeof given === "number" || given == null ? given : `a value of type ${typeof given}`;
  return new TickmintError("invalid_argument", `${name} must be ${expected}, not ${found}`);
}

export function text(name: string, value: unknown): string {
  if (typeof value !== "string") throw wrongType(name, "a string", value);
  return value.length > LONGEST_TEXT ? value.slice(0, LONGEST_TEXT) : value;
}

export function isWhole(value: unknown): value is number | bigint {
  return typeof value === "bigint" || Number.isSafeInteger(value);
}

export function whole(name: string, value: unknown): number | bigint {
  if (isWhole(value)) return value;
  throw wrongType(name, "a safe integer or a bigint", value);
}
