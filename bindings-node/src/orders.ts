import type { Format } from "../generated/full.js";
import { text } from "./arguments.js";
import { type ErrorCode, rust, TickmintError } from "./errors.js";
import { wasm } from "./module.js";

/** What an order number holds. */
export interface OrderNumber {
  /** The number as it was issued. */
  text: string;
  serial: number;
  /** The value of each named field. */
  fields: Record<string, number>;
  /** The start of the printed period in the issuer's zone, such as `2023-10-15T14:00`. */
  period: string | null;
}

/** An order number, or why the text is none. */
export type OrderCheck =
  | ({ ok: true } & OrderNumber)
  | { ok: false; code: ErrorCode; position: number | undefined; message: string };

/** What order numbers look like, from a template such as `SO{YYYYMMDD}{shop:3}{serial:8}{damm}`. */
export class OrderFormat {
  readonly template: string;
  /** The length of every number. */
  readonly length: number;
  readonly #format: Format;
  readonly #names: string[];

  /** The default is `{YYMMDDHH}{business:2}{region:2}{serial:6}{luhn}`. */
  constructor(template?: string) {
    const given = template === undefined ? undefined : text("template", template);
    this.#format = rust(() => new (wasm().Format)(given));
    const [canonical, length, ...names] = this.#format.describe().split(" ");
    [this.template, this.length, this.#names] = [canonical, Number(length), names];
  }

  /** Reads a number as people type and paste it, or throws the cause and position. */
  parse(input: string): OrderNumber {
    const given = text("an order number", input);
    const parts = rust(() => this.#format.parse(given)).split(" ");
    const fields: Record<string, number> = {};
    this.#names.forEach((name, index) => {
      fields[name] = Number(parts[3 + index]);
    });
    return { text: parts[0], serial: Number(parts[1]), fields, period: parts[2] || null };
  }

  /** `parse` for forms: it never throws. */
  check(input: unknown): OrderCheck {
    try {
      return { ok: true, ...this.parse(input as string) };
    } catch (error) {
      if (!(error instanceof TickmintError)) throw error;
      return { ok: false, code: error.code, position: error.position, message: error.message };
    }
  }

  /** Whether `parse` would succeed. */
  isValid(input: string): boolean {
    return this.#format.is_valid(text("an order number", input));
  }

  toString(): string {
    return this.template;
  }
}

let standard: OrderFormat | undefined;

function defaultFormat(): OrderFormat {
  standard ??= new OrderFormat();
  return standard;
}

/** `OrderFormat.parse` for the default format. */
export function parseOrderNumber(input: string): OrderNumber {
  return defaultFormat().parse(input);
}

/** `OrderFormat.check` for the default format. It never throws. */
export function checkOrderNumber(input: unknown): OrderCheck {
  return defaultFormat().check(input);
}

/** `OrderFormat.isValid` for the default format. */
export function isValidOrderNumber(input: string): boolean {
  return defaultFormat().isValid(input);
}
