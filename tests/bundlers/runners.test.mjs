// Jest and Vitest each run a user's tests in a fresh project, with their default settings.
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { project } from "./project.mjs";

const SUITE = readFileSync(new URL("users-suite.cjs", import.meta.url), "utf8");
const ENTRIES = ["tickmint", "tickmint/wasm", "tickmint/validate", "tickmint/testing"];

test("Jest runs the addon, and wasm under jsdom, with fake timers", async (t) => {
  const files = { "suite.cjs": SUITE };
  // Timers may be faked before the package is loaded, or after.
  for (const environment of ["node", "jsdom"]) {
    for (const [when, before] of Object.entries({ early: "jest.useFakeTimers();", late: "" })) {
      files[`${environment}-${when}.test.cjs`] = `/** @jest-environment ${environment} */
        ${before}
        const entries = [${ENTRIES.map((name) => `require("${name}")`)}];
        require("./suite.cjs")({ test, expect, timers: jest, addon: ${environment === "node"} }, entries);`;
    }
  }
  const { run } = await project(t, files);
  await run("jest");
});

test("Vitest runs the addon and wasm with fake timers", async (t) => {
  const files = { "suite.cjs": SUITE };
  for (const environment of ["node", "jsdom"]) {
    files[`${environment}.test.js`] = `// @vitest-environment ${environment}
      import { expect, test, vi } from "vitest";
      import suite from "./suite.cjs";
      const entries = [${ENTRIES.map((name) => `await import("${name}")`)}];
      suite({ test, expect, timers: vi, addon: true }, entries);`;
  }
  const { run } = await project(t, files);
  await run("vitest", "run");
});

// An application's generators, on a store that no test may touch.
const APPLICATION = `const store = "postgres://app@127.0.0.1:1/shop";
  const ids = new Snowflake({ store }), small = new Segments({ store, fallback: "spare.db" });
  const numbers = new OrderNumbers({ store }), clock = new Hlc();`;
const FOLLOWS = `${APPLICATION}
  const seen = new Set();
  test.each(["2031-05-05T10:00Z", "2021-02-03T04:00Z", "2031-05-05T10:00Z"])("at %s", async (time) => {
    timers.useFakeTimers({ now: new Date(time) });
    const id = await ids.nextIdAsync(), number = numbers.nextNumber({ business: 1, region: 0 });
    expect(ids.layout.decode(id).unixMs).toBe(Date.parse(time));
    expect(numbers.format.parse(number).period).toBe(time.slice(0, -1));
    expect(new Stamp(clock.now()).unixMs).toBe(Date.parse("2031-05-05T10:00Z"));
    timers.advanceTimersByTime(5000);
    expect(ids.layout.decode(ids.nextId()).unixMs).toBe(Date.parse(time) + 5000);
    const before = seen.size;
    for (const value of [id, number, ...ids.nextIds(10000), small.nextId(), new Segments().nextId()]) seen.add(value);
    expect([seen.size - before, timers.getTimerCount()]).toEqual([10004, 0]);
  }, 120000);`;
const NAMES = "{ Hlc, OrderNumbers, Segments, Snowflake, Stamp }";

test("with one line of set-up, generators follow Jest's time on a store in memory", async (t) => {
  const files = { "jest.config.js": 'export default { setupFiles: ["tickmint/fake-time"] };' };
  for (const environment of ["node", "jsdom"]) {
    files[`${environment}.test.cjs`] = `/** @jest-environment ${environment} */
      const ${NAMES} = require("tickmint"), timers = jest; ${FOLLOWS}`;
  }
  await (await project(t, files)).run("jest");
});

test("with one line of set-up, generators follow Vitest's time on a store in memory", async (t) => {
  const { run } = await project(t, {
    "vitest.config.js": 'export default { test: { setupFiles: ["tickmint/fake-time"] } };',
    "shop.test.js": `import ${NAMES} from "tickmint";
      import { expect, test, vi as timers } from "vitest"; ${FOLLOWS}`,
  });
  await run("vitest", "run");
});
