// Monotonic time and waiting, also where the runtime freezes its clocks during a request.

/** This many readings take at least 15 ms, so a clock that none of them moves is coarse or frozen. */
const STILL_READINGS = 300_000;
const STILL_MS = 25;

/** Time spent waiting that the runtime's clock did not show. */
let unseenMs = 0;

export function monoMs(): number {
  return performance.now() + unseenMs;
}

/** Blocks the thread for about `ms`. */
export function block(ms: number): void {
  const start = performance.now();
  try {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
    if (performance.now() === start) unseenMs += ms;
  } catch {
    // A page's main thread and edge runtimes may not sleep.
    for (let readings = 0, now = start; now < start + ms; now = performance.now()) {
      if (now === start && ++readings > STILL_READINGS) {
        unseenMs += STILL_MS;
        return;
      }
    }
  }
}

/** Settles after `ms`, or sooner if the function that it adds to `sleepers` is called. */
export async function doze(ms: number, sleepers: Set<() => void>): Promise<void> {
  const [start, before] = [performance.now(), unseenMs];
  let wake = () => {};
  let timer: ReturnType<typeof setTimeout> | undefined;
  const slept = await new Promise<boolean>((resolve) => {
    wake = () => resolve(false);
    timer = setTimeout(resolve, ms, true);
    sleepers.add(wake);
  });
  // In workerd a timer belongs to one request, and `wake` may be called in another.
  clearTimeout(timer);
  sleepers.delete(wake);
  if (slept && performance.now() === start) unseenMs = Math.max(unseenMs, before + ms);
}
