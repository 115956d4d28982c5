// Assertions that work in Node and in a browser alike.

const show = (value) => JSON.stringify(value, (_, v) => (typeof v === "bigint" ? `${v}n` : v));

export function equal(found, expected, why = "") {
  if (show(found) !== show(expected))
    throw new Error(`${show(found)} is not ${show(expected)} ${show(why)}`);
}

export function ok(condition, why) {
  equal(Boolean(condition), true, why);
}

/** Returns the error that `call` throws or rejects with, which must have `code`. */
export async function fails(code, call, why = String(call)) {
  let value;
  try {
    value = await call();
  } catch (error) {
    equal(error.code, code, [why, error.message]);
    return error;
  }
  throw new Error(`${show(why)} gave ${show(value)}, not ${code}`);
}

export function rising(values) {
  ok(
    values.every((value, index) => index === 0 || values[index - 1] < value),
    "the values rise",
  );
}

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
