import { text, wrongType } from "./arguments.js";
import { rust } from "./errors.js";
import { ORDERS } from "./modules.js";

/**
 * The number in `among` that `input` is, or misses by one wrong, missing, extra or swapped digit.
 * It throws `invalid_argument` if two are that close.
 *
 * Give one customer's numbers only: a typo has about 17 valid repairs, some of them other people's
 * orders.
 */
export function closest(input: string, among: Iterable<string>): string | undefined {
  if (typeof among !== "object" || !among?.[Symbol.iterator])
    throw wrongType("among", "a list of order numbers", among);
  const numbers = [...among];
  const [typed, texts] = [text("input", input), numbers.map((each) => text("among", each))];
  return numbers[rust(() => ORDERS.wasm.closest(typed, texts))];
}
