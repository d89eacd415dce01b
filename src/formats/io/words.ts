// Tests on a word: four bytes, read as one little-endian integer. Each marks the bytes that it finds by their
// top bits.

const ONES = 0x01010101;
const LOW_BITS = 0x7f7f7f7f;

/** The word that is this byte four times. */
export function repeated(byte: number): number {
  return Math.imul(byte, ONES);
}

/** `wanted` is a `repeated` byte. */
export function bytesEqualTo(word: number, wanted: number): number {
  const difference = word ^ wanted;
  return ~(((difference & LOW_BITS) + LOW_BITS) | difference | LOW_BITS);
}

/** Marks the first byte that is below `limit`, not ASCII, or one of three. All four are `repeated` bytes. */
export function firstStop(word: number, limit: number, a: number, b: number, c: number): number {
  return (
    (word | (word - limit) | ((word ^ a) - ONES) | ((word ^ b) - ONES) | ((word ^ c) - ONES)) & ~LOW_BITS
  );
}

export function bytesBeforeMark(marks: number): number {
  return (31 - Math.clz32(marks & (0 - marks))) >> 3;
}

export function isOddCount(marks: number): boolean {
  return (Math.imul(marks >>> 7, ONES) & (1 << 24)) !== 0;
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}
