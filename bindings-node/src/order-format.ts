// What `OrderFormat` has beyond that of `tickmint/validate`, which has no room for it.
import { type Fields, pairs, type Time, unixMs, whole, wide } from "./arguments.js";
import { rust, TickmintError } from "./errors.js";
import { ORDERS } from "./modules.js";
import { OrderFormat as Reader } from "./orders.js";

const LOCAL = /^(\d{4})-(\d\d)-(\d\d)(?:[T ](\d\d):(\d\d)(?::\d\d(?:\.\d+)?)?)?$/;

/** The year, month, day, hour and minute. */
function civil(when: Time | string): Int32Array {
  const local =
    typeof when === "string" ? when : new Date(unixMs("when", when)).toJSON()?.slice(0, -1);
  const parts = LOCAL.exec(local)?.slice(1);
  if (parts) return Int32Array.from(parts, (part) => Number(part ?? 0));
  const message =
    "when must be a time in the years 0 to 9999, or text with no zone such as 2027-01-31";
  throw new TickmintError("invalid_argument", message, { field: "when" });
}

/** What order numbers look like, from a template such as `SO{YYYYMMDD}{shop:3}{serial:8}{damm}`. */
export class OrderFormat extends Reader {
  /**
   * The number with this serial, for a counter of your own. A `Date` or Unix milliseconds are
   * printed in UTC, and text such as `2027-01-31` or `2027-01-31T14:00` is printed as it reads.
   */
  compose(when: Time | string, serial: number | bigint, fields?: Fields): string {
    const given = [civil(when), wide(whole("serial", serial)), pairs(fields)] as const;
    return rust(() => ORDERS.wasm.compose(this.template, ...given));
  }

  /** Whether some serials are never printed, which makes it unfit for numbers that have no gaps. */
  get skipsSerials(): boolean {
    return rust(() => ORDERS.wasm.skips_serials(this.template));
  }
}
