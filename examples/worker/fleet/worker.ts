// A Worker that draws from a fleet's names through `tickmint serve`, with no database password.
// Set the URL, https://:TOKEN@ids1,ids2, with: wrangler secret put TICKMINT_STORE
import { env } from "cloudflare:workers";
import { OrderNumbers, Snowflake } from "tickmint";

const store = (env as { TICKMINT_STORE: string }).TICKMINT_STORE;
const ids = new Snowflake({ store, name: "events" });
const numbers = new OrderNumbers({ store, name: "returns" });

export default {
  async fetch(): Promise<Response> {
    return Response.json({
      id: await ids.nextStringAsync(),
      number: await numbers.nextNumberAsync({ business: 1, region: 0 }),
    });
  },
} satisfies ExportedHandler;
