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

/**
 * The position of the next byte that is below `limit`, not ASCII, or one of three others. All four are
 * `repeated` ASCII bytes. There must be such a byte, with three more after it.
 */
export function nextStop(
  view: DataView,
  from: number,
  limit: number,
  a: number,
  b: number,
  c: number,
): number {
  for (let position = from; ; position += 4) {
    const word = view.getInt32(position, true);
    // A subtraction sets the top bit of the first byte that has to borrow. Later marks may be false.
    const equal = ((word ^ a) - ONES) | ((word ^ b) - ONES) | ((word ^ c) - ONES);
    const marks = (word | (word - limit) | equal) & ~LOW_BITS;
    if (marks !== 0) return position + bytesBeforeMark(marks);
  }
}

function bytesBeforeMark(marks: number): number {
  const firstMark = marks & (0 - marks);
  return (31 - Math.clz32(firstMark)) >> 3;
}

export function isOddCount(marks: number): boolean {
  return (Math.imul(marks >>> 7, ONES) & (1 << 24)) !== 0;
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}
