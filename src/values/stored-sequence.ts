import { IN_MEMORY_BYTES } from './binary.ts';
import { RecomputedSequence } from './recomputed-sequence.ts';
import { type Cursor, collect, type FieldNames } from './sequence.ts';
import type { DwArray } from './value.ts';

const MODERATE_BYTES = 16 << 20;

/** An array that is decoded from bytes on each pass. */
export abstract class StoredSequence extends RecomputedSequence {
  private readonly byteLength: number;

  constructor(byteLength: number) {
    super();
    this.byteLength = byteLength;
  }

  protected keepIfModerate(): void {
    if (this.byteLength <= MODERATE_BYTES) this.keepIfRoom();
  }
}

class ParsedSequence extends StoredSequence {
  protected readonly start: (fields?: FieldNames) => Cursor;

  constructor(byteLength: number, start: (fields?: FieldNames) => Cursor) {
    super(byteLength);
    this.start = start;
  }
}

/** The items that a cursor parses from so many bytes: all at once if they are few, otherwise on demand. */
export function storedArray(byteLength: number, start: (fields?: FieldNames) => Cursor): DwArray {
  return byteLength <= IN_MEMORY_BYTES ? collect(start()) : new ParsedSequence(byteLength, start);
}
