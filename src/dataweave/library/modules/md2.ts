// MD2, from RFC 1319. The reference names it, and OpenSSL no longer has it.
import type { Binary } from '../../../values/binary.ts';

const BLOCK = 16;
const ROUNDS = 18;
const PI_DIGITS = 800;

let substitutions: Uint8Array | undefined;

/** By Machin's formula, with ten spare digits. */
function digitsOfPi(): number[] {
  const one = 10n ** BigInt(PI_DIGITS + 10);
  const arcCotangent = (x: bigint): bigint => {
    let sum = 0n;
    for (let power = one / x, n = 1n; power !== 0n; power /= -x * x, n += 2n) sum += power / n;
    return sum;
  };
  return Array.from(`${16n * arcCotangent(5n) - 4n * arcCotangent(239n)}`, Number);
}

/** The RFC's table is the bytes, shuffled with the digits of pi as the source of chance. */
function shuffledBytes(): Uint8Array {
  const digits = digitsOfPi();
  const below = (bound: number): number => {
    const width = `${bound - 1}`.length;
    const drawn = Number(digits.splice(0, width).join(''));
    return drawn < bound * Math.floor(10 ** width / bound) ? drawn % bound : below(bound);
  };
  const table = Uint8Array.from({ length: 256 }, (_, byte) => byte);
  for (let last = 1; last < table.length; last++) {
    const other = below(last + 1);
    [table[last], table[other]] = [table[other]!, table[last]!];
  }
  return table;
}

export function md2(content: Binary): Buffer {
  substitutions ??= shuffledBytes();
  const table = substitutions;
  const state = new Uint8Array(BLOCK * 3);
  const checksum = new Uint8Array(BLOCK);

  const mix = (block: Uint8Array): void => {
    for (let index = 0; index < BLOCK; index++) {
      state[BLOCK + index] = block[index]!;
      state[2 * BLOCK + index] = block[index]! ^ state[index]!;
    }
    for (let round = 0, carry = 0; round < ROUNDS; carry = (carry + round++) & 255) {
      for (let index = 0; index < state.length; index++) carry = state[index]! ^= table[carry]!;
    }
  };

  for (let start = 0; start <= content.length; start += BLOCK) {
    const bytes = content.bytes(start, start + BLOCK);
    const block = new Uint8Array(BLOCK).fill(BLOCK - bytes.length);
    block.set(bytes);
    mix(block);
    for (let index = 0; index < BLOCK; index++)
      checksum[index]! ^= table[block[index]! ^ checksum.at(index - 1)!]!;
  }
  mix(checksum);
  return Buffer.from(state.subarray(0, BLOCK));
}
