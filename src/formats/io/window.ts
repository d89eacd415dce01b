import { MAX_RECORD_BYTES } from '../limits.ts';
import type { Input } from './input.ts';
import type { Phrase } from './phrase.ts';
import { viewOf } from './words.ts';

export const WINDOW_BYTES: number = 1 << 16;
const MARGIN_BYTES = 1 << 11;
/** Room for the zero, and for the rest of a word that starts there. */
const PADDING_BYTES = 4;

/** Codes, such as countries and flags, come again and again. Each is made once, and found by its bytes. */
const CODE_SLOT_BITS = 10;
const codeWords = new Int32Array(1 << CODE_SLOT_BITS);
const codes = new Array<string>(1 << CODE_SLOT_BITS).fill('');

/**
 * The part of an input that a reader is working on. Readers scan `bytes`, and cut ASCII text out of
 * `latin1`, which is far quicker than decoding each piece. A zero follows the last byte, so that a
 * scanning loop needs no test for the end.
 */
export class Window {
  readonly input: Input;
  bytes: Buffer;
  view: DataView;
  /** The same bytes, one character each. */
  latin1 = '';
  /** Where `bytes` starts in the input. */
  offset = 0;
  end = 0;
  position = 0;
  /** Whether the input ends where the window does. */
  isLast = false;

  constructor(input: Input, offset: number, size: number = WINDOW_BYTES) {
    this.input = input;
    this.bytes = Buffer.allocUnsafe(Math.min(size, input.bytes.length - offset) + PADDING_BYTES);
    this.view = viewOf(this.bytes);
    this.moveTo(offset);
  }

  moveTo(offset: number): void {
    const { bytes, input } = this;
    this.offset = offset;
    this.end = input.bytes.copyInto(bytes.subarray(0, bytes.length - PADDING_BYTES), offset);
    this.isLast = offset + this.end >= input.bytes.length;
    bytes[this.end] = 0;
    this.latin1 = bytes.toString('latin1', 0, this.end);
  }

  /** Moves on if little is left, so that a record is seldom cut off and read again. Says whether it did. */
  keepMargin(): boolean {
    if (this.end - this.position >= MARGIN_BYTES || this.isLast) return false;
    this.moveTo(this.offset + this.position);
    this.position = 0;
    return true;
  }

  /** Moves to a record that was cut off at the window's end, and grows if that record filled the window. */
  extendFrom(start: number): void {
    if (start === 0) this.grow();
    this.moveTo(this.offset + start);
    this.position = 0;
  }

  /** How long the record that fills the window is at least. It spares reading one that will be refused. */
  protected leastRecordLength(): number {
    return this.end;
  }

  /** From the window's start to the first of these bytes that is near its end or after it. */
  protected distanceTo(...wanted: number[]): number {
    const { bytes } = this.input;
    const limit = Math.min(MAX_RECORD_BYTES, bytes.length - this.offset);
    const piece = Buffer.allocUnsafe(WINDOW_BYTES);
    for (let distance = Math.max(this.end - MARGIN_BYTES, 0); distance < limit; distance += piece.length) {
      const filled = piece.subarray(0, bytes.copyInto(piece, this.offset + distance));
      const found = wanted.map((byte) => filled.indexOf(byte)).filter((index) => index >= 0);
      if (found.length > 0) return distance + Math.min(...found);
    }
    return limit;
  }

  private grow(): void {
    const least = Math.max(this.leastRecordLength(), this.end);
    if (least >= MAX_RECORD_BYTES) {
      const problem = `a record is longer than ${MAX_RECORD_BYTES >> 20} MiB. Is a closing quote missing?`;
      throw this.input.errorAt(this.offset, problem);
    }
    const wanted = Math.max(this.end * 4, least + WINDOW_BYTES);
    const size = Math.min(wanted, MAX_RECORD_BYTES, this.input.bytes.length - this.offset);
    this.bytes = Buffer.allocUnsafe(size + PADDING_BYTES);
    this.view = viewOf(this.bytes);
  }

  /** Moves past the phrase, if it comes next. It must hold no zero. */
  skipPhrase({ length, words, lastMask }: Phrase): boolean {
    const { view, position } = this;
    const last = words.length - 1;
    for (let index = 0; index < last; index++) {
      if (view.getInt32(position + index * 4, true) !== words[index]) return false;
    }
    if ((view.getInt32(position + last * 4, true) & lastMask) !== words[last]) return false;
    this.position = position + length;
    return true;
  }

  /** Text that is all ASCII, with no zero. */
  ascii(start: number, end: number): string {
    const length = end - start;
    if (length > 4 || length === 0) return this.latin1.slice(start, end);
    const word = this.view.getInt32(start, true) << (32 - 8 * length);
    const slot = Math.imul(word ^ (word >>> 15), 0x9e3779b1) >>> (32 - CODE_SLOT_BITS);
    if (codeWords[slot] !== word) {
      codeWords[slot] = word;
      codes[slot] = this.latin1.slice(start, end);
    }
    return codes[slot]!;
  }

  /** Text that may hold more than ASCII. */
  decode(start: number, end: number): string {
    const text = this.bytes.toString('utf8', start, end);
    if (!text.includes('\ufffd')) return text;
    return this.input.decode(this.bytes.subarray(start, end), this.offset + start);
  }
}
