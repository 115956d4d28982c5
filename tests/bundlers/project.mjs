// A fresh project outside the checkout, with the tarball installed. The tools stay in this folder.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

export const ROOT = fileURLToPath(new URL("../../", import.meta.url));
export const { version } = JSON.parse(readFileSync(join(ROOT, "package.json")));
export const TARBALL = join(ROOT, `dist/tickmint-${version}.tgz`);
const TOOLS = join(ROOT, "tests/bundlers/node_modules");
const env = {
  ...process.env,
  NODE_TEST_CONTEXT: undefined,
  NEXT_TELEMETRY_DISABLED: "1",
  DENO_NO_UPDATE_CHECK: "1",
  DO_NOT_TRACK: "1",
  NO_COLOR: "1",
};

/** Uses both entries, and gives `RESULT`. `store` is code. */
export const program = (store = '"memory:"') => `
  import { Hlc, Scrambler, Snowflake } from "tickmint";
  import { checkOrderNumber } from "tickmint/validate";
  export function result() {
    const ids = new Snowflake({ store: ${store} }), hide = new Scrambler("1".repeat(64));
    const rises = ids.nextId() < hide.decode(hide.encode(ids.nextId())) && new Hlc().now() > 0n;
    return "rises " + rises + " serial " + checkOrderNumber("2310 1514 0100 0012 342").serial;
  }`;
export const RESULT = "rises true serial 1234";

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** With `withTools`, the project gets its own copy of them, as Next.js needs. */
export async function project(t, files, withTools = false) {
  const folder = mkdtempSync(join(tmpdir(), "tickmint-project-"));
  const stops = [];
  t.after(async () => {
    for (const stop of stops) await stop();
    rmSync(folder, { recursive: true });
  });
  const write = (more) => {
    for (const [name, text] of Object.entries(more)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), text);
    }
  };
  const bin = join(withTools ? join(folder, "node_modules") : TOOLS, ".bin");
  const options = { cwd: folder, env: { ...env, PATH: `${bin}:${env.PATH}` } };
  const run = async (command, ...args) => {
    const { stdout, stderr } = await promisify(execFile)(command, args, {
      ...options,
      timeout: 400_000,
    }).catch((error) => Promise.reject(new Error(`${error.message}${error.stdout}`)));
    return (stdout + stderr).trim();
  };
  /** Starts a server on `port`, and returns its origin and a way to kill it. */
  const start = async (port, command, ...args) => {
    const child = spawn(command, args.map(String), {
      ...options,
      stdio: ["ignore", "ignore", "inherit"],
      detached: true,
    });
    const exited = once(child, "exit");
    const stop = () => {
      if (child.exitCode === null && !child.signalCode) process.kill(-child.pid, "SIGKILL");
      return exited;
    };
    stops.push(stop);
    const origin = `http://127.0.0.1:${port}`;
    for (let tries = 0; tries < 600 && child.exitCode === null; tries++, await sleep(100))
      if (await fetch(origin).catch(() => false)) return { origin, stop };
    throw new Error(`${command} did not start`);
  };
  write({ "package.json": '{ "private": true, "type": "module" }', ...files });
  await run("npm", "install", "--no-audit", "--no-fund", "--offline", TARBALL);
  if (withTools) {
    const filter = (path) =>
      !/node_modules\/(@oven|@deno|@cloudflare|bun|deno|workerd)\b/.test(path);
    cpSync(TOOLS, join(folder, "node_modules"), {
      recursive: true,
      verbatimSymlinks: true,
      filter,
    });
  }
  return { folder, write, run, start };
}
