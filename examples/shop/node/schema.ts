// The shop's orders in Drizzle. Django's migrations make the table.
import { customType, integer, pgTable, timestamp, varchar } from "drizzle-orm/pg-core";
import { OrderNumbers, Snowflake } from "tickmint";

// The store is the shop's own database, which the other services draw from too.
const store = process.env.DATABASE_URL;
export const ids = new Snowflake({ store });
export const numbers = new OrderNumbers({ store, format: "SO-{YYMMDD}-{shop:2}{serial:6}{luhn}" });

/** A bigint in the database and a string in the program, so JSON and logs need no conversion. */
const id = customType<{ data: string; driverData: string | number }>({
  dataType: () => "bigint",
  fromDriver(value) {
    // The rows under `with` in a relational query come as JSON, in which the ID has been rounded.
    if (typeof value === "number" && !Number.isSafeInteger(value))
      throw new Error("an ID was rounded on its way from the database; select it with a join");
    return String(value);
  },
});

export const orders = pgTable("shop_order", {
  id: id()
    .primaryKey()
    .$defaultFn(() => ids.nextString()),
  number: varchar({ length: 128 })
    .notNull()
    .unique()
    .$defaultFn(() => numbers.nextNumber({ shop: 1 })),
  customer: varchar({ length: 100 }).notNull(),
  totalCents: integer("total_cents").notNull(),
  createdAt: timestamp("created_at", { withTimezone: true })
    .notNull()
    .$defaultFn(() => new Date()),
});
