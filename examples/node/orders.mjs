// Takes an order: a primary key for the database, and a number for the customer.
import { checkOrderNumber, OrderNumbers, Snowflake } from "tickmint";

const ids = await Snowflake.open({ store: "ids.db" });
const numbers = await OrderNumbers.open({ store: "ids.db", zone: "Europe/Berlin" });

// JSON readers round integers above 2^53, so the ID goes out as a string.
const order = {
  id: ids.nextString(),
  number: await numbers.nextNumberAsync({ business: 1, region: 0 }),
};
console.log(JSON.stringify(order));
console.log(checkOrderNumber(` #${order.number} `));
