// A generator whose clock the slider sets back.
import { Snowflake, TickmintError } from "tickmint/wasm";
import { byId, showError, showParts, showVerdict } from "./page.js";
import { number, say } from "./words.js";

const STEP_MS = 100;
/** How many calls the chart shows. */
const SHOWN = 120;

interface Sample {
  clockMs: number;
  /** The time in the ID, unless the call was refused. */
  idMs?: number;
}

const [slider, policy] = [byId("back"), byId<HTMLSelectElement>("policy")];
const [pause, chart] = [byId<HTMLButtonElement>("pause"), byId<HTMLCanvasElement>("chart")];

/** The page's time moves only with its calls, so pausing it or hiding the tab skips nothing. */
let nowMs = Date.now();
const clock = (): number => nowMs - slider.valueAsNumber;

function start() {
  const spareMs = policy.value === "spare" ? 60_000 : 0;
  const ids = new Snowflake({ store: "memory:", clock, spareMs });
  const latest = 0n as bigint | TickmintError;
  return {
    ids,
    seen: new Set<bigint>(),
    samples: [] as Sample[],
    issued: 0,
    refused: 0,
    latest,
    id: 0n,
  };
}

let run = start();

function draw(): void {
  nowMs += STEP_MS;
  const sample: Sample = { clockMs: clock() };
  try {
    run.latest = run.id = run.ids.nextId();
    run.seen.add(run.id);
    run.issued++;
    sample.idMs = run.ids.layout.decode(run.id).unixMs;
  } catch (error) {
    if (!(error instanceof TickmintError)) throw error;
    run.latest = error;
    run.refused++;
  }
  run.samples = [...run.samples.slice(1 - SHOWN), sample];
  showRollback();
}

function paint(): void {
  const { clientWidth: width, clientHeight: height } = chart;
  [chart.width, chart.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = chart.getContext("2d") as CanvasRenderingContext2D;
  pen.scale(devicePixelRatio, devicePixelRatio);
  const keys = [...byId("chart-key").children];
  const [ids, plain, refused] = keys.map((key) => getComputedStyle(key, "::before").color);
  const times = run.samples.flatMap(({ clockMs, idMs = clockMs }) => [clockMs, idMs]);
  const low = Math.min(...times);
  const span = Math.max(Math.max(...times) - low, 4000);
  const y = (ms: number) => height - 8 - ((ms - low) / span) * (height - 16);
  const step = width / SHOWN;
  run.samples.forEach(({ clockMs, idMs }, index) => {
    pen.fillStyle = plain;
    pen.fillRect(index * step, y(clockMs) - 1, step, 2);
    pen.fillStyle = idMs === undefined ? refused : ids;
    pen.fillRect(index * step, idMs === undefined ? height - 5 : y(idMs) - 2.5, step * 0.75, 5);
  });
}

export function showRollback(): void {
  const back = say("seconds", (slider.valueAsNumber / 1000).toFixed(2));
  byId("back-value").textContent = slider.ariaValueText = back;
  pause.textContent = say(pause.dataset.say as "pause" | "resume");
  const { status, workers } = run.ids.health();
  const worker = run.id ? run.ids.layout.decode(run.id).worker : workers[0];
  if (!(run.latest instanceof TickmintError)) {
    const isHolding = status !== "ok";
    showVerdict(
      "clock-verdict",
      isHolding ? "warn" : "good",
      isHolding ? say("holding") : say("issuing", worker),
    );
  } else if (run.latest.code === "clock_moved_back") {
    showVerdict("clock-verdict", "bad", say("refusing"));
  } else {
    showError("clock-verdict", run.latest);
  }
  showParts("clock-facts", [
    [say("latest"), String(run.id)],
    [say("issued"), number(run.issued)],
    [say("refusals"), number(run.refused)],
    [say("repeats"), number(run.issued - run.seen.size)],
  ]);
  paint();
}

policy.addEventListener("input", () => {
  run.ids.close();
  slider.value = "0";
  run = start();
  draw();
});
slider.addEventListener("input", draw);
pause.addEventListener("click", () => {
  pause.dataset.say = pause.dataset.say === "pause" ? "resume" : "pause";
  showRollback();
});
draw();
setInterval(() => pause.dataset.say === "pause" && draw(), STEP_MS);
