// Big-endian numbers and Java's modified UTF-8, as `DataInput` and `DataOutput` have them.
import { DataError } from '../../../values/data-error.ts';

const TWO_TO_32 = 2 ** 32;
const MAX_UTF_BYTES = 0xffff;
/** What modified UTF-8 spells differently: the zero character, and each half of a surrogate pair. */
const SPELT_DIFFERENTLY = /[\0\ud800-\udfff]/;
const SHORT_TEXT = 48;

export class Reader {
  position: number;
  private readonly buffer: Buffer;
  private readonly end: number;

  constructor(buffer: Buffer, start = 0, end: number = buffer.length) {
    this.buffer = buffer;
    this.position = start;
    this.end = end;
  }

  get remaining(): number {
    return this.end - this.position;
  }

  byte(): number {
    return this.buffer[this.advance(1)]!;
  }

  flag(): boolean {
    return this.byte() !== 0;
  }

  short(): number {
    return this.buffer.readUInt16BE(this.advance(2));
  }

  int(): number {
    return this.buffer.readInt32BE(this.advance(4));
  }

  /** For times and sequence numbers, which a double holds exactly. */
  long(): number {
    return this.int() * TWO_TO_32 + (this.int() >>> 0);
  }

  /** A view, not a copy. */
  bytes(length: number): Buffer {
    const start = this.advance(length);
    return this.buffer.subarray(start, this.position);
  }

  /** For a payload, which must not keep alive the much larger chunk that it came in. */
  ownBytes(length: number): Buffer {
    const view = this.bytes(length);
    return length > view.buffer.byteLength / 2 ? view : Buffer.from(view);
  }

  text(length: number = this.short()): string {
    const start = this.advance(length);
    const text = this.buffer.toString('utf8', start, this.position);
    return text.includes('\ufffd') ? decodeModified(this.buffer.subarray(start, this.position)) : text;
  }

  private advance(length: number): number {
    if (length < 0 || length > this.remaining) throw new DataError('a field runs past the end of its frame');
    this.position += length;
    return this.position - length;
  }
}

function decodeModified(bytes: Buffer): string {
  const units = Buffer.allocUnsafe(bytes.length * 2);
  let length = 0;
  for (let index = 0; index < bytes.length; ) {
    const first = bytes[index++]!;
    const following = Number(first >= 0x80) + Number(first >= 0xe0);
    let unit = following === 0 ? first : first & (0x3f >> following);
    if ((first >= 0x80 && first < 0xc0) || first >= 0xf0 || index + following > bytes.length) {
      return bytes.toString();
    }
    for (let count = 0; count < following; count++) unit = (unit << 6) | (bytes[index++]! & 0x3f);
    length = units.writeUInt16LE(unit, length);
  }
  return units.toString('utf16le', 0, length);
}

export class Writer {
  length = 0;
  private buffer: Buffer;

  constructor(capacity = 256) {
    this.buffer = Buffer.allocUnsafe(capacity);
  }

  byte(value: number): void {
    this.reserve(1);
    this.buffer[this.length++] = value;
  }

  flag(value: boolean): void {
    this.byte(value ? 1 : 0);
  }

  short(value: number): void {
    this.reserve(2);
    this.length = this.buffer.writeUInt16BE(value & 0xffff, this.length);
  }

  int(value: number): void {
    this.reserve(4);
    this.length = this.buffer.writeInt32BE(value | 0, this.length);
  }

  long(value: number): void {
    this.int(Math.floor(value / TWO_TO_32));
    this.int(value);
  }

  bytes(bytes: Uint8Array): void {
    this.reserve(bytes.length);
    this.buffer.set(bytes, this.length);
    this.length += bytes.length;
  }

  /** Preceded by its length in two bytes. */
  text(text: string): void {
    const start = this.length;
    this.short(0);
    const length = this.characters(text);
    if (length > MAX_UTF_BYTES) throw new DataError(`A name or header is longer than ${MAX_UTF_BYTES} bytes`);
    this.buffer.writeUInt16BE(length, start);
  }

  /** Preceded by its length in four bytes. */
  longText(text: string): void {
    const start = this.length;
    this.int(0);
    this.characters(text);
    this.fillInLength(start);
  }

  /** Puts the count of the bytes written after `start` into the four bytes at `start`. */
  fillInLength(start: number): void {
    this.buffer.writeInt32BE(this.length - start - 4, start);
  }

  result(): Buffer {
    return this.buffer.subarray(0, this.length);
  }

  private characters(text: string): number {
    const start = this.length;
    if (text.length > SHORT_TEXT && !SPELT_DIFFERENTLY.test(text)) {
      this.reserve(Buffer.byteLength(text));
      this.length += this.buffer.write(text, start);
      return this.length - start;
    }
    this.reserve(text.length * 3);
    const { buffer } = this;
    let end = start;
    for (let index = 0; index < text.length; index++) {
      const unit = text.charCodeAt(index);
      if (unit > 0 && unit < 0x80) {
        buffer[end++] = unit;
        continue;
      }
      if (unit < 0x800) buffer[end++] = 0xc0 | (unit >> 6);
      else {
        buffer[end++] = 0xe0 | (unit >> 12);
        buffer[end++] = 0x80 | ((unit >> 6) & 0x3f);
      }
      buffer[end++] = 0x80 | (unit & 0x3f);
    }
    this.length = end;
    return end - start;
  }

  private reserve(count: number): void {
    if (this.length + count <= this.buffer.length) return;
    const larger = Buffer.allocUnsafe(Math.max(this.buffer.length * 2, this.length + count + 256));
    this.buffer.copy(larger, 0, 0, this.length);
    this.buffer = larger;
  }
}
