// Finds an item in an array. One that is searched again and again is a look-up table, and is given an index.
import { isNumber } from '../../../values/decimal.ts';
import { untag } from '../../../values/tagged.ts';
import type { DwArray, Value } from '../../../values/value.ts';
import { whole } from '../../runtime/coerce.ts';
import { equals, type HashKey, hashKey } from '../../runtime/compare.ts';
import { IndexCache } from '../../runtime/index-cache.ts';
import { Range } from '../../runtime/range.ts';
import { findItem, forEachItem } from '../../runtime/streams.ts';
import { GrowingArray } from '../../runtime/views.ts';

const SEARCHES_BEFORE_INDEXING = 16;
const MAX_SCANNED_ITEMS = 32;

class Index {
  readonly firstPositions = new Map<HashKey, number>();
  searches = 0;
  itemCount = 0;

  add(item: Value): void {
    const key = hashKey(item);
    if (!this.firstPositions.has(key)) this.firstPositions.set(key, this.itemCount);
    this.itemCount++;
  }
}

/** The successive values of an accumulator share one index, as they share their items. */
const indexes = new IndexCache<DwArray, Index>();

function isAccumulator(array: DwArray): array is GrowingArray {
  return array instanceof GrowingArray && array.frontLength === 0;
}

function indexFor(array: DwArray): Index | undefined {
  if (Array.isArray(array) && array.length <= MAX_SCANNED_ITEMS) return undefined;
  const owner = isAccumulator(array) ? array.back : array;
  const known = indexes.get(owner) ?? new Index();
  if (known.searches++ === 0) indexes.set(owner, known);
  if (known.searches <= SEARCHES_BEFORE_INDEXING) return undefined;
  if (isAccumulator(array)) {
    while (known.itemCount < array.backLength) known.add(array.at(known.itemCount));
    return known;
  }
  if (known.itemCount > 0) return known;
  // A lazy array may fail part of the way through, so its index is kept only when it is whole.
  const index = new Index();
  index.searches = known.searches;
  forEachItem(array, (item) => index.add(item));
  indexes.set(owner, index);
  return index;
}

function positionByIndex(index: Index, array: DwArray, wanted: Value): number {
  const position = index.firstPositions.get(hashKey(wanted));
  if (!isAccumulator(array)) return position ?? -1;
  if (position !== undefined && position < array.backLength) return position;
  return array.last !== undefined && equals(array.last, wanted) ? array.backLength : -1;
}

function positionInRange(range: Range, wanted: Value): number {
  const number = untag(wanted);
  if (!isNumber(number)) return -1;
  const position = Math.abs(whole(number) - range.from);
  return position < range.knownLength && equals(range.at(position), number) ? position : -1;
}

export function indexOfItem(array: DwArray, wanted: Value): number {
  if (array instanceof Range) return positionInRange(array, wanted);
  const index = indexFor(array);
  if (index) return positionByIndex(index, array, wanted);
  if (typeof wanted !== 'string' || !Array.isArray(array)) {
    return findItem(array, (item) => equals(item, wanted))?.index ?? -1;
  }
  return array.findIndex((item) => item === wanted || (typeof item === 'object' && equals(item, wanted)));
}
