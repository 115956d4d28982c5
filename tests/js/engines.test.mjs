// The shared suites in Node, through the addon and through wasm, by `import` and by `require`.
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { describe, test } from "node:test";
import { behaviour } from "./behaviour.mjs";
import { checks, conformance } from "./conformance.mjs";

const read = async (name) =>
  JSON.parse(await readFile(new URL(`../../conformance/${name}.json`, import.meta.url)));
const loaders = { import: (name) => import(name), require: createRequire(import.meta.url) };
const all = { ...conformance, ...behaviour };

for (const [how, load] of Object.entries(loaders)) {
  for (const [entry, suite] of Object.entries({
    tickmint: all,
    "tickmint/wasm": all,
    "tickmint/validate": checks,
  })) {
    const api = { ...(await load(entry)), ...(await load("tickmint/testing")) };
    describe(`${how} ${entry}`, () => {
      for (const name in suite) test(name, () => suite[name](api, read));
    });
  }
}
