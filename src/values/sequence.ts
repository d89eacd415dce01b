import type { DwArray, Value } from './value.ts';

/** One pass over an array. `next` gives `undefined` at the end. */
export interface Cursor {
  next(): Value | undefined;
}

/** The only fields of each item that a pass will look at. A reader may leave anything in the others. */
export type FieldNames = ReadonlySet<string>;

export const NO_FIELDS: FieldNames = new Set();

/** An array that is not held in memory. Every `open` starts a new pass over the same items. */
export abstract class Sequence {
  protected items: readonly Value[] | undefined = undefined;

  protected abstract start(fields?: FieldNames): Cursor;

  /** The number of items, where that is known without a pass. */
  get knownLength(): number | undefined {
    return this.items?.length;
  }

  /** Whether `toArray` has kept the items. MEL may have edited them since. */
  get isHeld(): boolean {
    return this.items !== undefined;
  }

  open(fields?: FieldNames): Cursor {
    return this.items ? new ArrayCursor(this.items) : this.start(fields);
  }

  /** Reads every item into memory and keeps them, for work that needs all of them at once. */
  toArray(): readonly Value[] {
    this.items ??= collect(this.start());
    return this.items;
  }
}

class OpenedSequence extends Sequence {
  protected readonly start: () => Cursor;

  constructor(start: () => Cursor) {
    super();
    this.start = start;
  }
}

export class ArrayCursor implements Cursor {
  private readonly items: readonly Value[];
  private index = 0;

  constructor(items: readonly Value[]) {
    this.items = items;
  }

  next(): Value | undefined {
    return this.index < this.items.length ? this.items[this.index++] : undefined;
  }
}

/** The items that are left. */
export function collect(cursor: Cursor): Value[] {
  const items: Value[] = [];
  for (let item = cursor.next(); item !== undefined; item = cursor.next()) items.push(item);
  return items;
}

export function sequenceOf(start: () => Cursor): Sequence {
  return new OpenedSequence(start);
}

export function isArray(value: unknown): value is DwArray {
  return Array.isArray(value) || value instanceof Sequence;
}

export function cursorOf(array: DwArray, fields?: FieldNames): Cursor {
  return array instanceof Sequence ? array.open(fields) : new ArrayCursor(array);
}

export function itemsOf(array: DwArray): readonly Value[] {
  return array instanceof Sequence ? array.toArray() : array;
}
