// Sorts options by their JavaScript type. The core knows which exist, and what each one takes.
import { isWhole, wide } from "./arguments.js";
import { DEVICE } from "./callbacks.js";
import type { Entry, Kind } from "./engine.js";
import { TickmintError } from "./errors.js";

/** @internal Gives a generator other options. */
export type Rewrite = (kind: Kind, options: object) => object;

export function entries(options: object): Entry[] {
  if (typeof options !== "object" || options === null) {
    throw new TickmintError(
      "invalid_config",
      'options must be an object, such as { store: "ids.db" }',
    );
  }
  return Object.entries(options).flatMap(([name, value]) => {
    if (value == null) return [];
    if (name === "fields" && typeof value === "object")
      return Object.entries(value).map(([field, each]) => entry(`fields.${field}`, each));
    const snakeCase = name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
    return [entry(snakeCase, value)];
  });
}

function entry(name: string, value: unknown): Entry {
  if (isWhole(value)) return [name, "whole", wide(value), null];
  if (typeof value === "boolean") return [name, value ? "on" : "off", null, null];
  if (typeof value === "string") return [name, "text", value, null];
  const { reserve, start, end, decode, template } = Object(value);
  if (typeof (name === "store" ? reserve : value) === "function")
    return [name, DEVICE in Object(value) ? "device" : "host", null, null];
  if (isWhole(start) && isWhole(end)) return [name, "range", wide(start), wide(end)];
  // Layouts and formats may come from another entry, which has other classes.
  return decode || template ? [name, "text", String(value), null] : [name, "other", null, null];
}
