// DataWeave 1.0 writes a time as Java prints it, which leaves out seconds that are zero.
import { DataObject } from '../../values/data-object.ts';
import { DwObject } from '../../values/object.ts';
import { PagedObject } from '../../values/paged-object.ts';
import { isArray } from '../../values/sequence.ts';
import { isMoment, temporalToText, timePartOf } from '../../values/time.ts';
import type { Value } from '../../values/value.ts';
import { mapItems } from '../library/streams.ts';

/** The value with each such time, however deep, turned into its text. One with a format keeps that. */
export function withShortTimes(value: Value): Value {
  if (typeof value !== 'object' || value instanceof PagedObject || value instanceof DataObject) return value;
  if (value instanceof DwObject) {
    if (value.values.every((field) => typeof field !== 'object')) return value;
    return new DwObject(value.shape, value.values.map(withShortTimes), value.keys);
  }
  return isArray(value) ? mapItems(value, withShortTimes) : shortTime(value);
}

export function shortTime(value: Value): Value {
  if (!isMoment(value)) return value;
  const time = timePartOf(value);
  return time?.second() === 0 && time.nano() === 0
    ? temporalToText(value).replace(/(\d\d:\d\d):00/, '$1')
    : value;
}
