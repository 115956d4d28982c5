// The entry `tickmint/validate`: order numbers and check digits alone, for web forms.
export { type CheckDigit, damm, gs1, luhn, luhnShifted, mod97, verhoeff } from "./check-digits.js";
export type { ErrorCode, Facts } from "./declared/reports.js";
export { TickmintError } from "./errors.js";
export * from "./orders.js";
