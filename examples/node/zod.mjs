// Zod schemas that take an order number as people type it, and an ID as JSON carries it.
import assert from "node:assert/strict";
import { checkOrderNumber } from "tickmint/validate";
import { z } from "zod";

const orderNumber = z.string().transform((input, context) => {
  const order = checkOrderNumber(input);
  if (order.ok) return order.text;
  const { code, position, message } = order;
  context.issues.push({ code: "custom", input, message, params: { code, position } });
  return z.NEVER;
});

// A string on the wire, since JSON readers round integers above 2^53.
const id = z.codec(z.string().regex(/^\d{1,19}$/), z.int64(), { decode: BigInt, encode: String });

const refund = z.object({ customer: id, order: orderNumber });

const good = refund.parse({ customer: "501393811046429599", order: "#2310 1514 0100 0012 342" });
assert.deepEqual(good, { customer: 501393811046429599n, order: "2310151401000012342" });
const bad = refund.safeParse({ customer: 2 ** 60, order: "2310151401000012324" });
assert.equal(bad.error?.issues.length, 2);
console.log(good, bad.error?.issues);
