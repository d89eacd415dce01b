import type { Binary } from '../../values/binary.ts';

const CHUNK_BYTES = 1 << 16;

/** Every position of `needle`, without holding all of the bytes. */
export function* positionsOf(needle: Buffer, body: Binary): Generator<number, void> {
  for (let offset = 0; offset < body.length; offset += CHUNK_BYTES) {
    const chunk = body.bytes(offset, offset + CHUNK_BYTES + needle.length - 1);
    for (let index = chunk.indexOf(needle); index >= 0; index = chunk.indexOf(needle, index + 1))
      yield offset + index;
  }
}
