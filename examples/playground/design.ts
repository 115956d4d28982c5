// Designs a layout, and says how long it lasts and how much it can issue.
import { Layout, TickmintError } from "tickmint/wasm";
import { showBar, widthOf } from "./bits.js";
import { dayOf, YEAR_MS } from "./dates.js";
import { byId, colour, showParts, showVerdict } from "./page.js";
import { SNIPPETS } from "./snippets.js";
import { number, say, type Word } from "./words/index.js";

/** A layout may span 2^52 ms, which keeps its times exact in a JavaScript number. */
const SPAN_BITS = 52;

const NUMBERS = ["time-bits", "worker-bits", "sequence-bits", "tick"].map((id) => byId(id));
const [time, worker, sequence, tick] = NUMBERS;
const [epoch, language] = [byId("epoch"), byId<HTMLSelectElement>("code-language")];
const [code, copy] = [byId("code"), byId<HTMLButtonElement>("copy")];

interface Fault {
  message: string;
  inputs: HTMLInputElement[];
}

/** The layout that the controls describe, or what is wrong with them. */
function readLayout(): Layout | Fault {
  const outside = NUMBERS.filter((input) => !input.validity.valid);
  if (outside.length) {
    const { labels, min, max } = outside[0];
    const name = say(labels?.[0].dataset.say as Word);
    return { message: say("outside", name, min, number(Number(max))), inputs: outside };
  }
  const [epochMs, tickMs] = [epoch.valueAsNumber, tick.valueAsNumber];
  const badEpoch = { message: say("epochRange", dayOf(Date.now())), inputs: [epoch] };
  if (Number.isNaN(epochMs)) return badEpoch;
  if (epochMs > Date.now())
    return { message: say("epochAhead", dayOf(epochMs), dayOf(Date.now())), inputs: [epoch] };
  const widths = [time, worker, sequence].map((input) => input.valueAsNumber);
  const fields = ["time", "worker", "sequence"].map((name, at) => `${name}:${widths[at]}`);
  try {
    return new Layout(fields.filter((_, at) => widths[at]).join(" "), { epochMs, tickMs });
  } catch (error) {
    if (!(error instanceof TickmintError)) throw error;
    if (error.field === "epochMs") return badEpoch;
    const bits = widths[0] + widths[1] + widths[2];
    if (bits > 64) return { message: say("tooManyBits", bits), inputs: [time, worker, sequence] };
    const most = Math.floor(SPAN_BITS - Math.log2(tickMs));
    return { message: say("spanTooLong", number(tickMs), most), inputs: [time, tick] };
  }
}

function showLayout(layout: Layout): void {
  const [leftMs, end, bits] = [layout.endMs - Date.now(), dayOf(layout.endMs), widthOf(layout)];
  if (leftMs <= 0) showVerdict("design-verdict", "invalid", say("endedAt", end));
  else if (leftMs < 10 * YEAR_MS) showVerdict("design-verdict", "doubtful", say("endsSoon", end));
  else showVerdict("design-verdict", "valid", say("lastsUntil", end));
  showBar(layout);
  byId("sign").textContent = bits === 64 ? say("signUsed") : say("signFree", bits);
  const rate = (layout.idsPerTick * 1000) / layout.tickMs;
  const whole = (value: number): string => number(value < 100 ? value : Math.floor(value));
  showParts("design-facts", [
    [say("lifetime"), say("years", whole((layout.endMs - layout.epochMs) / YEAR_MS)), colour(0)],
    [say("workers"), number(layout.workers), colour(1)],
    [say("perWorker"), whole(rate), colour(3)],
    [say("inAll"), whole(rate * layout.workers)],
    [say("fitsNumber"), say(bits <= 53 ? "yes" : "no")],
  ]);
  byId("code-row").hidden = leftMs <= 0;
  code.textContent = SNIPPETS[language.value](layout);
  copy.textContent = say("copy");
}

export function showDesign(): void {
  const result = readLayout();
  const faulty = result instanceof Layout ? [] : result.inputs;
  for (const input of [...NUMBERS, epoch]) input.ariaInvalid = String(faulty.includes(input));
  byId("design-result").hidden = faulty.length > 0;
  if (result instanceof Layout) showLayout(result);
  else showVerdict("design-verdict", "invalid", result.message);
}

byId("design").addEventListener("input", showDesign);
copy.addEventListener("click", async () => {
  getSelection()?.selectAllChildren(code);
  try {
    await navigator.clipboard.writeText(code.textContent as string);
    copy.textContent = say("copied");
  } catch {
    // A page that came over plain HTTP has no clipboard.
    copy.textContent = say("selected");
  }
});
