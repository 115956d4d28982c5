// What is particular to Node and to the package: processes, threads, files, bundlers and sizes.
import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { Worker } from "node:worker_threads";
import { Hlc, Segments, Snowflake, Stamp } from "tickmint";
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

test("a generator that is due to refill later keeps no process alive, and can be collected", async () => {
  for (const entry of ["tickmint", "tickmint/wasm"]) {
    const code = `const { Snowflake } = require("${entry}"), store = new (require("tickmint/testing").MemoryStore)();
      const used = async () => {
        const ids = new Snowflake({ store });
        ids.nextId();
        await new Promise((resolve) => setTimeout(resolve, 1100));
        ids.nextId();
        return ids;
      };
      Promise.all([used().then((ids) => new WeakRef(ids.driver.host)), used()]).then(([made, kept]) => {
        globalThis.kept = kept;
        const timer = setInterval(() => { gc(); if (!made.deref()) clearInterval(timer); }, 20);
      });`;
    await node("--expose-gc", "-e", code);
  }
});

test("the UUIDs of worker threads never repeat, and rise across the threads", async () => {
  // Each thread posts its latest UUID's time and counter, and then must draw one above the others'.
  const code = `${prelude} const { parentPort, workerData: latest } = require("node:worker_threads");
    const halves = new BigUint64Array(1_000_000);
    let [previous, faults] = ["", 0];
    for (let n = 0; n < halves.length / 2; n++) {
      const seen = Atomics.load(latest, 0), uuid = t.uuid7(), hex = uuid.replaceAll("-", "");
      halves[2 * n] = BigInt("0x" + hex.slice(0, 16));
      halves[2 * n + 1] = BigInt("0x" + hex.slice(16));
      if (uuid <= previous || halves[2 * n] < seen) faults++;
      Atomics.store(latest, 0, halves[2 * n]);
      previous = uuid;
    }
    parentPort.postMessage([faults, halves]);`;
  const workerData = new BigUint64Array(new SharedArrayBuffer(8));
  const results = await Promise.all(
    [1, 2, 3, 4].map(
      async () => (await once(new Worker(code, { eval: true, workerData }), "message"))[0],
    ),
  );
  assert.deepEqual(
    results.map(([faults]) => faults),
    [0, 0, 0, 0],
  );
  // In one process the first 74 bits alone differ, whatever the random ones are.
  const counts = new BigUint64Array(2_000_000);
  for (const [thread, [, halves]] of results.entries()) {
    for (let n = 0; n < 500_000; n++)
      counts[thread * 500_000 + n] = (halves[2 * n] << 10n) | (halves[2 * n + 1] >> 54n);
  }
  assert.ok(counts.sort().every((count, at) => count !== counts[at + 1]));
});

test("wasm's UUIDs rise through a clock that steps back or stands, and across its copies", async () => {
  const code = `import { createRequire } from "node:module"; import * as first from "tickmint/wasm";
    const second = createRequire(process.cwd() + "/")("tickmint/wasm"), all = [];
    for (const time of [1697378400000, 1697378300000, 1697378400001]) {
      Date.now = () => time;
      for (let n = 0; n < 1000; n++) all.push(first.uuid7(), second.uuid7());
    }
    console.log(all.every((uuid, at) => at === 0 || all[at - 1] < uuid), first.uuid7UnixMs(all.at(-1)));`;
  assert.equal(await node("--input-type=module", "-e", code), "true 1697378400001\n");
});

test("Actual's crdt package reads our stamps and sorts them as we do, and we read its", () => {
  const { Timestamp, getClock } = require("@actual-app/crdt");
  Timestamp.init({ node: "0123456789ABCDEF" });
  // A clock that stands makes the counters rise.
  const now = Date.now() + 30_000;
  const [clock, texts] = [new Hlc({ node: "FEDCBA9876543210", clock: () => now }), []];
  for (let n = 0; n < 3000; n++) {
    const ours = clock.nowText();
    const parsed = Timestamp.parse(ours);
    const { unixMs, counter, node } = new Stamp(ours);
    assert.deepEqual(
      [parsed.millis(), parsed.counter(), parsed.node(), parsed.toString()],
      [unixMs, counter, node, ours],
    );
    Timestamp.recv(parsed);
    const theirs = Timestamp.send().toString();
    assert.equal(String(new Stamp(theirs)), theirs);
    assert.equal(new Stamp(theirs).counter, getClock().timestamp.counter());
    clock.update(theirs);
    texts.push(ours, theirs);
  }
  assert.deepEqual(texts.toSorted(), texts);
  assert.ok(
    texts.some((text) => /Z-\d*[A-F]/.test(text)),
    "a counter has a letter",
  );
});

test("a public ID's type keeps it apart from other strings and prefixes", () => {
  const file = "node_modules/.cache/branded.mts";
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(
    file,
    `import { PublicId, type PublicIdText } from "tickmint";
    const link = (id: PublicIdText<"ord">): string => \`/orders/\${id}\`;
    const typed = new PublicId("ord").check("ord_0");
    link(typed.ok ? typed.text : new PublicId("ord").encode(1n));
    // @ts-expect-error
    link(new PublicId("cus").encode(1n));
    // @ts-expect-error
    link("ord_0000000000000009");`,
  );
  execFileSync("../node_modules/.bin/tsc", ["--strict", "--noEmit", "--module", "nodenext", file], {
    stdio: "inherit",
  });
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
