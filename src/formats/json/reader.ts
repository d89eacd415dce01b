import { ObjectBuilder } from '../../values/object.ts';
import type { Cursor, FieldNames } from '../../values/sequence.ts';
import { storedArray } from '../../values/stored-sequence.ts';
import type { DwArray, Value } from '../../values/value.ts';
import type { Input } from '../io/input.ts';
import { WINDOW_BYTES } from '../io/window.ts';
import { EAGER_BYTES } from '../limits.ts';
import { endOfArray } from './array-end.ts';
import { KeyNode } from './key-tree.ts';
import { JsonParser } from './parser.ts';
import { CLOSE_ARRAY, CLOSE_OBJECT, CUT_OFF, OPEN_ARRAY, OPEN_OBJECT, QUOTE } from './scanner.ts';

/** A long value deeper than this is held in memory: each lazy level costs a pass over it. */
const MAX_LAZY_DEPTH = 8;

/** Empty input is null. */
export function readJson(input: Input): Value {
  const isSmall = input.bytes.length <= EAGER_BYTES;
  const reader = new JsonReader(input, input.start, isSmall ? EAGER_BYTES : undefined);
  if (reader.isAtEnd()) return null;
  if (!isSmall && reader.peek() === OPEN_ARRAY) {
    return arrayAt(input, reader.offset + reader.position, input.bytes.length, 1);
  }
  const value = reader.anyValue(0, WINDOW_BYTES);
  reader.expectEnd();
  return value;
}

/** Moves the window through a document. An array too long for it is passed over, to be read on demand. */
class JsonReader extends JsonParser {
  /** A container longer than `wholeBytes` is read part by part. */
  anyValue(depth: number, wholeBytes: number, fields?: FieldNames): Value {
    for (;;) {
      const first = this.nextToken();
      const start = this.position;
      try {
        return this.value(KeyNode.root(), depth, fields);
      } catch (error) {
        if (error !== CUT_OFF) throw error;
      }
      this.position = start;
      if (start === 0 && this.end >= wholeBytes && depth < MAX_LAZY_DEPTH) {
        if (first === OPEN_ARRAY) return this.longArray(depth + 1);
        if (first === OPEN_OBJECT) return this.longObject(depth + 1);
      }
      this.extendFrom(start);
    }
  }

  /** As `peek`, but goes on past the end of the window. */
  nextToken(): number {
    do this.peek();
    while (this.keepMargin());
    return this.bytes[this.position]!;
  }

  isAtEnd(): boolean {
    return this.nextToken() === 0 && this.position === this.end;
  }

  expectEnd(): void {
    if (this.isAtEnd()) return;
    const problem =
      'there is more after the end of the JSON value. Read one value per line as application/x-ndjson';
    throw this.errorAt(this.position, problem);
  }

  /** Runs a step again, with more input, for as long as the window cuts it off. */
  whole<T>(step: () => T): T {
    for (;;) {
      const start = this.position;
      try {
        return step();
      } catch (error) {
        if (error !== CUT_OFF) throw error;
      }
      this.extendFrom(start);
    }
  }

  continues(closing: number): boolean {
    this.nextToken();
    return this.hasMore(closing);
  }

  protected override leastRecordLength(): number {
    return this.bytes[0] === QUOTE ? this.distanceTo(QUOTE) : this.end;
  }

  private longObject(depth: number): Value {
    const fields = new ObjectBuilder();
    let more = this.whole(() => this.enter(CLOSE_OBJECT, depth));
    for (; more; more = this.continues(CLOSE_OBJECT)) {
      const name = this.whole(() => this.key());
      fields.add(name, this.anyValue(depth, WINDOW_BYTES));
    }
    return fields.build();
  }

  private longArray(depth: number): Value {
    const start = this.offset;
    const end = endOfArray(this.input, start);
    this.moveTo(end);
    return arrayAt(this.input, start, end, depth);
  }
}

function arrayAt(input: Input, start: number, end: number, depth: number): DwArray {
  return storedArray(end - start, (fields) => new JsonItems(new JsonReader(input, start), depth, fields));
}

class JsonItems implements Cursor {
  private readonly reader: JsonReader;
  private readonly depth: number;
  private readonly fields: FieldNames | undefined;
  private more: boolean;

  constructor(reader: JsonReader, depth: number, fields: FieldNames | undefined) {
    this.fields = fields;
    this.reader = reader;
    this.depth = depth;
    this.more = reader.whole(() => reader.enter(CLOSE_ARRAY, depth));
  }

  next(): Value | undefined {
    const { reader, depth } = this;
    if (!this.more) {
      if (depth === 1) reader.expectEnd();
      return undefined;
    }
    const item = reader.anyValue(depth, EAGER_BYTES, this.fields);
    this.more = reader.continues(CLOSE_ARRAY);
    return item;
  }
}
