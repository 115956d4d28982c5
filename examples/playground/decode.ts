// Shows what a Snowflake ID, a UUID, a public ID or an HLC stamp holds.
import { Layout, Stamp, ulidText, uuid7UnixMs } from "tickmint/wasm";
import { quote } from "../form-check/messages.js";
import { showBits, widthOf } from "./bits.js";
import { dayOf, doubtAbout, timeOf } from "./dates.js";
import { identify, type Reading, resemblesOrder } from "./identify.js";
import { fitsTemplate } from "./order.js";
import {
  byId,
  clear,
  colour,
  connectChips,
  make,
  markFault,
  type State,
  showChips,
  showParts,
  showVerdict,
} from "./page.js";
import { say, type Word } from "./words/index.js";

type Of<Kind> = Extract<Reading, { kind: Kind }>;

const [input, preset] = [byId<HTMLTextAreaElement>("id"), byId<HTMLSelectElement>("preset")];
const LAYOUTS = new Map(Layout.presetNames().map((name) => [name, Layout.preset(name)]));
/** The UUID is the example of RFC 9562. */
const SAMPLES: [Word, string][] = [
  ["sampleSnowflake", input.defaultValue],
  ["sampleUuid", "017f22e2-79b0-7cc3-98c4-dc0c0c07398f"],
  ["samplePublic", "ord_000qecmfjgg0m074"],
];

function tell(state: State, text: string): void {
  showVerdict("id-verdict", state, text);
  input.ariaInvalid = String(state === "invalid");
}

function tellTime(unixMs: number, epochMs?: number): void {
  const doubt = doubtAbout(unixMs, epochMs);
  tell(doubt ? "doubtful" : "valid", doubt ?? say("issuedAt", timeOf(unixMs)));
}

const holds = (layout: Layout, id: bigint): boolean => id >> BigInt(widthOf(layout)) === 0n;

const isLikely = (layout: Layout, id: bigint): boolean =>
  holds(layout, id) && !doubtAbout(layout.decode(id).unixMs, layout.epochMs);

/** Lists the layouts under which the ID has a likely date. */
function showFits(id: bigint): void {
  const fits = [...LAYOUTS]
    .filter(([, layout]) => isLikely(layout, id))
    .map(([name, layout]) => ({ name, unixMs: layout.decode(id).unixMs }));
  byId("fits-label").textContent = say(fits.length ? "fits" : "noFits");
  showChips(
    "fits",
    fits.map(({ name, unixMs }) => [`${name}\n${dayOf(unixMs)}`, name]),
  );
  for (const chip of byId("fits").querySelectorAll("button"))
    chip.ariaPressed = String(chip.value === preset.value);
}

/** What else a plain number may be, if anything. */
function otherReading(id: bigint, isOrder: boolean): string {
  if (isOrder) return say("alsoOrder");
  const { unixMs } = new Stamp(id);
  return doubtAbout(unixMs) ? "" : say("alsoStamp", timeOf(unixMs));
}

function showNumber({ id, prefix }: Of<"number">, text: string): void {
  showFits(id);
  const layout = LAYOUTS.get(preset.value) as Layout;
  const isOrder = prefix === undefined && fitsTemplate(text);
  if (isOrder && !isLikely(layout, id)) {
    tell("doubtful", say("isOrder"));
    return;
  }
  byId("id-kind").textContent =
    prefix === undefined ? otherReading(id, isOrder) : say("isPublic", prefix, String(id));
  if (!holds(layout, id)) {
    tell("invalid", say("tooWide", preset.value, widthOf(layout), id.toString(2).length));
    return;
  }
  const parts = layout.decode(id);
  tellTime(parts.unixMs, layout.epochMs);
  showBits(layout, parts);
}

function showUuid({ uuid, isUlid, prefix }: Of<"uuid">): void {
  if (prefix !== undefined) byId("id-kind").textContent = say("isTypeId", prefix);
  const [time, version, rest] = [uuid.slice(0, 13), uuid[14], uuid.slice(15)];
  const isVersion7 = version === "7" && /[89ab]/.test(uuid[19]);
  if (!isVersion7 && !isUlid) {
    tell("doubtful", say("notVersion7"));
    showParts("id-parts", [["UUID", uuid]]);
    return;
  }
  // A ULID has no version, and its time stands where that of a UUIDv7 does.
  const unixMs = isVersion7 ? uuid7UnixMs(uuid) : Number.parseInt(time.replace("-", ""), 16);
  tellTime(unixMs);
  const middle = make("span", colour(isVersion7 ? 1 : 3), version);
  byId("id-echo").append(make("span", colour(0), time), "-", middle, make("span", colour(3), rest));
  showParts("id-parts", [
    [say("unixMs"), String(unixMs), colour(0)],
    [say("version"), isVersion7 ? "UUIDv7" : "ULID", colour(1)],
    [say("asUlid"), ulidText(uuid)],
  ]);
}

function showStamp({ stamp }: Of<"stamp">): void {
  byId("id-kind").textContent = say("isStamp");
  tellTime(stamp.unixMs);
  showParts("id-parts", [
    [say("unixMs"), String(stamp.unixMs), colour(0)],
    [say("counter"), String(stamp.counter), colour(1)],
    [say("node"), stamp.node ?? "–", colour(2)],
  ]);
}

function showFault({ form, error }: Of<"fault">, text: string): void {
  const { code, position, maxLength, expectedLength = 0, foundLength = 0 } = error;
  if (form === "stamp") {
    if (position !== undefined && code === "bad_character") markFault("id-echo", text, position);
    tell("invalid", say(code === "bad_date" ? "stampDate" : "stampShape"));
  } else if (fitsTemplate(text)) tell("doubtful", say("isOrder"));
  else if (resemblesOrder(text)) tell("doubtful", say("likeOrder"));
  else if (position !== undefined) {
    markFault("id-echo", text, position);
    tell("invalid", say(`${form}Character`, position + 1, quote([...text][position] ?? " ")));
  } else if (expectedLength) {
    const isTyping = foundLength < expectedLength && input.matches(":focus");
    const word = form === "uuid" ? "uuidLength" : "publicLength";
    tell(isTyping ? "typing" : "invalid", say(word, expectedLength, foundLength));
  } else if (maxLength) tell("invalid", say("idLong", maxLength));
  else if (code === "empty") tell("empty", "");
  else if (code === "bad_check_digit") tell("invalid", say("publicTypo"));
  else if (code === "spreadsheet_damage") tell("invalid", say("idRounded"));
  else tell("invalid", say(code === "invalid_argument" ? "over64" : "notAnId"));
}

export function showDecoded(): void {
  const text = input.value.trim();
  const reading = identify(text);
  clear("id-kind", "id-echo", "bits", "id-parts");
  showChips(
    "id-samples",
    SAMPLES.map(([word, sample]) => [say(word), sample]),
  );
  for (const id of ["preset-row", "fits-row"]) byId(id).hidden = reading.kind !== "number";
  if (reading.kind === "number") showNumber(reading, text);
  else if (reading.kind === "uuid") showUuid(reading);
  else if (reading.kind === "stamp") showStamp(reading);
  else if (reading.kind === "scrambled") tell("valid", say("isScrambled", reading.prefix));
  else showFault(reading, text);
}

for (const name of LAYOUTS.keys()) preset.add(new Option(name, name, name === "default"));
for (const control of [input, preset, byId("template")])
  control.addEventListener("input", showDecoded);
input.addEventListener("blur", () => {
  if (byId("id-verdict").dataset.state === "typing") showDecoded();
});
connectChips("id-samples", input);
connectChips("fits", preset);
