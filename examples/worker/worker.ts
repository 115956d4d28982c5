// A Worker whose isolates all draw from one Durable Object, and so never repeat.
import { DurableObject, env, waitUntil } from "cloudflare:workers";
import { OrderNumbers, Snowflake, type Store } from "tickmint";

export class Marks extends DurableObject implements Store {
  // Nothing is awaited, so no other call comes between the read and the write. The runtime holds
  // the answer back until the write is durable.
  reserve(key: string, floor: bigint, count: bigint, limit: bigint): bigint {
    const { kv } = this.ctx.storage;
    const mark = kv.get<bigint>(key) ?? 0n;
    const start = mark > floor ? mark : floor;
    if (start <= limit - count && start + count !== mark) kv.put(key, start + count);
    return mark;
  }
}

const store: Store = {
  reserve(...reservation) {
    // A stub belongs to one request, and a refill may outlast the one that began it.
    const { MARKS } = env as { MARKS: DurableObjectNamespace<Marks> };
    const answer = MARKS.getByName("ids")
      .reserve(...reservation)
      .then((mark) => mark);
    waitUntil(answer);
    return answer;
  },
};

const ids = new Snowflake({ store });
const numbers = new OrderNumbers({ store });

export default {
  async fetch(): Promise<Response> {
    return Response.json({
      id: await ids.nextStringAsync(),
      number: await numbers.nextNumberAsync({ business: 1, region: 0 }),
    });
  },
} satisfies ExportedHandler;
