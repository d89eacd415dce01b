/** Values to and from plain JavaScript, for the library's users and for drivers. */
import { compareNumbers, isInteger } from '../values/arithmetic.ts';
import { Binary } from '../values/binary.ts';
import { Content } from '../values/content.ts';
import { DataError } from '../values/data-error.ts';
import { Decimal, fromBigInt, toDouble } from '../values/decimal.ts';
import { Key } from '../values/key.ts';
import { DwObject, ObjectBuilder } from '../values/object.ts';
import { toBigInt } from '../values/rounding.ts';
import { isArray, itemsOf, Sequence } from '../values/sequence.ts';
import { Tagged, untag } from '../values/tagged.ts';
import { isTemporal, ZoneOffset } from '../values/time.ts';
import { type Data, Opaque, type Value } from '../values/value.ts';
import { dateTimeAt } from '../values/zone.ts';
import { checkWriteDepth } from './limits.ts';
import { readContent, readData } from './read.ts';
import { scalarText } from './scalar-text.ts';

const VALUE_CLASSES = [DwObject, Decimal, Binary, Sequence, Tagged, Key, Opaque];

/** A `Date` becomes a DateTime in UTC, and an `undefined` field is left out. Hinny's own values pass through. */
export function fromJs(value: unknown): Value {
  return convert(value, 0);
}

function convert(value: unknown, depth: number): Value {
  if (value === null || value === undefined) return null;
  if (typeof value === 'string' || typeof value === 'boolean') return value;
  if (typeof value === 'bigint') return fromBigInt(value);
  if (typeof value === 'number' && Number.isFinite(value)) return value;
  if (typeof value !== 'object') {
    throw new DataError(`${typeof value === 'number' ? value : `A ${typeof value}`} cannot be used as data`);
  }
  if (Array.isArray(value) || value instanceof Set) {
    checkWriteDepth(depth);
    return Array.from(value, (item) => convert(item, depth + 1));
  }
  if (Object.getPrototypeOf(value) !== Object.prototype) {
    if (value instanceof Uint8Array) return Binary.of(value);
    if (value instanceof Date) return dateTimeAt(value.getTime(), ZoneOffset.UTC);
    if (value instanceof Content) return readContent(value);
    if (isTemporal(value) || VALUE_CLASSES.some((type) => value instanceof type)) return value as Value;
  }
  checkWriteDepth(depth);
  const fields = new ObjectBuilder();
  for (const [name, field] of value instanceof Map ? value : Object.entries(value)) {
    if (field !== undefined) fields.add(`${name}`, convert(field, depth + 1));
  }
  return fields.build();
}

/**
 * Content is parsed. Times become ISO text and bytes a `Buffer`. A number that a double cannot hold becomes
 * a `bigint` if it is whole, and otherwise text. A repeated key keeps its last value.
 */
export function toJs(data: Data): unknown {
  const value = untag(readData(data));
  if (typeof value !== 'object' || value === null) return value;
  if (value instanceof DwObject)
    return Object.fromEntries(value.entries().map(([name, field]) => [name, toJs(field)]));
  if (isArray(value)) return itemsOf(value).map(toJs);
  if (value instanceof Binary) return value.bytes();
  if (!(value instanceof Decimal)) return scalarText(value, 'A value');
  const double = toDouble(value);
  if (isInteger(value)) return Number.isSafeInteger(double) ? double : toBigInt(value);
  return Number.isFinite(double) && compareNumbers(double, value) === 0 ? double : value.toString();
}
