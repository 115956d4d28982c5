// The shop's Node service, on Express and Drizzle.
import { eq } from "drizzle-orm";
import { drizzle } from "drizzle-orm/node-postgres";
import express from "express";
import { z } from "zod";
import { ids, numbers, orders } from "./schema.js";

const db = drizzle(process.env.DATABASE_URL as string);
const newOrder = z.object({ customer: z.string().min(1).max(100), total_cents: z.int32().min(0) });
const shown = {
  id: orders.id,
  number: orders.number,
  customer: orders.customer,
  total_cents: orders.totalCents,
};

const app = express().use(express.json());

app.post("/orders", async (req, res) => {
  const { data, error } = newOrder.safeParse(req.body);
  if (!data) return void res.status(400).json({ error: z.prettifyError(error) });
  const values = { customer: data.customer, totalCents: data.total_cents };
  const [order] = await db.insert(orders).values(values).returning(shown);
  console.log(JSON.stringify({ event: "ordered", id: order.id, number: order.number }));
  res.status(201).json(order);
});

app.get("/orders/:number", async (req, res) => {
  const typed = numbers.format.check(req.params.number);
  if (!typed.ok) return void res.status(400).json({ error: typed.message });
  const [order] = await db.select(shown).from(orders).where(eq(orders.number, typed.text));
  res.status(order ? 200 : 404).json(order ?? { error: "there is no such order" });
});

// A fault of the store's shows now, and not at the first order.
await Promise.all([ids.warmAsync(), numbers.warmAsync()]);
app.listen(Number(process.env.PORT ?? 3000), "127.0.0.1");
