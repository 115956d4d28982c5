// Checks an order number as it is typed.
import { OrderFormat, type OrderNumber } from "tickmint/wasm";
import { byId, colour, make, type Part, showError, showParts, showVerdict } from "./page.js";
import { fieldName, say, type Word } from "./words.js";

const SAMPLES: [Word, string][] = [
  ["sampleValid", "2310 1514 0100 0012 342"],
  ["sampleLetter", "2310 1514 O100 0012 342"],
  ["sampleDate", "2313 1514 0100 0012 342"],
  ["sampleSwap", "2310 1514 0100 0021 342"],
  ["sampleSheet", "2.31015E+18"],
];
/** No number is longer, and a page of pasted text need not be shown again. */
const LONGEST_ECHO = 256;

const [input, template, echo] = [byId("order"), byId("template"), byId("order-echo")];

/** Colours the number by the parts of its template, and says what each holds. */
function showOrder(order: OrderNumber): void {
  const parts = new Map<string, Part>();
  let at = 0;
  for (const [piece, name, width] of order.format.matchAll(/\{([^:}]+):?(\d*)\}|./g)) {
    const isDate = !width && /^[YMDHm]+$/.test(name ?? "");
    const length = isDate ? name.length : Number(width || 1);
    const digits = order.text.slice(at, at + length);
    at += length;
    if (!name) {
      echo.append(piece);
      continue;
    }
    let [label, value] = [say("checkDigit"), `${digits} (${name})`];
    if (isDate) [label, value] = [say("period"), String(order.period).replace("T", " ")];
    else if (name === "serial") [label, value] = [say("serial"), String(order.serial)];
    else if (width) [label, value] = [fieldName(name), String(order.fields[name])];
    const className = parts.get(label)?.[2] ?? colour(parts.size);
    parts.set(label, [label, value, className]);
    echo.append(make("span", className, digits));
  }
  showParts("order-parts", [...parts.values()]);
}

/** Positions count code points. */
function markFault(position: number): void {
  const characters = [...input.value.slice(0, LONGEST_ECHO * 2)];
  const [before, after] = [characters.slice(0, position), characters.slice(position + 1)];
  echo.append(before.join(""), make("mark", "", characters[position]), after.join(""));
}

export function checkOrder(): void {
  echo.replaceChildren();
  showParts("order-parts", []);
  let [format, order]: [OrderFormat?, OrderNumber?] = [];
  try {
    format = new OrderFormat(template.value);
    order = format.parse(input.value);
    showVerdict("order-verdict", "good", say("orderGood"));
    showOrder(order);
  } catch (error) {
    const { position } = showError("order-verdict", error);
    if (format && position !== undefined) markFault(position);
  }
  template.ariaInvalid = String(!format);
  input.ariaInvalid = String(Boolean(format && !order && input.value));
}

const standard = new OrderFormat().template;
template.value = standard;
for (const field of [input, template]) field.addEventListener("input", checkOrder);
for (const [word, text] of SAMPLES) {
  const button = byId("order-samples").appendChild(make("button", ""));
  button.dataset.say = word;
  button.addEventListener("click", () => {
    [input.value, template.value] = [text, standard];
    checkOrder();
  });
}
