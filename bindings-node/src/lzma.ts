// Unpacks the wasm modules in a page. LZMA makes them an eighth smaller than gzip does. Browsers
// have no decoder for it, and the packaged ones either add 13 KB or take 190 ms for one module.
//
// This reads only what `build.js` has packed: an `.lzma` stream with lc=3, lp=0 and pb=2. The names
// are those of the LZMA specification.

// Where each set of probabilities starts.
const IS_MATCH = 0;
const IS_REP = 48;
const IS_REP_G0 = 60;
const IS_REP_G1 = 72;
const IS_REP_G2 = 84;
const IS_REP0_LONG = 96;
const POS_SLOT = 144;
const POS = 400;
const ALIGN = 528;
const LEN = 544;
const REP_LEN = 866;
const LITERAL = 1188;

/** `size` is that of the result. */
export function unpack(base64: string, size: number): Uint8Array {
  const [input, out] = [atob(base64), new Uint8Array(size)];
  const probabilities = new Uint16Array(LITERAL + 8 * 0x300).fill(1024);
  // The range decoder's range and code. As variables, they would be allocated anew at each bit.
  const coder = Uint32Array.of(-1, 0);
  let read = 14;
  while (read < 18) coder[1] = (coder[1] << 8) | input.charCodeAt(read++);

  /** Splits the range at `bound`, and returns the side that the code is on. */
  const split = (bound: number, isDirect: boolean): number => {
    const side = coder[1] < bound ? 0 : 1;
    coder[0] = side && !isDirect ? coder[0] - bound : bound;
    if (side) coder[1] -= bound;
    if (coder[0] < 1 << 24) {
      coder[0] <<= 8;
      coder[1] = (coder[1] << 8) | input.charCodeAt(read++);
    }
    return side;
  };
  const bit = (index: number): number => {
    const probability = probabilities[index];
    const side = split((coder[0] >>> 11) * probability, false);
    probabilities[index] += side ? -(probability >> 5) : (2048 - probability) >> 5;
    return side;
  };
  const tree = (start: number, bits: number): number => {
    let node = 1;
    while (node < 1 << bits) node = node * 2 + bit(start + node);
    return node - (1 << bits);
  };
  const reverseTree = (start: number, bits: number): number => {
    const forward = tree(start, bits);
    let value = 0;
    for (let at = 0; at < bits; at++) value = value * 2 + ((forward >> at) & 1);
    return value;
  };
  const length = (start: number, posState: number): number => {
    if (!bit(start)) return tree(start + 2 + posState * 8, 3);
    return bit(start + 1) ? 16 + tree(start + 66, 8) : 8 + tree(start + 34 + posState * 8, 3);
  };
  const distance = (len: number): number => {
    const slot = tree(POS_SLOT + Math.min(len, 3) * 64, 6);
    if (slot < 4) return slot;
    const bits = (slot >> 1) - 1;
    let value = (2 | (slot & 1)) << bits;
    if (slot < 14) return value + reverseTree(POS + value - slot, bits);
    for (let at = bits - 1; at >= 4; at--) value += split(coder[0] >>> 1, true) << at;
    return value + reverseTree(ALIGN, 4);
  };
  /** Just after a match, the byte that would have come next is a hint for as long as it agrees. */
  const literal = (previous: number, hint: number | undefined): number => {
    const start = LITERAL + (previous >> 5) * 0x300;
    let node = 1;
    for (let at = 7, agrees = hint !== undefined; at >= 0; at--) {
      const hinted = ((hint ?? 0) >> at) & 1;
      const found = bit(start + (agrees ? (1 + hinted) << 8 : 0) + node);
      agrees &&= found === hinted;
      node = node * 2 + found;
    }
    return node;
  };

  const reps = [0, 0, 0, 0];
  for (let at = 0, state = 0; at < size; ) {
    const posState = at & 3;
    let count = 1;
    if (!bit(IS_MATCH + state * 4 + posState)) {
      out[at] = literal(at && out[at - 1], state < 7 ? undefined : out[at - reps[0] - 1]);
      at++;
      state = state < 4 ? 0 : state < 10 ? state - 3 : state - 6;
      continue;
    }
    if (!bit(IS_REP + state)) {
      count = 2 + length(LEN, posState);
      reps.copyWithin(1, 0)[0] = distance(count - 2);
      state = state < 7 ? 7 : 10;
    } else {
      const rep =
        bit(IS_REP_G0 + state) && 1 + (bit(IS_REP_G1 + state) && 1 + bit(IS_REP_G2 + state));
      const isShort = rep === 0 && !bit(IS_REP0_LONG + state * 4 + posState);
      reps.unshift(...reps.splice(rep, 1));
      if (!isShort) count = 2 + length(REP_LEN, posState);
      state = state < 7 ? (isShort ? 9 : 8) : 11;
    }
    for (; count > 0; count--, at++) out[at] = out[at - reps[0] - 1];
  }
  return out;
}
