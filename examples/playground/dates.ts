// The times in IDs: how they are written, and whether to believe them.
import { say } from "./words/index.js";

export const DAY_MS = 86_400_000;
export const YEAR_MS = 365.25 * DAY_MS;
/** No ID of these kinds is older. `tickmint inspect` goes by the same year. */
const EARLIEST_MS = Date.UTC(2010, 0);

export function dayOf(unixMs: number): string {
  return new Date(unixMs).toISOString().split("T")[0].replace(/^\+0*/, "");
}

export function timeOf(unixMs: number): string {
  return `${dayOf(unixMs)} ${new Date(unixMs).toISOString().slice(-13, -1)} UTC`;
}

/** Why an ID is unlikely to have been issued at this time, if it is. */
export function doubtAbout(unixMs: number, epochMs = 0): string | undefined {
  if (unixMs > Date.now() + DAY_MS) return say("inFuture", timeOf(unixMs));
  // Any small number, such as a counter's, falls on the first day of every layout.
  if (epochMs && unixMs < epochMs + DAY_MS) return say("atEpoch", timeOf(unixMs));
  return unixMs < EARLIEST_MS ? say("tooOld", timeOf(unixMs)) : undefined;
}
