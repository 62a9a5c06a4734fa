// A decoder for `.lzma` files, which are a fifth smaller than gzip's. Browsers have no synchronous
// decompression, and the decoders on npm would use up half of what LZMA saves.
//
// It reads only what `scripts/pack.js` writes: a known size, and the usual lc=3, lp=0 and pb=2.

const HEADER_BYTES = 13;
/** A state says which of the last few items were literals. From this one on, the last was a match. */
const AFTER_MATCH = 7;

/** The chances, out of 2048, that the bits of some contexts are 0. Each adapts as it is used. */
const chances = (contexts: number) => new Uint16Array(contexts).fill(1024);

/** Reads bits that were range coded. */
class Bits {
  readonly #bytes: Uint8Array;
  #at = HEADER_BYTES + 5;
  // Both are unsigned, but are kept as signed 32-bit numbers, which runtimes do not box.
  #range = -1;
  #code: number;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
    this.#code = new DataView(bytes.buffer, bytes.byteOffset).getInt32(HEADER_BYTES + 1);
  }

  bit(model: Uint16Array, context: number): number {
    const chance = model[context] ?? 0;
    const bit = this.#split(Math.imul(this.#range >>> 11, chance), false);
    model[context] = bit === 0 ? chance + ((2048 - chance) >> 5) : chance - (chance >> 5);
    return bit;
  }

  /** A number whose highest bit comes first. The bits so far are the context of the next one. */
  number(model: Uint16Array, base: number, width: number): number {
    let tree = 1;
    while (tree < 1 << width) tree = 2 * tree + this.bit(model, base + tree);
    return tree - (1 << width);
  }

  /** The same, with the lowest bit first. */
  reversed(model: Uint16Array, base: number, width: number): number {
    const number = this.number(model, base, width);
    let reversed = 0;
    for (let bit = 0; bit < width; bit += 1) reversed = 2 * reversed + ((number >> bit) & 1);
    return reversed;
  }

  /** A number whose bits are as likely 0 as 1. */
  plain(width: number): number {
    let number = 0;
    for (let bit = 0; bit < width; bit += 1) number = 2 * number + this.#split(this.#range >>> 1, true);
    return number;
  }

  /** How long a match is. `phase` is the lowest two bits of the position. */
  length(model: Uint16Array, phase: number): number {
    if (this.bit(model, 0) === 0) return 2 + this.number(model, 8 + 8 * phase, 3);
    if (this.bit(model, 1) === 0) return 10 + this.number(model, 40 + 8 * phase, 3);
    return 18 + this.number(model, 72, 8);
  }

  #split(bound: number, isHalf: boolean): number {
    const bit = this.#code >>> 0 < bound >>> 0 ? 0 : 1;
    if (bit === 1) this.#code = (this.#code - bound) | 0;
    this.#range = bit === 0 || isHalf ? bound : (this.#range - bound) | 0;
    if (this.#range >>> 24 === 0) {
      this.#range <<= 8;
      this.#code = (this.#code << 8) | (this.#bytes[this.#at++] ?? 0);
    }
    return bit;
  }
}

export function decompress(bytes: Uint8Array): Uint8Array<ArrayBuffer> {
  const out = new Uint8Array(new DataView(bytes.buffer, bytes.byteOffset).getUint32(5, true));
  const bits = new Bits(bytes);
  const [isMatch, isLong, isRepeat, literals] = [chances(48), chances(48), chances(48), chances(8 * 0x300)];
  const [newLengths, repeatLengths, slots, lowBits] = [chances(328), chances(328), chances(256), chances(144)];
  /** The four latest distances, less one. */
  const recent = [0, 0, 0, 0];

  const literal = (at: number, state: number): number => {
    const base = 0x300 * ((out[at - 1] ?? 0) >> 5);
    const expected = state < AFTER_MATCH ? 0 : (out[at - (recent[0] ?? 0) - 1] ?? 0);
    let tree = 1;
    // After a match, the byte that would have continued it is a context too, for as long as it agrees.
    for (let shift = 7, agrees = state >= AFTER_MATCH; shift >= 0; shift -= 1) {
      const guess = (expected >> shift) & 1;
      const bit = bits.bit(literals, base + tree + (agrees ? 0x100 << guess : 0));
      agrees &&= bit === guess;
      tree = 2 * tree + bit;
    }
    return tree;
  };
  const distance = (length: number): number => {
    const slot = bits.number(slots, 64 * Math.min(length - 2, 3), 6);
    if (slot < 4) return slot;
    const width = (slot >> 1) - 1;
    const high = (2 + (slot & 1)) << width;
    return high + (slot < 14 ? bits.reversed(lowBits, high - slot, width) : 16 * bits.plain(width - 4) + bits.reversed(lowBits, 128, 4));
  };

  for (let at = 0, state = 0; at < out.length; ) {
    const phase = at & 3;
    if (bits.bit(isMatch, 4 * state + phase) === 0) {
      out[at] = literal(at, state);
      at += 1;
      state = state < 10 ? Math.max(state - 3, 0) : state - 6;
      continue;
    }
    let length = 1;
    if (bits.bit(isRepeat, 4 * state) === 0) {
      length = bits.length(newLengths, phase);
      recent.copyWithin(1, 0)[0] = distance(length);
      state = state < AFTER_MATCH ? 7 : 10;
    } else {
      let age = 0;
      while (age < 3 && bits.bit(isRepeat, 4 * state + 1 + age) === 1) age += 1;
      const repeated = recent[age] ?? 0;
      recent.copyWithin(1, 0, age)[0] = repeated;
      if (age > 0 || bits.bit(isLong, 4 * state + phase) === 1) length = bits.length(repeatLengths, phase);
      state = state >= AFTER_MATCH ? 11 : length > 1 ? 8 : 9;
    }
    for (const end = at + length, back = (recent[0] ?? 0) + 1; at < end; at += 1) out[at] = out[at - back] ?? 0;
  }
  return out;
}
