// dw::Core: arrays, and the functions that treat a string as an array of characters.
import { cursorOf, itemsOf } from '../../../values/sequence.ts';
import type { DwArray, Value } from '../../../values/value.ts';
import { coerce, predicate, toText, whole } from '../../runtime/coerce.ts';
import { numberToBinary } from '../../runtime/coerce-binary.ts';
import { equals } from '../../runtime/compare.ts';
import { type Lambda, parameterDefault } from '../../runtime/lambda.ts';
import { itemsWhere } from '../../runtime/look-up.ts';
import { type NativeModule, native, overload } from '../../runtime/native.ts';
import { Range } from '../../runtime/range.ts';
import {
  countItems,
  derive,
  flattenItems,
  forEachItem,
  hasNoItems,
  mapItems,
} from '../../runtime/streams.ts';
import { nullable, onNullGives } from '../declare.ts';
import { indexOfItem } from './search.ts';
import { compiled, occurrences } from './text.ts';

function map(array: DwArray, mapper: Lambda): DwArray {
  return mapItems(array, mapper, mapper.fields);
}

/** Starts from the default of the lambda's accumulator, or else from the first item. */
function reduce(array: DwArray, step: Lambda): Value | undefined {
  const initial = parameterDefault(step, 1);
  const cursor = cursorOf(array, initial === undefined ? undefined : step.fields);
  let accumulator = initial === undefined ? cursor.next() : initial;
  if (accumulator === undefined) return undefined;
  for (let item = cursor.next(); item !== undefined; item = cursor.next())
    accumulator = step(item, accumulator);
  return accumulator;
}

function indexesOfItem(array: DwArray, wanted: Value): number[] {
  const indexes: number[] = [];
  forEachItem(array, (item, index) => {
    if (equals(item, wanted)) indexes.push(index);
  });
  return indexes;
}

export function joinItems(array: DwArray, separator: string): string {
  return itemsOf(mapItems(array, (item) => toText(item))).join(separator);
}

function zip(left: DwArray, right: DwArray): DwArray {
  return derive(left, (lefts) => {
    const rights = cursorOf(right);
    return {
      next() {
        const first = lefts.next();
        const second = rights.next();
        return first === undefined || second === undefined ? undefined : [first, second];
      },
    };
  });
}

function unzip(items: readonly Value[]): Value {
  const rows = items.map((row) => itemsOf(coerce(row, 'Array') as DwArray));
  const width = rows.reduce((least, row) => Math.min(least, row.length), rows[0]?.length ?? 0);
  return Array.from({ length: width }, (_, column) => rows.map((row) => row[column]!));
}

export const ARRAYS: NativeModule = {
  map: nullable(overload(['Array', 'Function'], map)),
  flatMap: nullable(overload(['Array', 'Function'], (array, mapper) => flattenItems(map(array, mapper)))),
  flatten: nullable(overload(['Array'], flattenItems)),
  filter: nullable(
    overload(['Array', 'Function'], itemsWhere),
    overload(['String', 'Function'], (text, keeps) => text.split('').filter(predicate(keeps)).join('')),
  ),
  reduce: nullable(
    overload(['Array', 'Function'], (array, step) => reduce(array, step) ?? null),
    overload(['String', 'Function'], (text, step) => {
      const result = reduce(text.split(''), step);
      return result === undefined ? '' : result;
    }),
  ),
  contains: onNullGives(
    false,
    overload(['Array', 'Any'], (array, item) => indexOfItem(array, item) >= 0),
    overload(['String', 'String'], (text, part) => text.includes(part)),
    overload(['String', 'Regex'], (text, regex) => text.search(compiled(regex).search) >= 0),
  ),
  find: onNullGives(
    [],
    overload(['Array', 'Any'], indexesOfItem),
    overload(['String', 'String'], occurrences),
    overload(['String', 'Regex'], (text, regex) => compiled(regex).startsIn(text)),
  ),
  indexOf: onNullGives(
    -1,
    overload(['Array', 'Any'], indexOfItem),
    overload(['String', 'String'], (text, part) => text.indexOf(part)),
  ),
  lastIndexOf: onNullGives(
    -1,
    overload(['Array', 'Any'], (array, item) => indexesOfItem(array, item).at(-1) ?? -1),
    overload(['String', 'String'], (text, part) => occurrences(text, part).at(-1) ?? -1),
  ),
  isEmpty: onNullGives(
    true,
    overload(['Array'], hasNoItems),
    overload(['String'], (text) => text === ''),
    overload(['Object'], (object) => object.size === 0),
    overload(['Binary'], (binary) => binary.length === 0),
  ),
  sizeOf: nullable(
    overload(['Array'], countItems),
    overload(['String'], (text) => text.length),
    overload(['Object'], (object) => object.size),
    overload(['Binary'], (binary) => binary.length),
    // The reference has 1 for 123: a number is measured in bytes.
    overload(['Number'], (number) => numberToBinary(number).length),
  ),
  joinBy: nullable(overload(['Array', 'String'], joinItems)),
  to: native(overload(['Number', 'Number'], (from, to) => new Range(whole(from), whole(to)))),
  zip: native(overload(['Array', 'Array'], zip)),
  unzip: native(overload(['Items'], unzip)),
};
