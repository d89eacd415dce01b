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
import { GrowingArray } from '../runtime/concat.ts';
import { Range } from '../runtime/range.ts';
import type { Predicate } from './declare.ts';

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
  if (!(array instanceof Sequence) || array instanceof GrowingArray) return false;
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
  const isLazy = isStream(array) || itemsOf(array).some((item) => isStream(untag(item)));
  return isLazy ? new Derived(() => flattened(cursorOf(array))) : collect(flattened(cursorOf(array)));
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

/** The items from `from` up to, but not including, `until`. A stream is read no further than that. */
export function sliceItems(array: DwArray, from: number, until: number): DwArray {
  if (!isStream(array)) return itemsOf(array).slice(Math.max(from, 0), Math.max(until, 0));
  return derive(array, (cursor) => {
    let taken = 0;
    const head = { next: () => (taken++ < until ? cursor.next() : undefined) };
    return filtered(head, (_, index) => index >= from);
  });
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
