// Orders on Express and Prisma. IDs are bigints inside, and strings in every answer and log line.
import postgres from "@prisma/orm-postgres/runtime";
import { contractFromJson } from "@prisma/orm-postgres/static";
import express from "express";
import { decodeId, OrderNumbers, Snowflake, TickmintError } from "tickmint";
import type { Contract } from "./contract.d.js";
import contractJson from "./contract.json" with { type: "json" };

const contract = contractFromJson<Contract>(contractJson);
const db = postgres({ contract, url: process.env.DATABASE_URL });

// These read TICKMINT_STORE. Give the store a schema of its own, or Prisma offers to drop its table.
const ids = await Snowflake.open();
const numbers = await OrderNumbers.open();

// JSON.stringify throws at a bigint, and a number would lose the last digits of an ID.
const replacer = (_key: string, value: unknown) => (typeof value === "bigint" ? `${value}` : value);
const log = (entry: object) => console.log(JSON.stringify(entry, replacer));
const app = express().set("json replacer", replacer).use(express.json());

app.post("/orders", async (req, res) => {
  if (typeof req.body?.item !== "string") return void res.status(400).json({ error: "no item" });
  const order = await db.orm.public.Order.create({
    id: await ids.nextIdAsync(),
    number: await numbers.nextNumberAsync({ business: 1, region: 0 }),
    item: req.body.item,
  });
  log({ event: "ordered", id: order.id, number: order.number });
  res.status(201).json(order);
});

app.get("/orders/:id", async (req, res) => {
  let id: bigint;
  try {
    id = decodeId(req.params.id, "decimal");
  } catch (error) {
    if (!(error instanceof TickmintError)) throw error;
    return void res.status(400).json({ error: error.message });
  }
  // A column of PostgreSQL's holds 63 bits.
  const order = id < 2n ** 63n ? await db.orm.public.Order.first({ id }) : null;
  res.status(order ? 200 : 404).json(order ?? { error: "there is no such order" });
});

app.listen(Number(process.env.PORT ?? 3000), "127.0.0.1");
