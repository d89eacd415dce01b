// Small files are read and written without waiting, which costs far less than a trip through the thread pool.
import fs from 'node:fs';
import { promisify } from 'node:util';
import { Binary, IN_MEMORY_BYTES } from '../../../values/binary.ts';
import { OpenFile } from '../../../values/open-file.ts';
import type { FileEntry } from '../engine/file-system.ts';

const writeLater = promisify(fs.write);

/** A large file is not read: its descriptor stands for it. */
export function readContent(path: string): Binary {
  return reading(path, (descriptor) => contentAt(descriptor, path, fs.fstatSync(descriptor).size));
}

/** One look after the reading shows any change since the listing. */
export function readUnchangedContent(listed: FileEntry): Binary | undefined {
  const { path, size } = listed;
  return reading(path, (descriptor) => {
    const bytes = size > IN_MEMORY_BYTES ? undefined : readSmall(descriptor, size);
    const now = fs.fstatSync(descriptor);
    if (now.size !== size || now.mtimeMs !== listed.modified || now.ino !== listed.local?.inode)
      return undefined;
    return bytes ? Binary.of(bytes) : contentAt(descriptor, path, size);
  });
}

function reading<T extends Binary | undefined>(path: string, read: (descriptor: number) => T): T {
  // Opening a pipe must not hang the process.
  const descriptor = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
  let content: T | undefined;
  try {
    content = read(descriptor);
    return content;
  } finally {
    // Content that was left in the file keeps the descriptor.
    if (!content || Buffer.isBuffer(content.source)) fs.closeSync(descriptor);
  }
}

function contentAt(descriptor: number, path: string, size: number): Binary {
  if (size > IN_MEMORY_BYTES) return Binary.inFile(new OpenFile(descriptor, path), size);
  return Binary.of(readSmall(descriptor, size));
}

/** A size of 0 may be untrue, as it is in /proc. */
function readSmall(descriptor: number, size: number): Buffer {
  if (size === 0) return fs.readFileSync(descriptor);
  const buffer = Buffer.allocUnsafe(size);
  let length = 0;
  while (length < size) {
    const count = fs.readSync(descriptor, buffer, length, size - length, length);
    if (count === 0) return buffer.subarray(0, length);
    length += count;
  }
  return buffer;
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
