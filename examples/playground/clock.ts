// The controls and results of a generator whose clock the slider sets back.
import { paint } from "./chart.js";
import { ClockRun, type Stretch } from "./clock-run.js";
import { byId, make, type State, setText, showParts, showVerdict } from "./page.js";
import { number, say } from "./words/index.js";

const STEP_MS = 100;
/** Further than the slider goes. */
const SPARE_MS = 60_000;
const STATES: Record<Stretch["kind"], State> = {
  issuing: "valid",
  holding: "doubtful",
  refusing: "invalid",
  failing: "invalid",
};

const [slider, policy] = [byId("back"), byId<HTMLSelectElement>("policy")];
const [pause, latest] = [byId<HTMLButtonElement>("pause"), byId("latest")];

let run = new ClockRun(0);
let isPaused = false;
/** Time stands still during a drag. Otherwise the clock would catch up with a slow hand. */
let isDragging = false;

const seconds = (ms: number): string => say("seconds", (ms / 1000).toFixed(2));

function showLog(): void {
  const list = byId("clock-log");
  if (list.children.length !== run.log.length)
    list.replaceChildren(...run.log.map(() => make("li", "", make("time", ""), make("span", ""))));
  run.log.forEach(({ kind, startMs, calls, behindMs, detail }, index) => {
    const line = list.children[index] as HTMLElement;
    line.dataset.state = STATES[kind];
    setText(line.children[0], seconds(startMs));
    setText(line.children[1], say(`${kind}Log`, number(calls), detail, seconds(behindMs)));
  });
}

export function showClock(): void {
  slider.ariaValueText = seconds(run.backMs);
  setText(byId("back-value"), seconds(run.backMs));
  setText(pause, say(isPaused ? "resume" : "pause"));
  const [{ kind, detail }] = run.log;
  if (isPaused) showVerdict("clock-verdict", "empty", say("paused"));
  else showVerdict("clock-verdict", STATES[kind], say(kind, detail));
  // The ID stays as it is while the visitor is selecting or copying it.
  if (!latest.matches(":focus")) latest.value = String(run.latest);
  showParts("clock-facts", [
    [say("behind"), seconds(run.behindMs)],
    [say("issued"), number(run.issued)],
    [say("refusals"), number(run.refused)],
    [say("repeats"), number(run.repeats)],
  ]);
  showLog();
  paint(run.samples);
}

function step(stepMs: number): void {
  run.backMs = slider.valueAsNumber;
  if (!isPaused) run.call(stepMs);
  showClock();
}

/** Starts a new generator at the true time, and then sets its clock back as the slider says. */
export function restartClock(): void {
  run.close();
  run = new ClockRun(policy.value === "spare" ? SPARE_MS : 0);
  step(0);
}

policy.addEventListener("input", restartClock);
slider.addEventListener("input", () => step(0));
slider.addEventListener("pointerdown", ({ button }) => {
  isDragging = button === 0;
});
for (const name of ["pointerup", "pointercancel"])
  addEventListener(name, () => {
    isDragging = false;
  });
latest.addEventListener("focus", () => latest.select());
pause.addEventListener("click", () => {
  isPaused = !isPaused;
  step(0);
});
setInterval(() => isPaused || step(isDragging ? 0 : STEP_MS), STEP_MS);
