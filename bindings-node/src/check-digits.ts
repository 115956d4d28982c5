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

const SCRATCH_LENGTH = 256;

/** Checks through the module's `SCRATCH`, four characters to a store. */
function quickCheck(): (way: number, text: string) => boolean {
  const { memory, scratch, is_scratch_valid } = instance();
  const words = new Int32Array(memory.buffer, scratch(), SCRATCH_LENGTH / 4);
  return (way, text) => {
    // A view becomes empty when the module's memory grows.
    if (words.length === 0) return firstCheck(way, text);
    const { length } = text;
    let bits = 0;
    let at = 0;
    let last = 0;
    for (; at + 4 <= length; at += 4) {
      const a = text.charCodeAt(at);
      const b = text.charCodeAt(at + 1);
      const c = text.charCodeAt(at + 2);
      const d = text.charCodeAt(at + 3);
      bits |= a | b | c | d;
      words[at >> 2] = a | (b << 8) | (c << 16) | (d << 24);
    }
    for (; at < length; at++) {
      const code = text.charCodeAt(at);
      bits |= code;
      last |= code << (at * 8);
    }
    words[length >> 2] = last;
    return bits < 128 && is_scratch_valid(way, length) !== 0;
  };
}

function firstCheck(way: number, text: string): boolean {
  check = quickCheck();
  return check(way, text);
}

let check = firstCheck;

function checkDigit(way: number): CheckDigit {
  return {
    checkDigit(body) {
      if (typeof body !== "string") throw wrongType("the digits", "a string", body);
      return rust(() => wasm().check_digit(way, body));
    },
    isValid(text) {
      if (typeof text !== "string") throw wrongType("the digits", "a string", text);
      return text.length < SCRATCH_LENGTH ? check(way, text) : wasm().is_valid(way, text);
    },
  };
}

/** ISO/IEC 7812, as on payment cards. */
export const luhn: CheckDigit = checkDigit(0);
/** Luhn with the doubling one place late, for numbers that were issued with that mistake. */
export const luhnShifted: CheckDigit = checkDigit(1);
/** Damm's, which catches every swap of neighbours. */
export const damm: CheckDigit = checkDigit(2);
