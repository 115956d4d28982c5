import { text } from "./arguments.js";
import { rust } from "./errors.js";
import { ORDERS } from "./modules.js";

/** The ISO 11649 reference for a bank transfer: `RF`, two check digits, and then `number`. */
export function creditorReference(number: string): string {
  return rust(() => ORDERS.wasm.creditor_reference(text("number", number)));
}

/** Reads a creditor reference as people type it, and returns the number in it. */
export function parseCreditorReference(input: string): string {
  return rust(() => ORDERS.wasm.parse_creditor_reference(text("input", input)));
}
