// A right number of any format, and the usual mistakes in it.
import type { ErrorCode, OrderFormat } from "tickmint/wasm";
import { piecesOf } from "./template.js";
import type { Word } from "./words/index.js";

const WHEN = "2023-10-15T14:00";
const SERIAL = "1234";
/** A spreadsheet shows a number of more digits than this with an exponent. */
const PLAIN_DIGITS = 11;

function splice(text: string, at: number, part: string): string {
  return text.slice(0, at) + part + text.slice(at + part.length);
}

function validNumber(format: OrderFormat): string {
  const width = Number(/\{serial:(\d+)/.exec(format.template)?.[1]);
  const fields = Object.fromEntries(format.fieldNames.map((name, at) => [name, at ? 0 : 1]));
  return format.compose(WHEN, Number(SERIAL.slice(0, width)), fields);
}

/** A mistake is left out if this format cannot have it, or would not notice it. */
export function samplesOf(format: OrderFormat): Map<Word, string> {
  const valid = validNumber(format);
  const places = [...valid].map((_, at) => at);
  const month = piecesOf(format.template)
    .filter(({ kind, name }) => kind === "date" && name.includes("MM"))
    .map(({ start, name }) => splice(valid, start + name.indexOf("MM"), "13"));
  const letter = places.filter((at) => valid[at] === "0").map((at) => splice(valid, at, "O"));
  const swap = places.slice(0, -2).map((at) => splice(valid, at, valid[at + 1] + valid[at]));
  const sheet = valid.length > PLAIN_DIGITS ? [Number(valid).toExponential(5).toUpperCase()] : [];
  const mistakes: [Word, ErrorCode, string[]][] = [
    ["sampleLetter", "bad_character", letter.reverse()],
    ["sampleDate", "bad_date", month],
    ["sampleSwap", "bad_check_digit", swap.reverse()],
    ["sampleSheet", "spreadsheet_damage", sheet],
  ];
  const group = (text: string): string =>
    /^[\dO]{9,}$/.test(text) ? text.replace(/.{4}(?=.)/g, "$& ") : text;
  const samples = new Map<Word, string>([["sampleValid", group(valid)]]);
  for (const [word, code, texts] of mistakes) {
    const found = texts.map(group).find((text) => {
      const result = format.check(text);
      return !result.ok && result.code === code;
    });
    if (found) samples.set(word, found);
  }
  return samples;
}
