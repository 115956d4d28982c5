// What is particular to Node and to the package: processes, threads, files, bundlers and sizes.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { Worker } from "node:worker_threads";
import { Segments, Snowflake } from "tickmint";
import { MemoryStore } from "tickmint/testing";
import * as wasm from "tickmint/wasm";

const require = createRequire(import.meta.url);
const { buildSync } = require("esbuild");
const folder = mkdtempSync(join(tmpdir(), "tickmint-"));
process.env.TICKMINT_STATE_DIR = folder;
after(() => rmSync(folder, { recursive: true }));

const prelude = `const t = require(${JSON.stringify(require.resolve("tickmint"))});`;
const node = async (...args) =>
  (await promisify(execFile)(process.execPath, args, { timeout: 60_000, maxBuffer: 1e8 })).stdout;
const distinct = (values, count) =>
  assert.deepEqual([values.length, new Set(values).size], [count, count]);

test("a cluster with one worker number never repeats", async () => {
  const file = join(folder, "cluster.cjs");
  writeFileSync(
    file,
    `${prelude} const cluster = require("node:cluster"), ids = new t.Snowflake({ worker: 7 });
    if (cluster.isPrimary) for (let n = 0; n < 4; n++) cluster.fork().once("message", function (text) { console.log(text); this.disconnect(); });
    else process.send(Array.from({ length: 100000 }, () => ids.nextString()).join(" "));`,
  );
  distinct((await node(file)).trim().split(/\s+/), 400_000);
});

test("worker threads never repeat, in any mode", async () => {
  for (const options of [
    { worker: 3 },
    { worker: 4, exclusive: true },
    { store: join(folder, "threads.db") },
  ]) {
    const code = `${prelude} const ids = new t.Snowflake(${JSON.stringify(options)});
      require("node:worker_threads").parentPort.postMessage(Array.from({ length: 50000 }, () => ids.nextId()));`;
    const results = await Promise.all(
      [1, 2, 3, 4].map(() => once(new Worker(code, { eval: true }), "message")),
    );
    distinct(results.flat(2), 200_000);
  }
});

test("a generator never keeps a process alive", async () => {
  const code = `${prelude} const marks = new (require("tickmint/testing").MemoryStore)();
    let calls = 0;
    const store = { reserve: async (...args) => (args[0].startsWith("segment/") && ++calls > 1 ? new Promise(() => {}) : marks.reserve(...args)) };
    globalThis.kept = [new t.Segments({ store, timeoutMs: 86400000 }), new t.Segments({ store: ${JSON.stringify(join(folder, "exit.db"))} })];
    (async () => { for (const ids of kept) for (let n = 0; n < 900; n++) await ids.nextIdAsync(); console.log(calls); })();`;
  assert.equal(await node("-e", code), "2\n");
});

test("an async call that waits keeps the process alive, also with its timers mocked", async () => {
  for (const entry of ["tickmint", "tickmint/wasm"]) {
    const code = `const { Segments } = require("${entry}");
      require("node:test").mock.timers.enable({ apis: ["setTimeout"] });
      const ids = new Segments({ store: { reserve: () => new Promise(() => {}) }, timeoutMs: 200 });
      ids.nextIdAsync().catch((error) => console.log(error.code));`;
    assert.equal(await node("-e", code), "store_unavailable\n");
  }
});

test("a worker thread may be ended while its calls wait", async () => {
  const code = `${prelude} const ids = new t.Segments({ store: { reserve: () => new Promise(() => {}) }, timeoutMs: 86400000 });
    for (let n = 0; n < 100; n++) ids.nextIdAsync();
    require("node:worker_threads").parentPort.postMessage("waiting");`;
  for (let n = 0; n < 5; n++) {
    const worker = new Worker(code, { eval: true });
    await once(worker, "message");
    await worker.terminate();
  }
  // The pauses of the last one end in this time.
  await sleep(200);
});

test("a generator whose store has thrown can be collected", async () => {
  for (const entry of ["tickmint", "tickmint/wasm"]) {
    const code = `const { Segments } = require("${entry}");
      const made = (() => {
        const reserve = () => { throw Object.assign(new Error("boom"), { ids }); };
        const ids = new Segments({ store: { reserve }, timeoutMs: 10 });
        ids.nextIdAsync().catch(() => {});
        return new WeakRef(ids);
      })();
      const timer = setInterval(() => { gc(); if (!made.deref()) clearInterval(timer); }, 20);`;
    await node("--expose-gc", "-e", code);
  }
});

