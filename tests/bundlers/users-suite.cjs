// Tests that a user might write, which runners.test.mjs gives to Jest and to Vitest.

// A loaded machine may need more than the runners' five seconds.
const PATIENCE_MS = 120_000;

module.exports = ({ test, expect, timers, addon }, [main, wasm, validate, testing]) => {
  const faked = (name, body) =>
    test(
      name,
      async () => {
        timers.useFakeTimers();
        await body();
      },
      PATIENCE_MS,
    );

  faked("order numbers are checked, in any script", () => {
    expect(validate.checkOrderNumber("２３１０ 1514 0100 0012 342").serial).toBe(1234);
    const failure = validate.checkOrderNumber("2310😀");
    expect(failure).toMatchObject({ ok: false, code: "bad_character", position: 4 });
    expect(validate.luhn.checkDigit("5")).toBe("9");
  });

  faked("the store contract is checked", () => testing.checkStore(new testing.MemoryStore()));

  if (addon) {
    faked("an async call waits for a file store", async () => {
      const ids = new main.Snowflake({ store: "ids.db", timeoutMs: PATIENCE_MS });
      expect(await ids.nextIdAsync()).toBeGreaterThan(0n);
    });
  }

  for (const [entry, api] of Object.entries({ main, wasm })) {
    faked(`${entry}: an async call waits to try its store again`, async () => {
      const marks = new testing.MemoryStore();
      let calls = 0;
      const reserve = async (...args) => {
        if (++calls <= 2) throw new Error("not yet");
        return marks.reserve(...args);
      };
      const ids = new api.Segments({ store: { reserve }, timeoutMs: PATIENCE_MS });
      expect(await ids.nextIdAsync()).toBe(1n);
    });

    faked(`${entry}: a wait that cannot end well ends at the timeout`, async () => {
      const [never, timeoutMs] = [() => new Promise(() => {}), 50];
      await expect(
        new api.Segments({ store: { reserve: never }, timeoutMs }).nextIdAsync(),
      ).rejects.toMatchObject({ code: "store_unavailable" });
      await expect(
        new api.Snowflake({ store: "memory:", clock: never, timeoutMs }).nextIdAsync(),
      ).rejects.toMatchObject({ code: "callback_failed" });
    });

    faked(`${entry}: a store that is down leaves no timer for the test to count`, async () => {
      const reserve = () => Promise.reject(new Error("down"));
      const ids = new api.Segments({ store: { reserve }, timeoutMs: 50 });
      await expect(ids.nextIdAsync()).rejects.toMatchObject({ code: "callback_failed" });
      expect(timers.getTimerCount()).toBe(0);
      expect(api.uuid7() < api.uuid7Array(2)[0]).toBe(true);
    });

    faked(`${entry}: a callback's message crosses in any script`, () => {
      const clock = () => {
        throw new Error("时钟 😀 \ud800");
      };
      expect(() => new api.Hlc({ clock }).now()).toThrow("时钟 😀 \ufffd");
    });

    faked(`${entry}: results are of the test's own classes`, async () => {
      const ids = new api.Snowflake({ store: "memory:", worker: 5 });
      expect(ids.nextIds(3)).toBeInstanceOf(BigInt64Array);
      expect(await ids.nextIdsAsync(3)).toBeInstanceOf(BigInt64Array);
      expect(ids.layout.unixMsArray(ids.nextIds(3))).toBeInstanceOf(Float64Array);
      expect(ids.health().workers).toStrictEqual([5]);
      expect(ids.stats()).toBeInstanceOf(Object);
      if (addon && api === main) expect(ids.metrics()).toBeInstanceOf(Object);
      const orders = new api.OrderNumbers({ store: "memory:" });
      expect(orders.nextNumbers(2, { business: 1, region: 2 })).toBeInstanceOf(Array);
      ids.close();
      expect(ids.health().findings[0]).toBeInstanceOf(Object);
      await expect(ids.nextIdAsync()).rejects.toBeInstanceOf(Error);
      expect(() => ids.nextId()).toThrow(api.TickmintError);
    });
  }
};
