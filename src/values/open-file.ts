import { randomUUID } from 'node:crypto';
import { close, openSync, readSync, unlinkSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DataError } from './data-error.ts';

/** Large data cannot be put aside on disk. That is no fault of the data, and the same work may succeed later. */
export class SpillFailure extends Error {
  constructor(cause: unknown) {
    const reason = (cause as Error).message;
    super(`Cannot write a temporary file in ${tmpdir()} (${reason}). TMPDIR chooses the folder`, { cause });
  }
}

const closeWhenCollected = new FinalizationRegistry<number>((descriptor) => close(descriptor, () => {}));

/** Never touched, so it takes no real memory. It makes the collector count an open file as worth freeing. */
const BALLAST_BYTES = 1 << 20;

/** A file behind a value. A value can travel anywhere, so the file stays open until nothing refers to it. */
export class OpenFile {
  readonly ballast = Buffer.allocUnsafeSlow(BALLAST_BYTES);
  readonly descriptor: number;
  readonly label: string;
  readonly isBorrowed: boolean;
  appended = 0;

  /** Takes over the descriptor, unless it is borrowed from another thread. */
  constructor(descriptor: number, label: string, isBorrowed = false) {
    this.descriptor = descriptor;
    this.label = label;
    this.isBorrowed = isBorrowed;
    if (!isBorrowed) closeWhenCollected.register(this, descriptor);
  }

  /** A spill file. It has no name, so it leaves nothing behind after a crash. */
  static temporary(): OpenFile {
    const path = join(tmpdir(), `hinny-${randomUUID()}`);
    try {
      const descriptor = openSync(path, 'wx+', 0o600);
      unlinkSync(path);
      return new OpenFile(descriptor, 'A spill file');
    } catch (error) {
      throw new SpillFailure(error);
    }
  }

  append(bytes: Uint8Array): void {
    try {
      for (let done = 0; done < bytes.length; ) {
        done += writeSync(this.descriptor, bytes, done, bytes.length - done, this.appended + done);
      }
    } catch (error) {
      throw new SpillFailure(error);
    }
    this.appended += bytes.length;
  }

  /** Fills all of `target` from `position`. */
  readInto(target: Uint8Array, position: number): void {
    for (let done = 0; done < target.length; ) {
      const count = readSync(this.descriptor, target, done, target.length - done, position + done);
      if (count === 0) throw new DataError(`${this.label} became shorter while it was being read`);
      done += count;
    }
  }
}
