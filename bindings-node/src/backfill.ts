import { column, type Time, unixMs } from "./arguments.js";
import type { Driver } from "./driver.js";
import { type Given, Want } from "./engine.js";

/** @internal */
export const timeOf = (time: Time): number => Math.floor(unixMs("time", time));
/** @internal */
export const timesOf = (times: ArrayLike<Time>): Given => column("times", times, timeOf);

/** Snowflake IDs dated at a row's own time, in any order of time. */
export class Backfill {
  readonly #driver: Driver;

  /** @internal */
  constructor(driver: Driver) {
    this.#driver = driver;
  }

  idAt(time: Time): bigint {
    return this.#driver.block(Want.ValueAt, 1, [timeOf(time)]);
  }

  /** An ID for each of `times`, in their order. The limit is 10 million. */
  idsAt(times: ArrayLike<Time>): BigInt64Array {
    const given = timesOf(times);
    return this.#driver.block(Want.ValuesAt, given.length, given);
  }

  async idAtAsync(time: Time): Promise<bigint> {
    return this.#driver.await<bigint>(Want.ValueAt, 1, [timeOf(time)]);
  }

  async idsAtAsync(times: ArrayLike<Time>): Promise<BigInt64Array> {
    const given = timesOf(times);
    return this.#driver.await<BigInt64Array>(Want.ValuesAt, given.length, given);
  }
}
