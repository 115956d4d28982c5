// Times the npm package in Node, and then in Chromium.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import hyperid from "hyperid";
import { Snowflake as NodejsSnowflake } from "nodejs-snowflake";
import { launch, serve } from "../../tests/js/chromium.mjs";
import { generators, others, values } from "./jobs.mjs";

const folder = mkdtempSync(join(tmpdir(), "tickmint-"));
process.env.TICKMINT_STATE_DIR = folder;
await generators(
  join(folder, "ids.db"),
  { "worker alone": { worker: 1 } },
  new NodejsSnowflake({ instance_id: 1 }),
);
await values();
await others(hyperid());

const entryPoints = [fileURLToPath(new URL("jobs.mjs", import.meta.url))];
buildSync({ entryPoints, outdir: folder, bundle: true, format: "esm" });
// Only an isolated page has a fine stopwatch.
const origin = await serve(folder, {
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-embedder-policy": "require-corp",
});
const browser = await launch();
const page = await browser.newPage();
page.on("console", (line) => console.log(line.text()));
await page.goto(`${origin}/empty.html`);
await page.evaluate(
  `import("/jobs.js").then((jobs) => jobs.generators("memory:", {}).then(jobs.values).then(jobs.others))`,
);
await browser.close();
rmSync(folder, { recursive: true });
