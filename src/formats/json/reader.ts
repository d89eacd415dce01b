import { ObjectBuilder } from '../../values/object.ts';
import type { Cursor, FieldNames } from '../../values/sequence.ts';
import { StoredSequence } from '../../values/stored-sequence.ts';
import type { Value } from '../../values/value.ts';
import type { Input } from '../io/input.ts';
import { EAGER_BYTES } from '../limits.ts';
import { KeyNode } from './key-tree.ts';
import { JsonParser } from './parser.ts';
import { BACKSLASH, CLOSE_ARRAY, CLOSE_OBJECT, CUT_OFF, OPEN_ARRAY, OPEN_OBJECT, QUOTE } from './scanner.ts';

/** A long value deeper than this is held in memory: each lazy level costs a pass over it. */
const MAX_LAZY_DEPTH = 8;

/** Empty input is null. */
export function readJson(input: Input): Value {
  const isSmall = input.bytes.length <= EAGER_BYTES;
  const reader = new JsonReader(input, input.start, isSmall ? EAGER_BYTES : undefined);
  if (reader.isAtEnd()) return null;
  if (!isSmall && reader.peek() === OPEN_ARRAY) {
    return new JsonArray(input, reader.offset + reader.position, input.bytes.length, 1);
  }
  const value = reader.anyValue(0);
  reader.expectEnd();
  return value;
}

/** Moves the window through a document. An array too long for it is passed over, to be read on demand. */
class JsonReader extends JsonParser {
  anyValue(depth: number, fields?: FieldNames): Value {
    for (;;) {
      const first = this.nextToken();
      const start = this.position;
      try {
        return this.value(KeyNode.root(), depth, fields);
      } catch (error) {
        if (error !== CUT_OFF) throw error;
      }
      this.position = 0;
      if (start === 0 && this.end >= EAGER_BYTES && depth < MAX_LAZY_DEPTH) {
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
      this.position = 0;
    }
  }

  continues(closing: number): boolean {
    const isClear = this.peek() !== 0 && this.position + 1 < this.end;
    return isClear ? this.hasMore(closing) : this.whole(() => this.hasMore(closing));
  }

  private longObject(depth: number): Value {
    const fields = new ObjectBuilder();
    let more = this.whole(() => this.enter(CLOSE_OBJECT, depth));
    for (; more; more = this.continues(CLOSE_OBJECT)) {
      const name = this.whole(() => this.key());
      fields.add(name, this.anyValue(depth));
    }
    return fields.build();
  }

  private longArray(depth: number): Value {
    const start = this.offset;
    const end = endOfArray(this.input, start);
    this.moveTo(end);
    return new JsonArray(this.input, start, end, depth);
  }
}

/** Matches brackets and nothing more: what lies between them is checked when it is read. */
function endOfArray(input: Input, start: number): number {
  const bytes = Buffer.allocUnsafe(1 << 16);
  let depth = 0;
  let inString = false;
  let index = 0;
  for (let offset = start; offset < input.bytes.length; offset += bytes.length) {
    const count = input.bytes.copyInto(bytes, offset);
    for (; index < count; index++) {
      const byte = bytes[index];
      if (byte === QUOTE) inString = !inString;
      else if (byte === BACKSLASH) index++;
      else if (inString) continue;
      else if (byte === OPEN_ARRAY) depth++;
      else if (byte === CLOSE_ARRAY && --depth === 0) return offset + index + 1;
    }
    index -= count;
  }
  throw input.errorAt(start, 'this array has no closing "]"');
}

class JsonArray extends StoredSequence {
  private readonly input: Input;
  private readonly offset: number;
  private readonly depth: number;

  constructor(input: Input, offset: number, end: number, depth: number) {
    super(end - offset);
    this.input = input;
    this.offset = offset;
    this.depth = depth;
  }

  protected start(fields?: FieldNames): Cursor {
    return new JsonItems(new JsonReader(this.input, this.offset), this.depth, fields);
  }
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
    const item = reader.anyValue(depth, this.fields);
    this.more = reader.continues(CLOSE_ARRAY);
    return item;
  }
}
