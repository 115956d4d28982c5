// Shows what a Snowflake ID, a UUID or a public ID holds.
import { Layout, ulidText, uuid7UnixMs } from "tickmint/wasm";
import { quote } from "../form-check/messages.js";
import { showBits, widthOf } from "./bits.js";
import { dayOf, doubtAbout, timeOf } from "./dates.js";
import { identify, type Reading } from "./identify.js";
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
  ["samplePublic", "ord_0004w86bb0g40076"],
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

/** Lists the layouts under which the ID has a likely date. */
function showFits(id: bigint): void {
  const fits = [...LAYOUTS]
    .filter(([, layout]) => holds(layout, id))
    .map(([name, layout]) => ({ name, layout, unixMs: layout.decode(id).unixMs }))
    .filter(({ layout, unixMs }) => !doubtAbout(unixMs, layout.epochMs));
  byId("fits-label").textContent = say(fits.length ? "fits" : "noFits");
  showChips(
    "fits",
    fits.map(({ name, unixMs }) => [`${name}\n${dayOf(unixMs)}`, name]),
  );
  for (const chip of byId("fits").querySelectorAll("button"))
    chip.ariaPressed = String(chip.value === preset.value);
}

function showNumber({ id, prefix }: Of<"number">): void {
  if (prefix !== undefined) byId("id-kind").textContent = say("isPublic", prefix, String(id));
  showFits(id);
  const layout = LAYOUTS.get(preset.value) as Layout;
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

function showFault({ form, error }: Of<"fault">, text: string): void {
  const { code, position, maxLength, expectedLength = 0, foundLength = 0 } = error;
  if (position !== undefined) {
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
  if (reading.kind === "number") showNumber(reading);
  else if (reading.kind === "uuid") showUuid(reading);
  else if (reading.kind === "scrambled") tell("valid", say("isScrambled", reading.prefix));
  else showFault(reading, text);
}

for (const name of LAYOUTS.keys()) preset.add(new Option(name, name, name === "discord"));
for (const control of [input, preset]) control.addEventListener("input", showDecoded);
input.addEventListener("blur", () => {
  if (byId("id-verdict").dataset.state === "typing") showDecoded();
});
connectChips("id-samples", input);
connectChips("fits", preset);
