// Lets the visitor fail a store over, and shows the IDs from before and after.
import { type Batch, Fleet, type Row } from "./fleet.js";
import { byId, make, showParts, showVerdict } from "./page.js";
import { number, say } from "./words/index.js";

const fleet = new Fleet();

/** Writes IDs that follow one another as a range. */
function cell({ ids, repeats }: Batch): HTMLElement {
  const starts = ids.filter((id, at) => ids[at - 1] !== id - 1n);
  const ends = ids.filter((id, at) => ids[at + 1] !== id + 1n);
  const ranges = starts.map((id, at) => (id === ends[at] ? `${id}` : `${id}–${ends[at]}`));
  if (!repeats) return make("td", "", ranges.join(", "));
  return make("td", "repeated", ranges.join(", "), " ", make("small", "", say("repeated")));
}

function line(row: Row): HTMLElement {
  if (row !== "failover")
    return make("tr", "", make("td", "", row.server), cell(row.tickmint), cell(row.plain));
  return make("tr", "event", Object.assign(make("td", "", say("failedOver")), { colSpan: 3 }));
}

export function showFailover(): void {
  const { tickmint, plain, failovers, rows } = fleet;
  const [ours, theirs] = [number(tickmint.repeats), number(plain.repeats)];
  const state = tickmint.repeats ? "invalid" : "valid";
  if (failovers) showVerdict("failover-verdict", state, say("afterFailover", ours, theirs));
  else showVerdict("failover-verdict", "empty", say("beforeFailover"));
  byId("failover-rows").replaceChildren(...rows.map(line));
  showParts("failover-facts", [
    [say("failovers"), number(failovers)],
    [say("issuedEach"), number(tickmint.issued)],
    [say("tickmintRepeats"), ours, "c0"],
    [say("plainRepeats"), theirs, "refused"],
  ]);
}

byId("fail-over").addEventListener("click", () => {
  fleet.failOver();
  showFailover();
});
