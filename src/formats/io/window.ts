import { MAX_RECORD_BYTES } from '../limits.ts';
import type { Input } from './input.ts';

export const WINDOW_BYTES: number = 1 << 16;
const MARGIN_BYTES = 1 << 11;

/**
 * The part of an input that a reader is working on. Readers scan `bytes`, and cut ASCII text out of
 * `latin1`, which is far quicker than decoding each piece. A zero follows the last byte, so that a
 * scanning loop needs no test for the end.
 */
export class Window {
  readonly input: Input;
  bytes: Buffer;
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
    this.bytes = Buffer.allocUnsafe(Math.min(size, input.bytes.length - offset) + 1);
    this.moveTo(offset);
  }

  moveTo(offset: number): void {
    const { bytes, input } = this;
    this.offset = offset;
    this.end = input.bytes.copyInto(bytes.subarray(0, bytes.length - 1), offset);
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
  extendFrom(position: number): void {
    if (position === 0) {
      if (this.end >= MAX_RECORD_BYTES) {
        const problem = `a record is longer than ${MAX_RECORD_BYTES >> 20} MiB. Is a closing quote missing?`;
        throw this.input.errorAt(this.offset, problem);
      }
      const rest = this.input.bytes.length - this.offset;
      this.bytes = Buffer.allocUnsafe(Math.min(Math.max(this.end, 1) * 4, rest) + 1);
    }
    this.moveTo(this.offset + position);
  }

  /** Text that may hold more than ASCII. */
  decode(start: number, end: number): string {
    const text = this.bytes.toString('utf8', start, end);
    if (!text.includes('\ufffd')) return text;
    return this.input.decode(this.bytes.subarray(start, end), this.offset + start);
  }
}
