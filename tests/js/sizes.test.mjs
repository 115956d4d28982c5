// What a page downloads: a minified bundle of its imports, gzipped.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

const { buildSync } = createRequire(import.meta.url)("esbuild");
const DIST = "node_modules/tickmint/bindings-node/dist";

function within(context, kibibytes, contents) {
  const size = gzipSync(contents, { level: 9 }).length;
  context.diagnostic(`${size} bytes`);
  assert.ok(size < kibibytes * 1024, `${size} bytes`);
}

function bundle(contents) {
  const options = { bundle: true, minify: true, format: "esm", write: false };
  return buildSync({ stdin: { contents, resolveDir: "." }, ...options }).outputFiles[0].contents;
}

test("tickmint/validate is under 20 KiB, as it comes and bundled", (t) => {
  within(t, 20, readFileSync(`${DIST}/esm/validate.js`));
  within(t, 20, bundle('export * from "tickmint/validate"'));
});

for (const [names, kibibytes] of [
  ["Snowflake, Segments, Layout, IndexedDbStore", 80],
  ["OrderNumbers, OrderFormat, OrderParser, closest, luhn, IndexedDbStore", 80],
  ["Hlc, Stamp, IndexedDbStore", 80],
  ["Hlc, uuid7", 80],
  ["uuid7, uuid7Array, uuid7Range, ulidText", 35],
  ["PublicId", 35],
  ["Scrambler, encodeId, decodeId", 35],
]) {
  test(`a page with ${names} is under ${kibibytes} KiB`, (t) =>
    within(t, kibibytes, bundle(`export { ${names} } from "tickmint"`)));
}

test("no module is over 80 KiB", (t) => {
  const modules = readdirSync(`${DIST}/workerd`).filter((name) => name.endsWith(".wasm"));
  assert.ok(modules.length > 0);
  for (const name of modules) within(t, 80, readFileSync(`${DIST}/workerd/${name}`));
});
