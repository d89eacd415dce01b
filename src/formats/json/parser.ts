import { DwObject, EMPTY_OBJECT } from '../../values/object.ts';
import { type FieldNames, NO_FIELDS } from '../../values/sequence.ts';
import { Shape } from '../../values/shape.ts';
import type { Value } from '../../values/value.ts';
import { Phrase } from '../io/phrase.ts';
import { put } from '../io/put.ts';
import { MAX_DEPTH, TOO_DEEP } from '../limits.ts';
import type { KeyNode } from './key-tree.ts';
import {
  CLOSE_ARRAY,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  JsonScanner,
  OPEN_ARRAY,
  OPEN_OBJECT,
  QUOTE,
} from './scanner.ts';

const LETTER_F = 102;
const LETTER_N = 110;
const LETTER_T = 116;

/** An object with more keys than this, or longer ones, is likely to be keyed by data. */
const MAX_EXPECTED_KEYS = 512;
const MAX_LEAD_BYTES = 300;

/** Parses a value that lies within the window. It keeps key order, repeated keys and every digit. */
export class JsonParser extends JsonScanner {
  /** `owner` is the key that the value belongs to. An object's other `fields` are checked, and left null. */
  value(owner: KeyNode, depth: number, fields?: FieldNames): Value {
    switch (this.peek()) {
      case QUOTE:
        return this.string();
      case OPEN_OBJECT:
        return this.object(owner.inner(), depth + 1, fields);
      case OPEN_ARRAY:
        return this.array(owner, depth + 1);
      case LETTER_T:
        return this.word('true', true);
      case LETTER_F:
        return this.word('false', false);
      case LETTER_N:
        return this.word('null', null);
      default:
        return this.number();
    }
  }

  /** Reads an opening bracket, and says whether anything comes before the closing one. */
  enter(closing: number, depth: number): boolean {
    this.checkDepth(depth);
    this.position++;
    const byte = this.peek();
    if (byte === 0) throw this.unexpected(`"${String.fromCharCode(closing)}" or more data`);
    if (byte !== closing) return true;
    this.position++;
    return false;
  }

  /** Reads a comma or the closing bracket, and says whether it was a comma. */
  hasMore(closing: number): boolean {
    const byte = this.peek();
    if (byte !== COMMA && byte !== closing) throw this.unexpected(`"," or "${String.fromCharCode(closing)}"`);
    this.position++;
    return byte === COMMA;
  }

  /** Reads a key and its colon. */
  key(): string {
    if (this.peek() !== QUOTE) throw this.unexpected('a key in double quotes');
    const name = this.string();
    if (this.peek() !== COLON) throw this.unexpected('":"');
    this.position++;
    return name;
  }

  private checkDepth(depth: number): void {
    if (depth > MAX_DEPTH) throw this.errorAt(this.position, TOO_DEEP);
  }

  private array(owner: KeyNode, depth: number): Value[] {
    const items: Value[] = [];
    for (let more = this.enter(CLOSE_ARRAY, depth); more; more = this.hasMore(CLOSE_ARRAY)) {
      items.push(this.value(owner, depth));
    }
    return items;
  }

  private object(first: KeyNode, depth: number, fields: FieldNames | undefined): DwObject {
    this.checkDepth(depth);
    const values = new Array<Value>(first.size);
    let count = 0;
    let node = first;
    for (;;) {
      let next = node.expected;
      if (next === undefined || !this.skipPhrase(next.lead!)) {
        const start = this.position;
        if (!(count === 0 ? this.enter(CLOSE_OBJECT, depth) : this.hasMore(CLOSE_OBJECT))) break;
        const name = this.key();
        next = count < MAX_EXPECTED_KEYS ? this.learnKey(node, name, start) : undefined;
        if (next === undefined) return this.restOfObject(node, name, values.slice(0, count), depth);
      }
      node = next;
      const isWanted = fields === undefined || node.isAmong(fields);
      put(values, count++, isWanted ? this.value(node, depth) : this.skip(node, depth));
    }
    if (count === 0) return EMPTY_OBJECT;
    if (values.length !== count) values.length = count;
    first.size = count;
    return new DwObject(node.shape(), values);
  }

  /** Refuses whatever `value` does, but builds next to nothing. */
  private skip(owner: KeyNode, depth: number): null {
    const first = this.peek();
    if (first === QUOTE) {
      this.string(false);
    } else if (first === OPEN_ARRAY) {
      let more = this.enter(CLOSE_ARRAY, depth + 1);
      for (; more; more = this.hasMore(CLOSE_ARRAY)) this.skip(owner, depth + 1);
    } else {
      this.value(owner, depth, NO_FIELDS);
    }
    return null;
  }

  /** The node of the key whose lead has just been read, from `start`; `undefined` if it is not remembered. */
  private learnKey(previous: KeyNode, name: string, start: number): KeyNode | undefined {
    this.peek();
    const end = this.position;
    const isUsual = end - start <= MAX_LEAD_BYTES && !name.includes('\0');
    const node = isUsual ? previous.child(name) : undefined;
    if (node === undefined) return undefined;
    this.position = start;
    if (node.lead === undefined || !this.skipPhrase(node.lead))
      node.lead = new Phrase(this.decode(start, end));
    this.position = end;
    return node;
  }

  /** Goes on without remembering keys, from the value of `name`. */
  private restOfObject(node: KeyNode, name: string, values: Value[], depth: number): DwObject {
    const names = [...node.names(), name];
    values.push(this.value(node, depth));
    while (this.hasMore(CLOSE_OBJECT)) {
      names.push(this.key());
      values.push(this.value(node, depth));
    }
    return new DwObject(Shape.of(names), values);
  }
}
