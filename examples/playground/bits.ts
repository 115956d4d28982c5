// Draws a layout's fields, and an ID's bits in them.
import type { Layout, Parts } from "tickmint/wasm";
import { byId, colour, make, showParts } from "./page.js";
import { fieldName, say } from "./words/index.js";

interface Field {
  name: string;
  width: number;
  className: string;
}

/** From the high bits down. */
function fieldsOf(layout: Layout): Field[] {
  return [...String(layout).matchAll(/(\S+):(\d+)/g)].map(([, name, width], index) => ({
    name,
    width: Number(width),
    className: colour(name === "time" ? 0 : name === "sequence" ? 3 : index || 1),
  }));
}

export function widthOf(layout: Layout): number {
  return fieldsOf(layout).reduce((sum, { width }) => sum + width, 0);
}

export function showBits(layout: Layout, parts: Parts): void {
  const fields = fieldsOf(layout);
  const colours = fields.flatMap(({ width, className }) => Array<string>(width).fill(className));
  const bit = (digit: string, index: number): HTMLElement => {
    const className = colours[index - 64 + colours.length] ?? "";
    return make("span", digit === "1" ? `${className} set` : className, digit);
  };
  byId("bits").replaceChildren(...[...parts.id.toString(2).padStart(64, "0")].map(bit));
  const time = (parts.unixMs - layout.epochMs) / layout.tickMs;
  const values: Record<string, number> = { ...parts.fields, time, sequence: parts.sequence };
  showParts(
    "id-parts",
    fields.map(({ name, width, className }) => [
      say("bits", fieldName(name), width),
      String(values[name]),
      className,
    ]),
  );
}

/** A bar of 64 bits, in which each field is as wide as its share. */
export function showBar(layout: Layout): void {
  const block = (width: number, className: string): HTMLElement => {
    const span = make("span", className, className && String(width));
    span.style.flexGrow = String(width);
    return span;
  };
  byId("design-bar").replaceChildren(
    block(64 - widthOf(layout), ""),
    ...fieldsOf(layout).map(({ width, className }) => block(width, className)),
  );
}
