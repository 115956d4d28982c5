// The pieces of an order template, for showing it. The library alone decides whether it is right.
import type { TickmintError } from "tickmint/wasm";
import { say, type Word } from "./words/index.js";

/** The library prints no longer number. */
const LONGEST = 128;

export interface Piece {
  kind: "literal" | "date" | "field" | "check";
  /** The literal itself, or what stands in the braces before any colon. */
  name: string;
  /** Where it stands in a number. The check digits go on to the number's end. */
  start: number;
  end?: number;
}

/** Takes apart a template that the library has accepted. */
export function piecesOf(template: string): Piece[] {
  let end = 0;
  return [...template.matchAll(/\{([^:}]+):?(\d*)\}|./g)].map(([literal, name, width]) => {
    const start = end;
    const piece = (kind: Piece["kind"], length: number): Piece => {
      end += length;
      return { kind, name: name ?? literal, start, end };
    };
    if (!name) return piece("literal", 1);
    if (width) return piece("field", Number(width));
    return /^[YMDHm]+$/.test(name) ? piece("date", name.length) : { kind: "check", name, start };
  });
}

/** What is wrong with a template as a whole. */
function explainWhole(template: string, { maxLength }: TickmintError): string {
  if (maxLength) return say("templateLong", maxLength);
  if (!template.includes("{serial:")) return say("templateSerial");
  if (/^[-_./]|[-_./]$/.test(template)) return say("templateEdge");
  const { start, end = start + 2 } = piecesOf(template).at(-1) as Piece;
  return end > LONGEST ? say("templateLong", LONGEST) : say("templateGap");
}

/** Why a template was refused, and how many characters from the error's position are at fault. */
export function explainTemplate(template: string, error: TickmintError): [string, number] {
  const { position } = error;
  if (position === undefined) return [explainWhole(template, error), 0];
  const [fault] = template.slice(position).match(/^\{[^{}]*\}?|^./su) as RegExpMatchArray;
  let word: Word = fault.includes(":") ? "templateField" : "templateBraces";
  if (piecesOf(template.slice(0, position)).at(-1)?.kind === "check") word = "templateCheck";
  else if (!fault.startsWith("{")) word = "templateLiteral";
  else if (!fault.endsWith("}")) word = "templateOpen";
  else if (/^\{(serial:?|[a-z]\w*:)\}$/.test(fault)) word = "templateWidth";
  return [say(word, position + 1, fault.replace(/:?\}$/, ":6}")), [...fault].length];
}
