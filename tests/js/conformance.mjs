// The files of conformance/, against any entry. `read` gives a file's contents by name.
import { equal, fails, ok, rising } from "./expect.mjs";

const camel = (name) => name.replace(/[_-](.)/g, (_, letter) => letter.toUpperCase());

function checkInput(format, { why, input, ...expected }) {
  const result = format.check(input);
  for (const name in expected) equal(result[name], expected[name], [why, input, name]);
  equal([result.ok, format.isValid(input)], ["text" in expected, "text" in expected], input);
}

/** `call` gives `expected`, or else fails with the row's code and figures. */
async function gives(call, expected, row) {
  if (!row.code) return equal(String(await call()), String(expected), row);
  const error = await fails(row.code, call, row);
  for (const name of ["position", "index"]) if (name in row) equal(error[name], row[name], row);
}

let exclusiveRuns = 0;

async function play(api, { why, kind, options, error, steps }, suffix) {
  let time = 0;
  const Generator = {
    snowflake: api.Snowflake,
    segments: api.Segments,
    orders: api.OrderNumbers,
    hlc: api.Hlc,
  }[kind];
  const given = Object.fromEntries(
    Object.entries(options).map(([name, value]) => [camel(name), value]),
  );
  // An exclusive cursor lasts as long as the process. A later epoch and clock give the same IDs.
  const shift = options.exclusive && !error ? exclusiveRuns++ : 0;
  if (shift) given.layout += ` epoch_ms=${new api.Layout(given.layout).epochMs + shift}`;
  const make = () =>
    new Generator({ ...given, clock: kind === "segments" ? undefined : () => time + shift });
  if (error) return fails(error, make, why);
  const generator = make();
  for (const step of steps) {
    time = step.clock ?? time;
    const method = generator[camel(step.call) + suffix] ?? generator[camel(step.call)];
    const args = [step.count, step.fields, step.text, step.stamp && BigInt(step.stamp)];
    const call = () =>
      method.apply(
        generator,
        args.filter((value) => value !== undefined),
      );
    if (step.error) {
      await fails(step.error, call, why);
      continue;
    }
    const result = await call();
    if (step.first) {
      equal(
        [result.length, String(result[0]), String(result.at(-1))],
        [step.count, step.first, step.last],
        why,
      );
      rising(result);
    } else if (step.count !== undefined) {
      equal(Array.from(result, String), step.expect, why);
    } else {
      equal(result?.status ?? result?.toString(), step.expect, why);
    }
  }
}

export const checks = {
  async "check digits"(api, read) {
    const file = await read("check-digits");
    for (const name of ["luhn", "luhn-shifted", "damm", "mod97", "gs1", "verhoeff"]) {
      const way = api[camel(name)];
      for (const row of file.cases) {
        equal(way.checkDigit(row.body), row[name]);
        for (const last of "0123456789") {
          const digits = row[name].slice(0, -1) + last;
          equal(way.isValid(row.body + digits), digits === row[name]);
        }
      }
      for (const text of file.never_valid) equal(way.isValid(text), false, text);
    }
  },

  async "order input"(api, read) {
    for (const row of (await read("order-input")).cases) {
      checkInput({ check: api.checkOrderNumber, isValid: api.isValidOrderNumber }, row);
      if (row.code) await fails(row.code, () => api.parseOrderNumber(row.input));
    }
  },

  async "order formats"(api, read) {
    for (const { template, error, inputs } of (await read("order-formats")).formats) {
      if (error) await fails(error, () => new api.OrderFormat(template), template);
      else for (const row of inputs) checkInput(new api.OrderFormat(template), row);
    }
  },

  async "several formats"({ OrderParser }, read) {
    for (const { templates, ...row } of (await read("support-desk")).parsers)
      checkInput(new OrderParser(...templates), row);
    await fails("invalid_config", () => new OrderParser());
  },
};

