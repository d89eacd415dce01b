import type { Input } from '../io/input.ts';
import { WINDOW_BYTES } from '../io/window.ts';
import { bytesEqualTo, isOddCount, repeated } from '../io/words.ts';
import { BACKSLASH, BACKSLASHES, CLOSE_ARRAY, OPEN_ARRAY, QUOTE, QUOTES } from './scanner.ts';

const OPENINGS = repeated(OPEN_ARRAY);
const CLOSINGS = repeated(CLOSE_ARRAY);

/** V8 optimises a long first run before it has seen the end of the loop, and then gives up at each end. */
const MAX_RUN_WORDS = 256;

/** Matches brackets and nothing more: what lies between them is checked when it is read. */
export function endOfArray(input: Input, start: number): number {
  const matcher = new BracketMatcher();
  for (let offset = start; offset < input.bytes.length; offset += WINDOW_BYTES) {
    const end = matcher.scan(input.bytes.copyInto(matcher.bytes, offset));
    if (end !== undefined) return offset + end;
  }
  throw input.errorAt(start, 'this array has no closing "]"');
}

class BracketMatcher {
  readonly bytes = new Uint8Array(WINDOW_BYTES);
  private readonly words = new Int32Array(this.bytes.buffer);
  private depth = 0;
  private isInString = false;
  private isEscaped = false;

  /** Takes the first `count` of `bytes`, and gives the position after the closing bracket if it is among them. */
  scan(count: number): number | undefined {
    for (let index = 0; index < count; ) {
      if (!this.isEscaped) index = this.skipPlainWords(index >> 2, count >> 2) << 2;
      for (const wordEnd = Math.min(index + 4, count); index < wordEnd; index++) {
        if (this.closesArray(this.bytes[index]!)) return index + 1;
      }
    }
    return undefined;
  }

  /** Where there is no bracket or backslash, only the number of quotes matters. */
  private skipPlainWords(start: number, end: number): number {
    const { words } = this;
    let quotes = 0;
    const stop = Math.min(start + MAX_RUN_WORDS, end);
    let index = start;
    for (; index < stop; index++) {
      const word = words[index]!;
      if (bytesEqualTo(word, OPENINGS) | bytesEqualTo(word, CLOSINGS) | bytesEqualTo(word, BACKSLASHES))
        break;
      quotes ^= bytesEqualTo(word, QUOTES);
    }
    if (isOddCount(quotes)) this.isInString = !this.isInString;
    return index;
  }

  private closesArray(byte: number): boolean {
    if (this.isEscaped) this.isEscaped = false;
    else if (byte === BACKSLASH) this.isEscaped = true;
    else if (byte === QUOTE) this.isInString = !this.isInString;
    else if (byte === OPEN_ARRAY && !this.isInString) this.depth++;
    else if (byte === CLOSE_ARRAY && !this.isInString) this.depth--;
    return this.depth === 0;
  }
}
