// The entry `tickmint/wasm`, and `tickmint` outside Node.

export type { Fields, Time } from "./arguments.js";
export type { Backfill } from "./backfill.js";
export type { Clock, Store } from "./callbacks.js";
export { closest } from "./closest.js";
export type {
  HlcOptions,
  Options,
  OrderNumbersOptions,
  SegmentsOptions,
  SnowflakeOptions,
} from "./declared/options.js";
export type { Concern, Stats } from "./declared/reports.js";
export {
  type Generator,
  Hlc,
  type IdGenerator,
  metricsText,
  OrderNumbers,
  Segments,
  Snowflake,
} from "./generators.js";
export type { Finding, Health } from "./health.js";
export type { Id } from "./id.js";
export { IndexedDbStore } from "./indexed-db.js";
export * from "./layout.js";
export { OrderFormat } from "./order-format.js";
export * from "./public-id.js";
export * from "./references.js";
export { Scrambler } from "./scrambler.js";
export { Stamp } from "./stamp.js";
export { decodeId, encodeId, type TextForm } from "./text-forms.js";
export {
  parseUuid,
  ulidText,
  uuid7,
  uuid7Array,
  uuid7Range,
  uuid7Time,
  uuid7UnixMs,
} from "./uuid.js";
export * from "./validate.js";