export const conformance = {
  ...checks,

  async closest({ closest }, read) {
    for (const { why, input, among, text, code } of (await read("support-desk")).closest) {
      if (code) await fails(code, () => closest(input, among), why);
      else equal(closest(input, new Set(among)) ?? null, text, why);
    }
    for (const among of [undefined, "1234", [1234]])
      await fails("invalid_argument", () => closest("1234", among));
  },

  async scrambler({ Scrambler }, read) {
    for (const { key, bits, id, shown, code } of (await read("scrambler")).cases) {
      const make = () => new Scrambler(key, bits === 63 ? undefined : { bits });
      if (code) await fails(code, () => make().encode(id), key);
      else equal([make().encode(id), make().decode(BigInt(shown))], [BigInt(shown), BigInt(id)]);
    }
  },

  async layouts({ Layout }, read) {
    const file = await read("layouts");
    equal(Layout.presetNames().sort(), file.presets.map(({ name }) => name).sort());
    for (const row of file.presets) {
      const own = new Layout(row.fields, {
        epochMs: row.epoch_ms,
        tickMs: row.tick_ms,
        workerFields: row.worker_fields,
      });
      equal(String(Layout.preset(row.name)), String(own));
    }
    for (const row of file.vectors) {
      const layout = Layout.preset(row.layout);
      const parts = layout.decode(row.id);
      equal(
        [parts.unixMs, +parts.date, parts.sequence, parts.fields],
        [row.unix_ms, row.unix_ms, row.sequence, row.fields],
      );
      equal([...layout.unixMsArray(BigInt64Array.of(parts.id))], [row.unix_ms]);
    }
  },

  async "text forms"({ encodeId, decodeId }, read) {
    const file = await read("text-forms");
    for (const [form, width] of Object.entries(file.widths)) {
      for (const row of file.cases) {
        equal(encodeId(BigInt(row.id), form), row[form]);
        equal(encodeId(row.id, form, { fixedWidth: true }), row[form].padStart(width, "0"));
        equal(decodeId(row[form], form), BigInt(row.id));
      }
    }
    for (const { form, input, id, code, position } of file.input) {
      if (id) equal(decodeId(input, form), BigInt(id));
      else equal((await fails(code, () => decodeId(input, form), input)).position, position);
    }
  },

  async UUIDs(api, read) {
    const file = await read("uuids");
    for (const { uuid, unix_ms, ulid } of file.values) {
      equal([api.uuid7UnixMs(uuid), +api.uuid7Time(uuid)], [unix_ms, unix_ms]);
      equal([api.ulidText(uuid), api.parseUuid(ulid)], [ulid, uuid]);
    }
    for (const row of file.input) await gives(() => api.parseUuid(row.input), row.uuid, row);
    for (const row of file.ranges)
      await gives(() => api.uuid7Range(row.start_ms, row.end_ms), [row.start, row.end], row);
    for (const after of file.not_version_7) {
      await fails("invalid_argument", () => api.uuid7UnixMs(after));
      await fails("invalid_argument", () => api.uuid7({ after }));
    }
    for (const after of file.too_far_ahead)
      await fails("drift_exceeded", () => api.uuid7({ after }));
  },

  async "public IDs"({ PublicId }, read) {
    const file = await read("public-ids");
    const make = ({ prefix, key, old_keys }) =>
      new PublicId(prefix, { ...(key !== undefined && { key }), oldKeys: old_keys });
    for (const row of file.cases)
      equal([make(row).encode(row.id), make(row).decode(row.text)], [row.text, BigInt(row.id)]);
    for (const row of file.input) {
      await gives(() => make(row).decode(row.input), row.id, row);
      const keyless = new PublicId(row.prefix);
      const { text, code } = keyless.check(row.input);
      equal([text ?? code, keyless.isValid(row.input)], [row.text ?? row.code, "text" in row], row);
    }
    for (const row of file.refused) await gives(() => make(row).encode(BigInt(row.id)), null, row);
  },

  async TypeIDs({ PublicId }, read) {
    const { valid, invalid } = await read("typeids");
    for (const { typeid, prefix, uuid } of valid) {
      const ids = new PublicId(prefix);
      equal([ids.encode(uuid), ids.decodeUuid(typeid)], [typeid, uuid]);
    }
    for (const { name, typeid } of invalid) {
      for (const prefix of ["", "prefix"]) {
        const decoded = (async () => new PublicId(prefix).decodeUuid(typeid))();
        ok(/^(bad_|empty)/.test(await decoded.catch((error) => error.code)), name);
      }
    }
  },

  async "creditor references"({ creditorReference, parseCreditorReference }, read) {
    const { made, input } = await read("references");
    for (const row of made) await gives(() => creditorReference(row.number), row.reference, row);
    for (const row of input) await gives(() => parseCreditorReference(row.input), row.number, row);
  },

  async "composed numbers"({ OrderFormat }, read) {
    const file = await read("composed");
    for (const row of file.cases) {
      for (const when of row.code ? [row.when] : [row.when, new Date(`${row.when}Z`)]) {
        const compose = () => new OrderFormat(row.template).compose(when, row.serial, row.fields);
        await gives(compose, row.text, row);
      }
    }
    for (const [template, skips] of Object.entries(file.skips_serials))
      equal(new OrderFormat(template).skipsSerials, skips, template);
  },

  async "batches of stamps"({ Hlc }, read) {
    for (const row of (await read("stamp-batches")).cases) {
      for (const method of ["updateMany", "updateManyAsync"]) {
        const clock = new Hlc({ clock: () => row.clock });
        await gives(() => clock[method](row.stamps), row.expect, row);
        equal(String(clock.now()), row.then, row);
      }
    }
  },

  async "scripted clocks"(api, read) {
    const { cases } = await read("generators");
    ok(cases.length > 0);
    for (const suffix of ["", "Async"]) for (const row of cases) await play(api, row, suffix);
  },
};
