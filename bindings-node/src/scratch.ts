// The buffers of `bindings-wasm/src/scratch.rs`.
import { instance } from "./module.js";

const NUMBERS = 80;
const TEXT_BYTES = 8192;

let numbers = new Float64Array(0);
let bytes = new Uint8Array(0);
let words = new Int32Array(0);

/** The views are empty at first, and again whenever the module's memory has grown. */
function attach(): void {
  const { memory, scratch } = instance();
  numbers = new Float64Array(memory.buffer, scratch(), NUMBERS);
  bytes = new Uint8Array(memory.buffer, scratch() + numbers.byteLength, TEXT_BYTES);
  words = new Int32Array(memory.buffer, bytes.byteOffset, TEXT_BYTES / 4);
}

/** @internal Leaves text for Rust, and returns its length in bytes. ASCII goes four to a store. */
export function put(text: string): number {
  if (words.length === 0) attach();
  const [view, { length }] = [words, text];
  let bits = 0;
  let at = 0;
  let last = 0;
  for (; at + 4 <= length; at += 4) {
    const a = text.charCodeAt(at);
    const b = text.charCodeAt(at + 1);
    const c = text.charCodeAt(at + 2);
    const d = text.charCodeAt(at + 3);
    bits |= a | b | c | d;
    view[at >> 2] = a | (b << 8) | (c << 16) | (d << 24);
  }
  for (; at < length; at++) {
    const code = text.charCodeAt(at);
    bits |= code;
    last |= code << (at * 8);
  }
  view[length >> 2] = last;
  return bits < 128 ? length : new TextEncoder().encodeInto(text, bytes).written;
}

/** @internal The numbers that Rust has left. */
export function givenNumbers(): Float64Array {
  if (numbers.length === 0) attach();
  return numbers;
}

/** @internal The ASCII text that Rust has left. */
export function givenText(length: number): string {
  if (bytes.length === 0) attach();
  const codes = new Array<number>(length);
  for (let at = 0; at < length; at++) codes[at] = bytes[at];
  return String.fromCharCode(...codes);
}
