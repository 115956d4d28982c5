// Times the npm package in Node beside its peers. `docs/benchmarks.md` has the method.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Snowflake as Sapphire } from "@sapphire/snowflake";
import fastLuhn from "fast-luhn";
import { Snowflake as NodejsSnowflake } from "nodejs-snowflake";
import { Worker } from "snowflake-uuid";
import { luhn, Snowflake } from "tickmint";
import { BURST, batch, race, STEADY, SUSTAINED } from "./race.mjs";

const folder = mkdtempSync(join(tmpdir(), "tickmint-"));
const store = join(folder, "ids.db");
const names = {
  ours: new Snowflake({ store }),
  wide: new Snowflake({ store, name: "wide", lanes: 16 }),
  sapphire: new Sapphire(1_577_836_800_000),
  nodejs: new NodejsSnowflake({ instance_id: 1 }),
  uuid: new Worker(0, 1),
  luhn,
  fastLuhn,
};

const bigints = {
  "@sapphire/snowflake": "sapphire.generate()",
  "nodejs-snowflake": "nodejs.getUniqueID()",
  "snowflake-uuid": "uuid.nextId()",
};
const strings = Object.fromEntries(
  Object.entries(bigints).map(([peer, code]) => [peer, `${code}.toString()`]),
);
await race("bigint ID, burst", BURST, names, "ours.nextId()", bigints);
await race("string ID, burst", BURST, names, "ours.nextString()", strings);
await race("bigint ID, sustained, 16 lanes", SUSTAINED, names, "wide.nextId()", bigints);
for (const count of [1000, 1_000_000]) {
  const fill = `((ids) => { for (let n = 0; n < ${count}; n++) ids[n] = sapphire.generate(); return ids; })(new BigInt64Array(${count}))`;
  await race(`batch of ${count}`, batch(count), names, `wide.nextIds(${count})`, {
    "@sapphire/snowflake": fill,
  });
}
for (const length of [10, 19, 64]) {
  const texts = Array.from({ length: 1024 }, () =>
    Array.from({ length }, () => Math.floor(Math.random() * 10)).join(""),
  );
  await race(
    `Luhn, ${length} digits`,
    STEADY,
    names,
    "luhn.isValid(x)",
    { "fast-luhn": "fastLuhn(x)" },
    texts,
  );
}
names.ours.close();
names.wide.close();
rmSync(folder, { recursive: true });
