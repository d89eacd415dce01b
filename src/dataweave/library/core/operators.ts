// dw::Core: `++` and `--`.
import type { DwObject } from '../../../values/object.ts';
import { itemsOf } from '../../../values/sequence.ts';
import {
  type LocalDate,
  type LocalTime,
  OffsetTime,
  ZonedDateTime,
  type ZoneId,
} from '../../../values/time.ts';
import type { DwArray } from '../../../values/value.ts';
import { dateTimeAt } from '../../../values/zone.ts';
import { toText } from '../../runtime/coerce.ts';
import { type HashKey, hashKey } from '../../runtime/compare.ts';
import { concatArrays } from '../../runtime/concat.ts';
import { concatObjects, withoutNames } from '../../runtime/edit-object.ts';
import { filterFields, positionsOf } from '../../runtime/fields.ts';
import { type NativeModule, native, overload } from '../../runtime/native.ts';
import { filterItems } from '../../runtime/streams.ts';
import { nullable } from '../declare.ts';
import { indexOfItem } from './search.ts';

const MAX_SEARCHED_ITEMS = 16;

function dateAtTime(date: LocalDate, time: OffsetTime): ZonedDateTime {
  return ZonedDateTime.of(date, time.toLocalTime(), time.offset());
}

/** A time has only an offset, so a region stands for the one that it has now. */
export function timeInZone(time: LocalTime, zone: ZoneId): OffsetTime {
  return OffsetTime.of(time, dateTimeAt(Date.now(), zone).offset());
}

function withoutItems(array: DwArray, unwanted: DwArray): DwArray {
  // A few items of each row, less one long list: the list's own index serves for every row.
  if (Array.isArray(array) && array.length <= MAX_SEARCHED_ITEMS) {
    return array.filter((item) => indexOfItem(unwanted, item) < 0);
  }
  const keys = new Set(itemsOf(unwanted).map(hashKey));
  return filterItems(array, (item) => !keys.has(hashKey(item)));
}

function withoutFields(object: DwObject, unwanted: DwObject): DwObject {
  const fieldKey = (from: DwObject, index: number): HashKey =>
    hashKey([from.keyAt(index), from.values[index]!]);
  const keys = new Set(positionsOf(unwanted).map((index) => fieldKey(unwanted, index)));
  const names = new Set(unwanted.shape.names);
  return filterFields(
    object,
    (index) => !(names.has(object.shape.names[index]!) && keys.has(fieldKey(object, index))),
  );
}

export const OPERATORS: NativeModule = {
  '++': native(
    overload(['String', 'String'], (left, right) => left + right),
    overload(['Array', 'Array'], concatArrays),
    overload(['Object', 'Object'], concatObjects),
    overload(['Date', 'LocalTime'], (date, time) => date.atTime(time)),
    overload(['LocalTime', 'Date'], (time, date) => date.atTime(time)),
    overload(['Date', 'Time'], dateAtTime),
    overload(['Time', 'Date'], (time, date) => dateAtTime(date, time)),
    overload(['Date', 'TimeZone'], (date, zone) => date.atStartOfDay(zone)),
    overload(['TimeZone', 'Date'], (zone, date) => date.atStartOfDay(zone)),
    overload(['LocalDateTime', 'TimeZone'], (local, zone) => local.atZone(zone)),
    overload(['TimeZone', 'LocalDateTime'], (zone, local) => local.atZone(zone)),
    overload(['LocalTime', 'TimeZone'], timeInZone),
    overload(['TimeZone', 'LocalTime'], (zone, time) => timeInZone(time, zone)),
  ),
  '--': nullable(
    overload(['Array', 'Array'], withoutItems),
    overload(['Object', 'Object'], withoutFields),
    overload(['Object', 'Items'], (object, keys) => withoutNames(object, keys.map(toText))),
  ),
};
