// A Drizzle table whose key and order number fill themselves in. PGlite stands in for a server.
import { PGlite } from "@electric-sql/pglite";
import { and, gte, lt } from "drizzle-orm";
import { bigint, pgTable, text } from "drizzle-orm/pg-core";
import { drizzle } from "drizzle-orm/pglite";
import { OrderNumbers, Snowflake } from "tickmint";

// For a store in the same database, see "Migration tools" in docs/frameworks.md before you run
// `drizzle-kit push`: Tickmint needs a schema of its own.
const ids = new Snowflake({ store: "ids.db" });
const numbers = new OrderNumbers({ store: "ids.db" });

const orders = pgTable("orders", {
  // The mode "number" would round the IDs.
  id: bigint({ mode: "bigint" })
    .primaryKey()
    .$defaultFn(() => ids.nextId()),
  number: text()
    .notNull()
    .unique()
    .$defaultFn(() => numbers.nextNumber({ business: 1, region: 0 })),
  item: text().notNull(),
});

const db = drizzle(new PGlite());
await db.execute("CREATE TABLE orders (id bigint PRIMARY KEY, number text UNIQUE, item text)");
await db.insert(orders).values([{ item: "tea" }, { item: "cups" }]);

// The key also finds the orders of the last minute.
const [low, high] = ids.layout.idRange(Date.now() - 60_000, Date.now() + 1000);
console.log(
  await db
    .select()
    .from(orders)
    .where(and(gte(orders.id, low), lt(orders.id, high))),
);
await db.$client.close();
