// dw::Core: the functions that work by a key computed for each item.
import { type GroupNamer, groupsOf, PendingGroups } from '../../../values/groups.ts';
import { DwObject } from '../../../values/object.ts';
import { Shape } from '../../../values/shape.ts';
import { untag } from '../../../values/tagged.ts';
import { isMoment, type Moment, temporalTypeOf } from '../../../values/time.ts';
import { epochSecondsOf, nanoOf } from '../../../values/time-arithmetic.ts';
import type { DwArray, Value } from '../../../values/value.ts';
import { toText } from '../../runtime/coerce.ts';
import { compare, type HashKey, hashKey } from '../../runtime/compare.ts';
import { callOnField, fieldsAt, filterFields, positionsOf } from '../../runtime/fields.ts';
import { type NativeFunction, type NativeModule, native, overload } from '../../runtime/native.ts';
import { derive, filtered, forEachItem, isStream } from '../../runtime/streams.ts';
import { nullable } from '../declare.ts';

type KeyOf<T = Value> = (item: T, index: number) => Value;

/** The name of the group that a key stands for. */
export function groupName(key: Value): string {
  return untag(key) === null ? 'null' : toText(key);
}

/** Groups come in the order of their first items. */
export function groupItems<T extends Value>(
  array: readonly T[] | DwArray,
  keyOf: KeyOf<T>,
): Map<string, T[]> {
  return groupsOf(array, namerOf(keyOf as KeyOf)) as Map<string, T[]>;
}

function namerOf(keyOf: KeyOf): GroupNamer {
  return (item, index) => groupName(keyOf(item, index));
}

function objectOfGroups<T>(groups: Map<string, T[]>, combine: (group: T[]) => Value): DwObject {
  return new DwObject(Shape.of([...groups.keys()]), [...groups.values()].map(combine));
}

/** Tells whether a key is met for the first time. */
function firstSightings(): (key: Value) => boolean {
  const seen = new Set<HashKey>();
  return (key) => seen.size < seen.add(hashKey(key)).size;
}

/** The positions of the keys in ascending order. Equal keys keep their order, and nulls come first. */
function sortedPositions(keys: readonly Value[]): number[] {
  return keys.map((_, index) => index).sort(comparatorOf(keys.map(untag)));
}

/** Keys are nearly always of one type, which spares each comparison the general rules. */
function comparatorOf(keys: readonly Value[]): (a: number, b: number) => number {
  if (keys.every((key) => typeof key === 'number')) return (a, b) => keys[a]! - keys[b]!;
  if (keys.every((key) => typeof key === 'string')) {
    return (a, b) => (keys[a]! < keys[b]! ? -1 : Number(keys[a] !== keys[b]));
  }
  const type = temporalTypeOf(keys[0]);
  if (isMoment(keys[0]) && keys.every((key): key is Moment => temporalTypeOf(key) === type)) {
    const seconds = keys.map(epochSecondsOf);
    const nanos = keys.map(nanoOf);
    return (a, b) => seconds[a]! - seconds[b]! || nanos[a]! - nanos[b]!;
  }
  return (a, b) => {
    if (keys[a] === null || keys[b] === null) return Number(keys[b] === null) - Number(keys[a] === null);
    return compare(keys[a]!, keys[b]!);
  };
}

/** The first item with the greatest key, or with the least if `direction` is -1. */
function extreme(array: DwArray, direction: 1 | -1, keyOf: KeyOf = (item) => item): Value {
  let best: Value = null;
  let bestKey: Value = null;
  forEachItem(array, (item, index) => {
    const key = keyOf(item, index);
    if (index > 0 && compare(key, bestKey) * direction <= 0) return;
    best = item;
    bestKey = key;
  });
  return best;
}

function groupedNow(array: DwArray, keyOf: KeyOf): DwObject {
  return objectOfGroups(groupItems(array, keyOf), (group) => group);
}

function grouping(groupArray: (array: DwArray, keyOf: KeyOf) => DwObject): NativeFunction {
  return nullable(
    overload(['Array', 'Function'], groupArray),
    overload(['Object', 'Function'], (object, keyOf) => {
      const groups = groupItems<number>(positionsOf(object), (index) => callOnField(keyOf, object, index));
      return objectOfGroups(groups, (positions) => fieldsAt(object, positions));
    }),
    overload(['String', 'Function'], (text, keyOf) =>
      objectOfGroups(groupItems(text.split(''), keyOf), (characters) => characters.join('')),
    ),
  );
}

/** `groupBy` as a script's last step, which leaves the grouping of a stream to whoever takes the result. */
export const FINAL_GROUP_BY: NativeFunction = grouping((array, keyOf) =>
  isStream(array) ? new PendingGroups(array, namerOf(keyOf)) : groupedNow(array, keyOf),
);

export const GROUPING: NativeModule = {
  distinctBy: nullable(
    overload(['Array', 'Function'], (array, keyOf) =>
      derive(array, (cursor) => {
        const isNew = firstSightings();
        return filtered(cursor, (item, index) => isNew(keyOf(item, index)));
      }),
    ),
    overload(['Object', 'Function'], (object, keyOf) => {
      const isNew = firstSightings();
      return filterFields(object, (index) => isNew(callOnField(keyOf, object, index)));
    }),
  ),
  groupBy: grouping(groupedNow),
  orderBy: nullable(
    overload(['Items', 'Function'], (items, keyOf) =>
      sortedPositions(items.map((item, index) => keyOf(item, index))).map((index) => items[index]!),
    ),
    overload(['Object', 'Function'], (object, keyOf) => {
      const keys = positionsOf(object).map((index) => callOnField(keyOf, object, index));
      return fieldsAt(object, sortedPositions(keys));
    }),
  ),
  max: native(overload(['Array'], (array) => extreme(array, 1))),
  min: native(overload(['Array'], (array) => extreme(array, -1))),
  maxBy: native(overload(['Array', 'Function'], (array, keyOf) => extreme(array, 1, keyOf))),
  minBy: native(overload(['Array', 'Function'], (array, keyOf) => extreme(array, -1, keyOf))),
};
