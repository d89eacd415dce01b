// Searches of an array. One that is searched by the same key again and again is a table, and is given an index.
import { DataError } from '../../values/data-error.ts';
import { RecomputedSequence } from '../../values/recomputed-sequence.ts';
import { ArrayCursor, itemsOf, Sequence } from '../../values/sequence.ts';
import { untag } from '../../values/tagged.ts';
import type { DwArray, Value } from '../../values/value.ts';
import { predicate } from './coerce.ts';
import { type HashKey, hashKey } from './compare.ts';
import { IndexCache } from './index-cache.ts';
import type { Equality, Lambda } from './lambda.ts';
import { derive, filtered, filterItems, findItem } from './streams.ts';

const SCANS_BEFORE_KEEPING = 3;
const SCANS_BEFORE_INDEXING = 8;
const MAX_SCANNED_ITEMS = 16;

interface Index {
  readonly positions: ReadonlyMap<HashKey, readonly number[]>;
  /** The JavaScript types of the keys. */
  readonly types: ReadonlySet<string>;
}

interface Table {
  streamedScans: number;
  scans: number;
  /** It stays absent if some item has no key that can be computed. */
  index?: Index | undefined;
}

const tablesByKey = new IndexCache<Equality['keyOf'], WeakMap<DwArray, Table>>();

function indexBy(keyOf: Equality['keyOf'], items: readonly Value[]): Index | undefined {
  const positions = new Map<HashKey, number[]>();
  const types = new Set<string>();
  try {
    items.forEach((item, position) => {
      const key = untag(keyOf(item));
      const hash = hashKey(key);
      if (key !== null) types.add(typeof key);
      if (positions.has(hash)) positions.get(hash)!.push(position);
      else positions.set(hash, [position]);
    });
  } catch (error) {
    if (error instanceof DataError) return undefined;
    throw error;
  }
  return { positions, types };
}

function tableOf(array: DwArray, keyOf: Equality['keyOf']): Table {
  if (!tablesByKey.get(keyOf)) tablesByKey.set(keyOf, new WeakMap());
  const tables = tablesByKey.get(keyOf)!;
  if (!tables.has(array)) tables.set(array, { streamedScans: 0, scans: 0 });
  return tables.get(array)!;
}

/** The positions of the items that have the wanted key, once the array has an index. */
function candidatesIn(array: DwArray, { keyOf, wanted, coerces }: Equality): readonly number[] | undefined {
  if (Array.isArray(array) && array.length <= MAX_SCANNED_ITEMS) return undefined;
  const table = tableOf(array, keyOf);
  if (array instanceof RecomputedSequence && table.streamedScans++ === SCANS_BEFORE_KEEPING)
    array.keepIfRoom();
  if (array instanceof Sequence && !array.isHeld) return undefined;
  if (table.scans++ === SCANS_BEFORE_INDEXING) table.index = indexBy(keyOf, itemsOf(array));
  if (table.index === undefined) return undefined;
  const { positions, types } = table.index;
  const key = untag(wanted());
  // Between two strings, or two numbers, `~=` is `==`.
  const isExact = !coerces || (typeof key !== 'object' && types.size === 1 && types.has(typeof key));
  return isExact ? (positions.get(hashKey(key)) ?? []) : undefined;
}

export function firstWhere(array: DwArray, condition: Lambda): { item: Value; index: number } | undefined {
  const holds = predicate(condition);
  const candidates = condition.equality && candidatesIn(array, condition.equality);
  if (candidates === undefined) return findItem(array, holds);
  const items = itemsOf(array);
  const index = candidates.find((candidate) => holds(items[candidate]!, candidate));
  return index === undefined ? undefined : { item: items[index]!, index };
}

export function itemsWhere(array: DwArray, condition: Lambda): DwArray {
  const keeps = predicate(condition);
  const candidates = condition.equality && candidatesIn(array, condition.equality);
  if (candidates === undefined) return filterItems(array, keeps, condition.fields);
  const items = itemsOf(array);
  const found = candidates.map((position) => items[position]!);
  return derive(array, () =>
    filtered(new ArrayCursor(found), (item, index) => keeps(item, candidates[index]!)),
  );
}
