// Small files are read and written without waiting, which costs far less than a trip through the thread pool.
import fs from 'node:fs';
import { promisify } from 'node:util';
import { Binary, IN_MEMORY_BYTES } from '../../../values/binary.ts';
import { OpenFile } from '../../../values/open-file.ts';

const writeLater = promisify(fs.write);

/** A large file is not read: its descriptor stands for it. */
export function readContent(path: string): Binary {
  // Opening a pipe must not hang the process.
  const descriptor = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
  let kept = false;
  try {
    const { size } = fs.fstatSync(descriptor);
    kept = size > IN_MEMORY_BYTES;
    return kept
      ? Binary.inFile(new OpenFile(descriptor, path), size)
      : Binary.of(readSmall(descriptor, size));
  } finally {
    if (!kept) fs.closeSync(descriptor);
  }
}

/** Asking for one byte more finds out whether the size was true, which in /proc it is not. */
function readSmall(descriptor: number, size: number): Buffer {
  const buffer = Buffer.allocUnsafe(size + 1);
  const count = fs.readSync(descriptor, buffer, 0, buffer.length, null);
  const start = buffer.subarray(0, count);
  return count === size ? start : Buffer.concat([start, fs.readFileSync(descriptor)]);
}

/** `progress.written` tells the caller how far a failed write got. */
export function writeContent(
  descriptor: number,
  content: Binary,
  progress: { written: number } = { written: 0 },
): Promise<void> | undefined {
  if (content.length > IN_MEMORY_BYTES) return writeLarge(descriptor, content, progress);
  const bytes = content.bytes();
  while (progress.written < bytes.length) {
    progress.written += fs.writeSync(descriptor, bytes, progress.written);
  }
  return undefined;
}

async function writeLarge(descriptor: number, content: Binary, progress: { written: number }): Promise<void> {
  const buffer = Buffer.allocUnsafe(IN_MEMORY_BYTES);
  while (progress.written < content.length) {
    const count = content.copyInto(buffer, progress.written);
    const { bytesWritten } = await writeLater(descriptor, buffer, 0, count);
    progress.written += bytesWritten;
  }
}
