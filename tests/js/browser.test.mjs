// The shared suites, and the store on IndexedDB, in headless Chromium.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { after, test } from "node:test";
import { behaviour } from "./behaviour.mjs";
import { launch, serve } from "./chromium.mjs";
import { checks, conformance } from "./conformance.mjs";
import { rising } from "./expect.mjs";

const origin = await serve("..");
const browser = await launch();
after(() => browser.close());

async function openTab(context) {
  const page = await context.newPage();
  await page.goto(`${origin}/empty.html`);
  await page.evaluate(() => {
    window.load = (name) =>
      import(`/tests/node_modules/tickmint/bindings-node/dist/esm/${name}.js`);
  });
  return page;
}

async function inPage([entry, file, suite, name]) {
  const read = async (name) => (await fetch(`/conformance/${name}.json`)).json();
  await (await import(`/tests/js/${file}.mjs`))[suite][name](
    { ...(await load(entry)), ...(await load("testing")) },
    read,
  );
}

const page = await openTab(browser);
for (const [tests, ...place] of [
  [conformance, "wasm", "conformance", "conformance"],
  [behaviour, "wasm", "behaviour", "behaviour"],
  [checks, "validate", "conformance", "checks"],
]) {
  for (const name in tests)
    test(`${place[0]}: ${name}`, () => page.evaluate(inPage, [...place, name]));
}

test("IndexedDB keeps the store contract", () =>
  page.evaluate(async () => {
    await (await load("testing")).checkStore(new (await load("wasm")).IndexedDbStore("contract"));
  }));

test("two tabs draw from IndexedDB with no repeats, also after a reload", async () => {
  const draw = async () => {
    const { IndexedDbStore, OrderNumbers, Segments, Snowflake } = await load("wasm");
    const store = new IndexedDbStore();
    // With one frozen clock, only the store keeps the tabs apart.
    const clock = () => 1_697_378_400_000;
    const ids = new Snowflake({ store, clock, oneMachine: true });
    const small = new Segments({ store, step: 10, reserveAheadMs: 0 });
    const orders = new OrderNumbers({ store, clock });
    const values = [];
    for (let n = 0; n < 1000; n++) {
      values.push(await ids.nextStringAsync(), await small.nextStringAsync());
      values.push(await orders.nextNumberAsync({ business: 1, region: 0 }));
    }
    return values;
  };
  const context = await browser.newContext();
  const values = [];
  for (let round = 0; round < 2; round++) {
    const tabs = await Promise.all([openTab(context), openTab(context)]);
    values.push(...(await Promise.all(tabs.map((tab) => tab.evaluate(draw)))).flat());
    await Promise.all(tabs.map((tab) => tab.close()));
  }
  assert.deepEqual([values.length, new Set(values).size], [12_000, 12_000]);
});

test("two tabs draw two million UUIDs with no repeat, each in order", async () => {
  const draw = async () => {
    const { uuid7, uuid7Array } = await load("wasm");
    // With one frozen clock, only their random bits keep the tabs apart.
    Date.now = () => 1_697_378_400_000;
    const uuids = Array.from({ length: 500_000 }, () => uuid7()).concat(uuid7Array(500_000));
    await fetch(window.sink, { method: "POST", mode: "no-cors", body: uuids.join() });
  };
  const drawn = [];
  const sink = createServer(async (request, response) => {
    drawn.push((await text(request)).split(","));
    response.writeHead(204, { connection: "close" }).end();
  });
  await once(sink.listen(0, "127.0.0.1").unref(), "listening");
  const context = await browser.newContext();
  await context.addInitScript(`window.sink = "http://127.0.0.1:${sink.address().port}"`);
  const tabs = await Promise.all([openTab(context), openTab(context)]);
  await Promise.all(tabs.map((tab) => tab.evaluate(draw)));
  await context.close();
  assert.deepEqual(
    drawn.map(({ length }) => length),
    [1_000_000, 1_000_000],
  );
  for (const uuids of drawn) rising(uuids);
  rising(drawn.flat().sort());
});

test("a database that is deleted, foreign or newer gives an error and no value", async () => {
  const codes = await page.evaluate(async () => {
    const { IndexedDbStore, Segments } = await load("wasm");
    const done = (request) =>
      new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
    const make = (name) =>
      new Segments({ store: new IndexedDbStore(name), step: 1, timeoutMs: 1000 });
    const deleted = make("deleted");
    await deleted.nextIdsAsync(5);
    await done(indexedDB.deleteDatabase("deleted"));
    for (const [name, version] of [
      ["foreign", 1],
      ["newer", 2],
    ])
      (await done(indexedDB.open(name, version))).close();
    const all = [deleted, make("foreign"), make("newer")];
    const draw = (ids) => ids.nextIdsAsync(100).then(String, (error) => error.code);
    const codes = await Promise.all(all.map(draw));
    const names = (await indexedDB.databases()).map(({ name }) => name);
    return names.includes("deleted") ? "it was made anew" : codes;
  });
  assert.deepEqual(codes, ["store_regressed", "callback_failed", "callback_failed"]);
});

test("a Snowflake on IndexedDB needs a worker of its own, or to be the only device", async () => {
  const found = await page.evaluate(async () => {
    const { IndexedDbStore, Snowflake } = await load("wasm");
    const attempt = async (options) => {
      const ids = new Snowflake({ store: new IndexedDbStore("devices"), ...options });
      return typeof (await ids.nextIdAsync());
    };
    const all = [{}, { oneMachine: true }, { worker: 7 }, { worker: { start: 16, end: 24 } }];
    const failed = ({ code, message }) => `${code} ${/oneMachine/.test(message)}`;
    return Promise.all(all.map((options) => attempt(options).catch(failed)));
  });
  assert.deepEqual(found, ["store_unsafe true", "bigint", "bigint", "bigint"]);
});
