// Checks an order number against a template, as either is typed.
import { OrderFormat, type OrderNumber, TickmintError } from "tickmint/wasm";
import { CHINESE, ENGLISH } from "../form-check/messages.js";
import { OrderField, type Verdict } from "../form-check/order-field.js";
import {
  byId,
  clear,
  colour,
  connectChips,
  make,
  markFault,
  type Part,
  showChips,
  showParts,
  showVerdict,
} from "./page.js";
import { samplesOf } from "./samples.js";
import { explainTemplate, type Piece, piecesOf } from "./template.js";
import { fieldName, isChinese, say } from "./words/index.js";

/** How much of `2023-10-15 14:00` a date has, by its finest code. */
const DATE_LENGTHS = Object.entries({ HH: 16, DD: 10, MM: 7, YY: 4 });

const [input, template] = [byId("order"), byId<HTMLTextAreaElement>("template")];
const field = new OrderField(input, byId("order-verdict"), { format: new OrderFormat() });
/** The format of the last template that was right, and its samples. */
let latest = new OrderFormat();
let samples = samplesOf(latest);

export const fitsTemplate = (text: string): boolean => latest.check(text).ok;

function dateOf({ period }: OrderNumber, pieces: Piece[]): string {
  const codes = pieces.map(({ kind, name }) => (kind === "date" ? name : "")).join("");
  const length = DATE_LENGTHS.find(([code]) => codes.includes(code))?.[1];
  return String(period).replace("T", " ").slice(0, length);
}

/** Colours the number by the pieces of its template, and says what each holds. */
function showPieces(order: OrderNumber): void {
  const pieces = piecesOf(order.format);
  const parts = new Map<string, Part>();
  const spans = pieces.map(({ kind, name, start, end }) => {
    const digits = order.text.slice(start, end);
    if (kind === "literal") return digits;
    // A date may stand in several pieces, and a field may have any name.
    const key = kind === "field" ? `field ${name}` : kind;
    const className = parts.get(key)?.[2] ?? colour(parts.size);
    if (kind === "date") parts.set(key, [say("date"), dateOf(order, pieces), className]);
    else if (kind === "field") parts.set(key, [fieldName(name), String(Number(digits)), className]);
    else parts.set(key, [say("checkDigit"), `${digits} (${name})`, className]);
    return make("span", className, digits);
  });
  byId("order-echo").replaceChildren(...spans);
  showParts("order-parts", [...parts.values()]);
}

function onVerdict(verdict: Verdict): void {
  if (verdict.state === "valid") {
    showPieces(verdict.order);
    return;
  }
  clear("order-echo", "order-parts");
  if (verdict.state === "invalid" && verdict.position !== undefined)
    markFault("order-echo", input.value, verdict.position);
}

/** The template's format. If it has none, this shows why. */
function readTemplate(): OrderFormat | undefined {
  const text = template.value.trim();
  clear("template-echo");
  try {
    const format = new OrderFormat(text);
    showVerdict("template-verdict", "empty", "");
    return format;
  } catch (error) {
    if (!(error instanceof TickmintError)) throw error;
    const [message, length] = explainTemplate(text, error);
    showVerdict("template-verdict", "invalid", message);
    if (length) markFault("template-echo", text, error.position ?? 0, length);
    return undefined;
  }
}

/** With `follow`, a number that was a sample becomes the new template's sample of the same kind. */
export function showOrder(follow = false): void {
  const format = readTemplate();
  template.ariaInvalid = String(!format);
  byId("order-check").hidden = !format;
  if (!format) return;
  const shown = [...samples].find(([, text]) => text === input.value)?.[0];
  latest = format;
  samples = samplesOf(format);
  input.placeholder = samples.get("sampleValid") as string;
  if (follow && shown) input.value = samples.get(shown) ?? input.placeholder;
  showChips(
    "order-samples",
    [...samples].map(([word, text]) => [say(word), text]),
  );
  field.update({ format, messages: isChinese() ? CHINESE : ENGLISH, onVerdict });
}

template.addEventListener("input", () => showOrder(true));
connectChips("order-samples", input);
