// The entry `tickmint/wasm`, and `tickmint` outside Node.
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
export * from "./validate.js";
export { decodeId, encodeId, type Id, Stamp, type TextForm } from "./values.js";
