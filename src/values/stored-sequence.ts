import { IN_MEMORY_BYTES } from './binary.ts';
import { type Cursor, type FieldNames, Sequence } from './sequence.ts';
import type { DwArray } from './value.ts';

const PASSES_BEFORE_KEEPING = 5;
const MAX_KEPT_BYTES = 16 << 20;

/**
 * An array that is decoded from bytes on each pass. One of moderate size that is passed over again and
 * again is a look-up table, so it is then kept in memory.
 */
export abstract class StoredSequence extends Sequence {
  private readonly byteLength: number;
  private passes = 0;

  constructor(byteLength: number) {
    super();
    this.byteLength = byteLength;
  }

  override open(fields?: FieldNames): Cursor {
    if (++this.passes === PASSES_BEFORE_KEEPING && this.byteLength <= MAX_KEPT_BYTES) this.toArray();
    return super.open(fields);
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
  const items = new ParsedSequence(byteLength, start);
  return byteLength <= IN_MEMORY_BYTES ? items.toArray() : items;
}
