import type { Checker } from "../generated/full.js";
import { wrongType } from "./arguments.js";
import { rust } from "./errors.js";
import { instance, wasm } from "./module.js";

/** A check digit over strict ASCII. */
export interface CheckDigit {
  /** The digit to append to `body`. */
  checkDigit(body: string): string;
  /** Whether `text` is two or more digits, of which the last checks the others. */
  isValid(text: string): boolean;
}

function checkDigit(index: number): CheckDigit {
  let checker: Checker;
  // A view of the checker's buffer. It becomes empty when the module's memory grows.
  let buffer = new Uint8Array(0);
  const prepare = (length: number) => {
    checker ??= new (wasm().Checker)(index);
    const address = checker.buffer(length);
    buffer = new Uint8Array(instance().memory.buffer, address, length);
  };
  return {
    checkDigit(body) {
      if (typeof body !== "string") throw wrongType("the digits", "a string", body);
      if (checker === undefined) prepare(0);
      return rust(() => checker.check_digit(body));
    },
    isValid(text) {
      if (typeof text !== "string") throw wrongType("the digits", "a string", text);
      const { length } = text;
      if (length >= buffer.length) prepare(length + 1);
      const bytes = buffer;
      let bits = 0;
      for (let at = 0; at < length; at++) {
        const code = text.charCodeAt(at);
        bits |= code;
        bytes[at] = code;
      }
      return bits < 128 && checker.is_valid(length);
    },
  };
}

/** ISO/IEC 7812, as on payment cards. */
export const luhn: CheckDigit = checkDigit(0);
/** Luhn with the doubling one place late, for numbers that were issued with that mistake. */
export const luhnShifted: CheckDigit = checkDigit(1);
/** Damm's, which catches every swap of neighbours. */
export const damm: CheckDigit = checkDigit(2);
