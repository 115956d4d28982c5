// Decodes an ID, and designs a layout.
import { Layout, type Parts } from "tickmint/wasm";
import { byId, colour, make, type Part, showError, showParts, showVerdict } from "./page.js";
import { fieldName, number, say } from "./words.js";

const YEAR_MS = 365.25 * 86_400_000;
const [id, preset] = [byId("id"), byId<HTMLSelectElement>("preset")];

/** Name, width and colour of each field, from the high bits down. */
function fieldsOf(layout: Layout): { name: string; width: number; className: string }[] {
  return [...String(layout).matchAll(/(\S+):(\d+)/g)].map(([, name, width], index) => ({
    name,
    width: Number(width),
    className: colour(name === "time" ? 0 : name === "sequence" ? 3 : index || 1),
  }));
}

function showBits(layout: Layout, parts: Parts): void {
  const fields = fieldsOf(layout);
  const colours = fields.flatMap(({ width, className }) => Array<string>(width).fill(className));
  const bit = (digit: string, index: number) =>
    make(
      "span",
      `${colours[index - 64 + colours.length] ?? ""} ${digit === "1" ? "set" : ""}`,
      digit,
    );
  byId("bits").replaceChildren(...[...parts.id.toString(2).padStart(64, "0")].map(bit));
  const time = (parts.unixMs - layout.epochMs) / layout.tickMs;
  const values: Record<string, number> = { ...parts.fields, time, sequence: parts.sequence };
  const part = ({ name, width, className }: (typeof fields)[0]): Part => [
    `${fieldName(name)}, ${say("bits", width)}`,
    String(values[name]),
    className,
  ];
  showParts("id-parts", fields.map(part));
}

export function decodeId(): void {
  byId("bits").replaceChildren();
  showParts("id-parts", []);
  id.ariaInvalid = "false";
  try {
    const layout = Layout.preset(preset.value);
    const parts = layout.decode(id.value);
    const time = parts.date.toISOString().replace("T", " ").replace("Z", " UTC");
    showVerdict("id-verdict", "good", say("issuedAt", time));
    showBits(layout, parts);
  } catch (error) {
    id.ariaInvalid = String(showError("id-verdict", error).code !== "empty");
  }
}

function showDesign(layout: Layout): void {
  const [isOver, end] = [
    layout.endMs <= Date.now(),
    new Date(layout.endMs).toISOString().split("T")[0],
  ];
  showVerdict(
    "design-verdict",
    isOver ? "bad" : "good",
    say(isOver ? "endedAt" : "lastsUntil", end),
  );
  const fields = fieldsOf(layout);
  const bits = fields.reduce((sum, { width }) => sum + width, 0);
  const block = (width: number, className: string, text: string) => {
    const span = make("span", className, text);
    span.style.flexGrow = String(width);
    return span;
  };
  byId("design-bar").append(
    block(64 - bits, "", ""),
    ...fields.map(({ width, className }) => block(width, className, String(width))),
  );
  const rate = (layout.idsPerTick * 1000) / layout.tickMs;
  const whole = (value: number) => number(value < 100 ? value : Math.floor(value));
  showParts("design-facts", [
    [say("lifetime"), say("years", whole((layout.endMs - layout.epochMs) / YEAR_MS)), colour(0)],
    [say("workers"), number(layout.workers), colour(1)],
    [say("perWorker"), whole(rate), colour(3)],
    [say("inAll"), whole(rate * layout.workers)],
    [say("fitsNumber"), say(bits <= 53 ? "yes" : "no")],
  ]);
  byId("design-text").textContent = String(layout);
}

export function designLayout(): void {
  for (const name of ["design-bar", "design-facts", "design-text"]) byId(name).replaceChildren();
  const names = ["time-bits", "worker-bits", "sequence-bits", "tick", "epoch"];
  const values = names.map((name) => byId(name).valueAsNumber);
  if (!values.every(Number.isSafeInteger)) {
    showVerdict("design-verdict", "bad", say("incomplete"));
    return;
  }
  const [time, worker, sequence, tickMs, epochMs] = values;
  try {
    const fields = `time:${time} ${worker ? `worker:${worker}` : ""} sequence:${sequence}`;
    showDesign(new Layout(fields, { tickMs, epochMs }));
  } catch (error) {
    showError("design-verdict", error);
  }
}

preset.append(
  ...Layout.presetNames().map((name) => new Option(name, name, false, name === "discord")),
);
for (const field of [id, preset]) field.addEventListener("input", decodeId);
byId("design").addEventListener("input", designLayout);