test("a path in an error is left as the user wrote it", () => {
  const store = join(folder, "hold_ms", "ids.db");
  mkdirSync(dirname(store));
  writeFileSync(store, "someone's notes ".repeat(100));
  assert.throws(
    () => new Segments({ store }).nextId(),
    (error) => error.message.includes(store),
  );
});

test("wasm that runs out of memory gives errors with a code", async () => {
  const code = `const { Segments, TickmintError, luhn } = require("tickmint/wasm");
    const ids = new Segments({ store: "memory:" });
    for (const call of [() => ids.nextIds(10000000), () => luhn.isValid("0".repeat(50000000))])
      try { call(); } catch (error) { console.log(error instanceof TickmintError, error.code, error.cause?.name); }
    console.log(luhn.isValid("59"), ids.nextId() > 0n);`;
  assert.equal(
    await node("--wasm-max-mem-pages=256", "-e", code),
    "true out_of_memory undefined\ntrue internal RuntimeError\ntrue true\n",
  );
});

test("a file store is not touched before the first call, and a foreign file is left alone", async () => {
  const store = join(folder, "foreign.db");
  const ids = new Segments({ store });
  assert.equal(existsSync(store), false);
  writeFileSync(store, "someone's notes ".repeat(100));
  assert.throws(() => ids.nextId(), { code: "store_unsafe", retryable: false });
  await assert.rejects(ids.nextIdAsync(), { code: "store_unsafe" });
  assert.equal(readFileSync(store, "utf8"), "someone's notes ".repeat(100));
});

test("wasm refuses what needs a file, and its copies share exclusive cursors", () => {
  assert.throws(() => new wasm.Snowflake({ worker: 1 }), {
    code: "invalid_config",
    message: /exclusive/,
  });
  assert.throws(() => new wasm.Segments({ store: "ids.db" }), { code: "invalid_config" });
  const options = { worker: 2, exclusive: true, clock: () => 1_697_378_400_000 };
  distinct(
    [wasm, require("tickmint/wasm")].map((copy) => new copy.Snowflake(options).nextId()),
    2,
  );
  assert.equal(
    new Snowflake({ store: "memory:", layout: wasm.Layout.preset("twitter") }).layout.epochMs,
    1288834974657,
  );
});

test("with frozen clocks and no sleeping, wasm issues a tick of IDs and then stalls", async () => {
  const code = `let time = 0; Date.now = () => time; globalThis.performance = { now: () => 0 }; delete globalThis.SharedArrayBuffer;
    const ids = new (require("tickmint/wasm").Snowflake)({ worker: 1, exclusive: true });
    time = 1697378400000;
    let count = 0;
    try { for (;;) { ids.nextId(); count++; } } catch (error) { console.log(count > 3000, error.code); }
    ids.nextIdAsync().catch((error) => console.log(error.code));`;
  assert.equal(await node("-e", code), "true clock_stalled\nclock_stalled\n");
});

test("a bundle away from the package runs on wasm, and names the setting that restores the addon", async () => {
  const contents = `import { Snowflake } from "tickmint";
    console.log(typeof new Snowflake({ store: "memory:" }).nextId());
    try { new Snowflake({ store: "ids.db" }); } catch (error) { console.log(error.code, error.message); }`;
  for (const format of ["esm", "cjs"]) {
    const outfile = join(folder, `bundle.${format[0] === "e" ? "m" : "c"}js`);
    buildSync({
      stdin: { contents, resolveDir: "." },
      bundle: true,
      platform: "node",
      format,
      outfile,
      logLevel: "error",
    });
    assert.match(await node(outfile), /^bigint\ninvalid_config .*--external:tickmint/);
  }
});

test("wasm drops its stock when the clock leaps, as in a snapshot that is resumed", (context) => {
  const ids = new wasm.Segments({ store: new MemoryStore() });
  assert.deepEqual([ids.nextId(), ids.nextId(), ids.nextId()], [1n, 2n, 3n]);
  const later = Date.now() + 2000;
  context.mock.method(Date, "now", () => later);
  assert.equal(ids.nextId(), 1001n);
});
