import { OpenFile } from './open-file.ts';

/** Content up to this size stays in memory; more goes to a file. */
export const IN_MEMORY_BYTES: number = 1 << 20;

const CHUNK_BYTES = 1 << 16;

/** Where in a file some bytes lie. */
export interface FilePlace {
  readonly file: OpenFile;
  readonly start: number;
}

/** Bytes in memory or in a file, which can be read any number of times, synchronously. */
export class Binary {
  readonly length: number;
  readonly source: Buffer | FilePlace;

  private constructor(source: Buffer | FilePlace, length: number) {
    this.source = source;
    this.length = length;
  }

  /** Does not copy: the caller must not change the bytes afterwards. */
  static of(bytes: Uint8Array): Binary {
    const buffer = Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    return new Binary(buffer, buffer.length);
  }

  static inFile(file: OpenFile, length: number, start = 0): Binary {
    return new Binary({ file, start }, length);
  }

  /** Drains a stream, spilling to a file if it is large. */
  static async from(stream: AsyncIterable<Uint8Array>): Promise<Binary> {
    const builder = new BinaryBuilder();
    for await (const chunk of stream) builder.append(chunk);
    return builder.build();
  }

  /** The bytes from `start` up to `end`, in memory; by default all of them. */
  bytes(start = 0, end: number = this.length): Buffer {
    const stop = Math.min(end, this.length);
    if (Buffer.isBuffer(this.source)) {
      return start === 0 && stop === this.length ? this.source : this.source.subarray(start, stop);
    }
    const buffer = Buffer.allocUnsafe(Math.max(stop - start, 0));
    this.copyInto(buffer, start);
    return buffer;
  }

  /** Some of the bytes, without a copy. */
  slice(start: number, end: number): Binary {
    const { source } = this;
    if (Buffer.isBuffer(source)) return Binary.of(source.subarray(start, end));
    return Binary.inFile(source.file, Math.max(Math.min(end, this.length) - start, 0), source.start + start);
  }

  /** Copies from `position` into `target`, and returns how many bytes that was: 0 at the end. */
  copyInto(target: Uint8Array, position: number): number {
    const count = Math.max(Math.min(target.length, this.length - position), 0);
    const { source } = this;
    if (!Buffer.isBuffer(source)) source.file.readInto(target.subarray(0, count), source.start + position);
    else if (count > 0) source.copy(target, 0, position, position + count);
    return count;
  }

  *chunks(size: number = CHUNK_BYTES): Generator<Buffer> {
    for (let start = 0; start < this.length; start += size) yield this.bytes(start, start + size);
  }
}

export interface ByteSink {
  /** The caller may reuse `bytes` once this returns. */
  append(bytes: Uint8Array): void;
}

export class BinaryBuilder implements ByteSink {
  length = 0;
  private held: Buffer[] = [];
  private file: OpenFile | undefined = undefined;

  append(bytes: Uint8Array): void {
    this.length += bytes.length;
    if (this.length <= IN_MEMORY_BYTES) {
      this.held.push(Buffer.from(bytes));
      return;
    }
    this.file ??= OpenFile.temporary();
    for (const chunk of this.held) this.file.append(chunk);
    this.held = [];
    this.file.append(bytes);
  }

  build(): Binary {
    if (this.file) return Binary.inFile(this.file, this.length);
    return Binary.of(this.held.length === 1 ? this.held[0]! : Buffer.concat(this.held));
  }
}
