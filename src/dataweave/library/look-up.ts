// `filter` on an array. One that is filtered by the same key again and again is a table, and is given an index.
import { DataError } from '../../values/data-error.ts';
import { ArrayCursor, itemsOf, Sequence } from '../../values/sequence.ts';
import type { DwArray, Value } from '../../values/value.ts';
import { type HashKey, hashKey } from '../runtime/compare.ts';
import type { Equality, Lambda } from '../runtime/lambda.ts';
import { predicate } from './declare.ts';
import { derive, filtered, filterItems } from './streams.ts';

const SCANS_BEFORE_INDEXING = 8;
const MAX_SCANNED_ITEMS = 16;

interface Table {
  scans: number;
  /** By key. It stays absent if some item has no key that can be computed. */
  positions?: Map<HashKey, number[]> | undefined;
}

const tablesByKey = new WeakMap<Equality['keyOf'], WeakMap<DwArray, Table>>();

function indexBy(keyOf: Equality['keyOf'], items: readonly Value[]): Table['positions'] {
  const positions = new Map<HashKey, number[]>();
  try {
    items.forEach((item, position) => {
      const key = hashKey(keyOf(item));
      if (positions.get(key)?.push(position) === undefined) positions.set(key, [position]);
    });
  } catch (error) {
    if (error instanceof DataError) return undefined;
    throw error;
  }
  return positions;
}

/** The positions of the items that have the wanted key, once the array has an index. */
function candidatesIn(array: DwArray, { keyOf, wanted }: Equality): readonly number[] | undefined {
  const lengthInMemory = array instanceof Sequence ? (array.isHeld ? array.knownLength! : 0) : array.length;
  if (lengthInMemory <= MAX_SCANNED_ITEMS) return undefined;
  if (!tablesByKey.has(keyOf)) tablesByKey.set(keyOf, new WeakMap());
  const tables = tablesByKey.get(keyOf)!;
  if (!tables.has(array)) tables.set(array, { scans: 0 });
  const table = tables.get(array)!;
  if (table.scans++ === SCANS_BEFORE_INDEXING) table.positions = indexBy(keyOf, itemsOf(array));
  return table.positions && (table.positions.get(hashKey(wanted())) ?? []);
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
