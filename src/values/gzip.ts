// Streamed, so that large content goes from one spill file to another.
import { pipeline, Readable, type Transform } from 'node:stream';
import { createGunzip, createGzip } from 'node:zlib';
import { Binary, BinaryBuilder } from './binary.ts';

/** Content may unpack to this many times its size, or to the allowance if that is more. */
const MAX_EXPANSION = 200;
const EXPANSION_ALLOWANCE = 1 << 30;

export class ExpansionError extends Error {}

export function checkExpansion(size: number, packed: Binary): void {
  if (size <= Math.max(packed.length * MAX_EXPANSION, EXPANSION_ALLOWANCE)) return;
  throw new ExpansionError(`it unpacks to over ${MAX_EXPANSION} times its size, and over 1 GiB`);
}

export function streamOf(bytes: Binary): Readable {
  return Readable.from(bytes.chunks(), { objectMode: false });
}

/** An error reaches whoever reads the result. */
function through(transform: Transform, bytes: Binary): Readable {
  return pipeline(streamOf(bytes), transform, () => {});
}

export function gzip(bytes: Binary): Promise<Binary> {
  return Binary.from(through(createGzip(), bytes));
}

export async function gunzip(packed: Binary): Promise<Binary> {
  if (packed.length === 0) throw new Error('it is empty');
  const unpacked = new BinaryBuilder();
  for await (const chunk of through(createGunzip(), packed)) {
    unpacked.append(chunk);
    checkExpansion(unpacked.length, packed);
  }
  return unpacked.build();
}
