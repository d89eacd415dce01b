// Tests on four bytes at once. Each marks the bytes that it finds by their top bits.

const ONES = 0x01010101;
const LOW_BITS = 0x7f7f7f7f;

export function bytesEqualTo(word: number, byte: number): number {
  const difference = word ^ Math.imul(byte, ONES);
  return ~(((difference & LOW_BITS) + LOW_BITS) | difference | LOW_BITS);
}

export function isOddCount(marks: number): boolean {
  return (Math.imul(marks >>> 7, ONES) & (1 << 24)) !== 0;
}
