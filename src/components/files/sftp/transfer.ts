// Many requests are kept in flight, so that speed depends on the line and not on the round trip.
import { type Binary, BinaryBuilder } from '../../../values/binary.ts';
import { isFault } from '../engine/errors.ts';
import type { Channel } from './channel.ts';
import { SFTP_ERRORS } from './login.ts';

/** Every server takes packets of this size. */
const CHUNK_BYTES = 32_000;
const REQUESTS_IN_FLIGHT = 96;

export interface RemoteFile {
  readonly channel: Channel;
  readonly handle: Buffer;
  readonly path: string;
}

/** Reads to the end, which may lie beyond `expectedSize`. */
export async function download(file: RemoteFile, expectedSize: number): Promise<Binary> {
  const content = new BinaryBuilder();
  const inFlight: Promise<Buffer>[] = [];
  const spare: Buffer[] = [];
  let position = 0;
  try {
    for (;;) {
      while (inFlight.length < REQUESTS_IN_FLIGHT && (position <= expectedSize || inFlight.length === 0)) {
        inFlight.push(watched(readChunk(file, spare.pop() ?? Buffer.allocUnsafeSlow(CHUNK_BYTES), position)));
        position += CHUNK_BYTES;
      }
      const chunk = await inFlight.shift()!;
      content.append(chunk);
      if (chunk.length < CHUNK_BYTES) return content.build();
      spare.push(chunk);
    }
  } finally {
    await Promise.allSettled(inFlight);
  }
}

/** A server may send less than it was asked for. Only an empty answer is the end of the file. */
async function readChunk(
  { channel, handle, path }: RemoteFile,
  buffer: Buffer,
  position: number,
): Promise<Buffer> {
  let filled = 0;
  while (filled < buffer.length) {
    const count = await channel.request<number>('read', path, (done) =>
      channel.sftp.read(handle, buffer, filled, buffer.length - filled, position + filled, done),
    );
    if (count === 0) break;
    filled += count;
  }
  return buffer.subarray(0, filled);
}

export async function upload(
  { channel, handle, path }: RemoteFile,
  content: Binary,
  start: number,
): Promise<void> {
  const inFlight: Promise<void>[] = [];
  try {
    for (let offset = 0; offset < content.length; offset += CHUNK_BYTES) {
      const chunk = content.bytes(offset, offset + CHUNK_BYTES);
      const written = channel.request('write', path, (done) =>
        channel.sftp.write(handle, chunk, 0, chunk.length, start + offset, done),
      );
      if (inFlight.push(watched(written)) >= REQUESTS_IN_FLIGHT) await inFlight.shift();
    }
    await Promise.all(inFlight);
  } catch (error) {
    await Promise.allSettled(inFlight);
    // The protocol's usual version has no status for a full disk.
    throw isFault(error, 'refused')
      ? SFTP_ERRORS.of('full', `${error.message}. The server's disk may be full`, error)
      : error;
  }
}

/** For a promise that may fail before its turn to be awaited comes. */
function watched<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => {});
  return promise;
}
