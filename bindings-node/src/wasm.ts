// The entry `tickmint/wasm`, and `tickmint` outside Node.
export { closest } from "./closest.js";
export {
  type Fields,
  type Generator,
  type Health,
  Hlc,
  type IdGenerator,
  metricsText,
  OrderNumbers,
  Segments,
  Snowflake,
  type Stats,
} from "./generators.js";
export { IndexedDbStore } from "./indexed-db.js";
export * from "./layout.js";
export type {
  Clock,
  HlcOptions,
  Options,
  OrderNumbersOptions,
  SegmentsOptions,
  SnowflakeOptions,
  Store,
} from "./options.js";
export { Scrambler } from "./scrambler.js";
export * from "./validate.js";
export { decodeId, encodeId, type Id, Stamp, type TextForm } from "./values.js";
