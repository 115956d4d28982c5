// Plots a generator's clock against the times in its IDs.
import { type Sample, SHOWN } from "./clock-run.js";
import { byId } from "./page.js";

const chart = byId<HTMLCanvasElement>("chart");

export function paint(samples: Sample[]): void {
  const { clientWidth: width, clientHeight: height } = chart;
  [chart.width, chart.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = chart.getContext("2d") as CanvasRenderingContext2D;
  pen.scale(devicePixelRatio, devicePixelRatio);
  const keys = [...byId("chart-key").children];
  const [ids, plain, refused] = keys.map((key) => getComputedStyle(key, "::before").color);
  const times = samples.flatMap(({ clockMs, idMs = clockMs }) => [clockMs, idMs]);
  const low = Math.min(...times);
  const span = Math.max(Math.max(...times) - low, 4000);
  const y = (ms: number): number => height - 8 - ((ms - low) / span) * (height - 16);
  const step = width / SHOWN;
  samples.forEach(({ clockMs, idMs }, index) => {
    pen.fillStyle = plain;
    pen.fillRect(index * step, y(clockMs) - 1, step, 2);
    pen.fillStyle = idMs === undefined ? refused : ids;
    pen.fillRect(index * step, idMs === undefined ? height - 5 : y(idMs) - 2.5, step * 0.75, 5);
  });
}
