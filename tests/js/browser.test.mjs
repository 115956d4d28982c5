// The shared suites and the example page in headless Chromium, served on loopback.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { extname } from "node:path";
import { after, test } from "node:test";
import { behaviour } from "./behaviour.mjs";
import { checks, conformance } from "./conformance.mjs";

const root = new URL("../../", import.meta.url);
const { chromium } = createRequire(new URL("bindings-node/", root))("playwright-core");

const server = createServer(async ({ url }, response) => {
  const body = await readFile(new URL(`.${url}`, root)).catch(() => "");
  response
    .setHeader("content-type", extname(url) === ".html" ? "text/html" : "text/javascript")
    .end(body);
}).listen(0, "127.0.0.1");
await once(server, "listening");
const browser = await chromium.launch({
  executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
  args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
});
const page = await browser.newPage();
await page.goto(`http://127.0.0.1:${server.address().port}/examples/browser/index.html`);
after(() => browser.close().finally(() => server.close()));

async function inPage([entry, file, suite, name]) {
  const load = (name) => import(`/node_modules/tickmint/dist/esm/${name}.js`);
  const read = async (name) => (await fetch(`/conformance/${name}.json`)).json();
  await (await import(`/tests/js/${file}.mjs`))[suite][name](
    { ...(await load(entry)), ...(await load("testing")) },
    read,
  );
}

for (const [tests, ...place] of [
  [conformance, "wasm", "conformance", "conformance"],
  [behaviour, "wasm", "behaviour", "behaviour"],
  [checks, "validate", "conformance", "checks"],
]) {
  for (const name in tests)
    test(`${place[0]}: ${name}`, () => page.evaluate(inPage, [...place, name]));
}

test("the example form checks a number as it is typed", async () => {
  await page.fill("input", "2310 1514 0100 0012 342");
  assert.match(await page.textContent("output"), /2310151401000012342.*1234/);
  await page.fill("input", "2310151401000012324");
  assert.match(await page.textContent("output"), /check digit does not match/);
});
