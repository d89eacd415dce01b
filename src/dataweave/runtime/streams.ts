// Array operations that work at once on an array in memory, and lazily, in constant memory, on a stream.
import { RecomputedSequence } from '../../values/recomputed-sequence.ts';
import {
  type Cursor,
  collect,
  cursorOf,
  type FieldNames,
  isArray,
  itemsOf,
  NO_FIELDS,
  Sequence,
} from '../../values/sequence.ts';
import { untag } from '../../values/tagged.ts';
import type { DwArray, Value } from '../../values/value.ts';
import type { Predicate } from './coerce.ts';
import { concatArrays } from './concat.ts';
import { Range } from './range.ts';
import { MAX_COPIED_ITEMS, sliceOf, View } from './views.ts';

const MAX_EAGER_RANGE = 10_000;
const MODERATE_ITEMS = 200_000;

class Derived extends RecomputedSequence {
  protected readonly start: (fields?: FieldNames) => Cursor;

  constructor(start: (fields?: FieldNames) => Cursor) {
    super();
    this.start = start;
  }

  protected keepIfModerate(): void {
    let weight = 0;
    this.keepWhile((item) => {
      weight += Array.isArray(item) ? item.length + 1 : 1;
      return weight <= MODERATE_ITEMS;
    });
  }
}

export function isStream(array: Value): array is Sequence {
  if (!(array instanceof Sequence) || array instanceof View) return false;
  if (array instanceof Range) return array.knownLength > MAX_EAGER_RANGE;
  return !(array instanceof Derived && array.isHeld);
}

/** The array that `transform` makes of one pass over `source`: lazy if the source is. */
export function derive(source: DwArray, transform: (cursor: Cursor) => Cursor, fields?: FieldNames): DwArray {
  const compute = (): Cursor => transform(cursorOf(source, fields));
  return isStream(source) ? new Derived(compute) : collect(compute());
}

/** `fields` are the only ones of an item that `mapper` looks at, where that is known. */
export function mapItems(
  array: DwArray,
  mapper: (item: Value, index: number) => Value,
  fields?: FieldNames,
): DwArray {
  if (!isStream(array)) return itemsOf(array).map((item, index) => mapper(item, index));
  return new Derived(() => {
    const cursor = array.open(fields);
    let index = 0;
    return {
      next() {
        const item = cursor.next();
        return item === undefined ? undefined : mapper(item, index++);
      },
    };
  });
}

export function filterItems(array: DwArray, keeps: Predicate, fields?: FieldNames): DwArray {
  if (!isStream(array)) return itemsOf(array).filter(keeps);
  return new Derived((later) =>
    filtered(array.open(fields && later && new Set([...fields, ...later])), keeps),
  );
}

export function filtered(cursor: Cursor, keeps: Predicate): Cursor {
  let index = 0;
  return {
    next() {
      let item = cursor.next();
      while (item !== undefined && !keeps(item, index++)) item = cursor.next();
      return item;
    },
  };
}

/** Opens one level of arrays. */
export function flattenItems(array: DwArray): DwArray {
  if (isStream(array) || itemsOf(array).some((item) => isStream(untag(item)))) {
    return new Derived(() => flattened(cursorOf(array)));
  }
  const items = itemsOf(array);
  const extendsLongArray = items.length === 2 && items.some(isLongArray);
  return extendsLongArray
    ? concatArrays(opened(items[0]!), opened(items[1]!))
    : collect(flattened(cursorOf(items)));
}

function isLongArray(value: Value): boolean {
  return isArray(value) && countItems(value) > MAX_COPIED_ITEMS;
}

function opened(item: Value): DwArray {
  const plain = untag(item);
  return isArray(plain) ? plain : [item];
}

export function flattened(outer: Cursor): Cursor {
  let inner: Cursor | undefined;
  return {
    next() {
      for (;;) {
        const nested = inner?.next();
        if (nested !== undefined) return nested;
        inner = undefined;
        const item = outer.next();
        if (item === undefined) return undefined;
        const plain = untag(item);
        if (!isArray(plain)) return item;
        inner = cursorOf(plain);
      }
    },
  };
}

/** A part of a stream, which is read no further than its end. */
class StreamSlice extends Derived {
  readonly whole: Sequence;
  readonly from: number;
  readonly until: number;

  constructor(whole: Sequence, from: number, until: number) {
    super(() => {
      const cursor = whole.open();
      let taken = 0;
      const head = { next: () => (taken++ < until ? cursor.next() : undefined) };
      return filtered(head, (_, index) => index >= from);
    });
    this.whole = whole;
    this.from = from;
    this.until = until;
  }
}

/** The items from `start` up to, but not including, `end`. */
export function sliceItems(array: DwArray, start: number, end: number): DwArray {
  const from = Math.max(start, 0);
  const until = Math.max(end, 0);
  if (!isStream(array)) return sliceOf(array instanceof View ? array : itemsOf(array), from, until);
  if (!(array instanceof StreamSlice)) return new StreamSlice(array, from, until);
  // A recursion that drops an item at each step must not pile up slices, or walk the same items each time.
  const { whole } = array;
  const fitsInMemory = whole.isHeld || (whole instanceof Range && whole.knownLength <= MODERATE_ITEMS);
  const source = fitsInMemory ? whole.toArray() : whole;
  return sliceItems(source, array.from + from, Math.min(array.from + until, array.until));
}

export function forEachItem(array: DwArray, visit: (item: Value, index: number) => void): void {
  const cursor = cursorOf(array);
  let index = 0;
  for (let item = cursor.next(); item !== undefined; item = cursor.next()) visit(item, index++);
}

export function findItem(array: DwArray, matches: Predicate): { item: Value; index: number } | undefined {
  const cursor = cursorOf(array);
  for (let index = 0, item = cursor.next(); item !== undefined; index++, item = cursor.next()) {
    if (matches(item, index)) return { item, index };
  }
  return undefined;
}

export function countItems(array: DwArray): number {
  const known = array instanceof Sequence ? array.knownLength : array.length;
  if (known !== undefined) return known;
  const cursor = cursorOf(array, NO_FIELDS);
  let count = 0;
  while (cursor.next() !== undefined) count++;
  return count;
}

export function hasNoItems(array: DwArray): boolean {
  return cursorOf(array).next() === undefined;
}
