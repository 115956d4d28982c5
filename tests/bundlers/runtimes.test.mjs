// Deno, Bun and workerd each run a fresh project.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { freePort, program, project, RESULT, ROOT } from "./project.mjs";

const FILES = {
  "addon.js": `${program('"ids.db"')} console.log(result());`,
  "memory.js": `${program()} console.log(result());`,
};

// The first run in a folder also says that it has made the file.
const CREATED = new RegExp(`^${RESULT}\\n.*a new, empty store was created at .*ids\\.db`);

test("Bun runs the addon, and a bundle of its own", async (t) => {
  const { run } = await project(t, FILES);
  assert.match(await run("bun", "addon.js"), CREATED);
  await run("bun", "build", "addon.js", "--target=bun", "--outdir=out");
  assert.equal(await run("bun", "out/addon.js"), RESULT);
});

test("Deno runs the addon if it may, and wasm with no permissions", async (t) => {
  const { run } = await project(t, FILES);
  assert.match(await run("deno", "run", "--allow-ffi", "--allow-read", "addon.js"), CREATED);
  assert.equal(await run("deno", "run", "memory.js"), RESULT);
  await assert.rejects(run("deno", "run", "addon.js"), /--allow-ffi/);
});

test("a retry that is due later keeps neither Bun nor Deno alive", async (t) => {
  const { run } = await project(t, {
    "down.js": `import { Segments, uuid7 } from "tickmint";
      let requests = 0;
      const reserve = () => Promise.reject(new Error(String(requests++)));
      globalThis.kept = new Segments({ store: { reserve }, timeoutMs: 50 });
      await kept.nextIdAsync().catch(() => {});
      for (const before = requests; requests === before; ) await new Promise((go) => setTimeout(go, 20));
      const last = requests;
      process.on("exit", () => console.log("ended", requests - last < 5, uuid7() < uuid7()));`,
  });
  assert.match(await run("bun", "down.js"), /ended true true/);
  assert.match(await run("deno", "run", "down.js"), /ended true true/);
});

/** Bundles as Wrangler does. Two isolates run the worker, and share the first one's objects. */
async function workerd(t, code) {
  const { run, start, write } = await project(t, { "worker.ts": code, "marks/.keep": "" });
  const flags = "--bundle --format=esm --conditions=workerd,worker,browser --external:cloudflare:*";
  await run(
    "esbuild",
    "worker.ts",
    ...flags.split(" "),
    "--loader:.wasm=copy",
    "--asset-names=[name]",
    "--outdir=.",
  );
  const wasm = (await run("ls"))
    .match(/\S+\.wasm/g)
    .map((name) => `(name = "${name}", wasm = embed "${name}")`);
  const { compatibility_date } = JSON.parse(
    readFileSync(join(ROOT, "examples/worker/wrangler.json")),
  );
  const common = `compatibilityDate = "${compatibility_date}",
    modules = [(name = "worker.js", esModule = embed "worker.js"), ${wasm}],
    bindings = [(name = "MARKS", durableObjectNamespace = (className = "Marks", serviceName = "first"))]`;
  const ports = [await freePort(), await freePort()];
  write({
    "config.capnp": `using Workerd = import "/workerd/workerd.capnp";
      const config :Workerd.Config = (
        services = [
          (name = "disk", disk = (path = "marks", writable = true)),
          (name = "first", worker = (${common}, durableObjectStorage = (localDisk = "disk"),
            durableObjectNamespaces = [(className = "Marks", uniqueKey = "marks", enableSql = true)])),
          (name = "second", worker = (${common})),
        ],
        sockets = [
          (name = "first", address = "127.0.0.1:${ports[0]}", service = "first"),
          (name = "second", address = "127.0.0.1:${ports[1]}", service = "second"),
        ]);`,
  });
  return { ports, start: () => start(ports[0], "workerd", "serve", "config.capnp") };
}

test("in workerd, a generator made at module level fills a frozen tick and then stalls", async (t) => {
  const { start } = await workerd(
    t,
    `${program().replace("export ", "")}
    const ids = new Snowflake({ worker: 1, exclusive: true }), startedAt = Date.now();
    export class Marks {}
    export default { fetch({ url }) {
      let count = 0;
      // The open-source runtime lets its clock run, where the hosted one does not.
      const [real, frozen] = [Date.now, Date.now() + 1];
      Date.now = () => frozen;
      try { while (url.endsWith("all")) { ids.nextId(); count++; } }
      catch (error) { Date.now = real; return Response.json([startedAt, count > 3000, error.code, result()]); }
      Date.now = real;
      return new Response("");
    } };`,
  );
  const { origin } = await start();
  const answer = await fetch(`${origin}/all`, { signal: AbortSignal.timeout(4000) });
  assert.deepEqual(await answer.json(), [0, true, "clock_stalled", RESULT]);
});

test("two isolates on a Durable Object never repeat, also after a kill", async (t) => {
  const { ports, start } = await workerd(t, readFileSync(join(ROOT, "examples/worker/worker.ts")));
  const values = [];
  const client = async (_, index) => {
    for (let n = 0; n < 50; n++) {
      const answer = await fetch(`http://127.0.0.1:${ports[index % 2]}`, {
        signal: AbortSignal.timeout(4000),
      });
      values.push(...Object.values(await answer.json()));
    }
  };
  for (let life = 0; life < 2; life++) {
    const { stop } = await start();
    await Promise.all(Array.from({ length: 24 }, client));
    await stop();
  }
  assert.deepEqual([values.length, new Set(values).size], [4800, 4800]);
});
