import { add, divide, multiply, negate, subtract } from '../../values/arithmetic.ts';
import { type DwNumber, isNumber, parseNumber } from '../../values/decimal.ts';
import { Key } from '../../values/key.ts';
import { DwObject } from '../../values/object.ts';
import { type DwPeriod, isPeriod, negatePeriod } from '../../values/period.ts';
import { isArray } from '../../values/sequence.ts';
import { untag } from '../../values/tagged.ts';
import { isMoment, type Moment, OffsetTime, type ZonedDateTime, type ZoneId } from '../../values/time.ts';
import { checkedTime, minusPeriod, momentDifference, plusPeriod } from '../../values/time-arithmetic.ts';
import { parseMoment, parsePeriod } from '../../values/time-parse.ts';
import type { Value } from '../../values/value.ts';
import { dateTimeAt } from '../../values/zone.ts';
import { coerce, toNumber, toText, tryCoerce } from './coerce.ts';
import { compare, equals } from './compare.ts';
import { concatArrays } from './concat.ts';
import { withoutNames } from './edit-object.ts';
import { filterFields } from './fields.ts';
import { refusedCall } from './native.ts';
import { filterItems } from './streams.ts';

type Operator = (left: Value, right: Value) => Value;

function numberOf(value: Value): DwNumber | undefined {
  if (typeof value === 'string') return parseNumber(value);
  return isNumber(value) ? value : (tryCoerce(value, 'Number') as DwNumber | undefined);
}

function onNumbers(
  name: string,
  operate: (left: DwNumber, right: DwNumber) => DwNumber,
  left: Value,
  right: Value,
): DwNumber {
  const x = numberOf(left);
  const y = numberOf(right);
  if (x === undefined || y === undefined) throw refusedCall(name, [left, right]);
  return operate(x, y);
}

/** Beside a date or a period, a string is read as one. */
function temporalOf(value: Value, other: Value): Moment | DwPeriod | undefined {
  if (isMoment(value) || isPeriod(value)) return value;
  if (typeof value !== 'string' || !(isMoment(other) || isPeriod(other))) return undefined;
  return parseMoment(value) ?? parsePeriod(value);
}

/** Two periods are left to be coerced to numbers, as they are on Mule. */
function addTemporals(left: Value, right: Value): Value | undefined {
  const a = temporalOf(left, right);
  const b = a && temporalOf(right, left);
  if (!a || !b) return undefined;
  if (isPeriod(b)) return isPeriod(a) ? undefined : checkedTime(() => plusPeriod(a, b));
  return isPeriod(a) ? checkedTime(() => plusPeriod(b, a)) : undefined;
}

function subtractTemporals(left: Value, right: Value): Value | undefined {
  const a = temporalOf(left, right);
  const b = a && temporalOf(right, left);
  if (!a || !b) return undefined;
  return checkedTime(() => {
    if (isPeriod(a)) return isPeriod(b) ? undefined : minusPeriod(b, a);
    return isPeriod(b) ? minusPeriod(a, b) : momentDifference(a, b);
  });
}

export const plus: Operator = (left, right) => {
  if (isNumber(left) && isNumber(right)) return add(left, right);
  const a = untag(left);
  if (isArray(a)) return concatArrays(a, [right]);
  return addTemporals(a, untag(right)) ?? onNumbers('+', add, left, right);
};

export const minus: Operator = (left, right) => {
  if (isNumber(left) && isNumber(right)) return subtract(left, right);
  const a = untag(left);
  const b = untag(right);
  if (isArray(a)) return filterItems(a, (item) => !equals(item, b));
  if (a instanceof DwObject) return withoutKey(a, b instanceof Key ? b : new Key(toText(b)));
  if (a === null && (typeof b === 'string' || b instanceof Key)) return null;
  return subtractTemporals(a, b) ?? onNumbers('-', subtract, left, right);
};

function withoutKey(object: DwObject, { name, namespace }: Key): DwObject {
  if (namespace === undefined) return withoutNames(object, [name]);
  const isInNamespace = (index: number): boolean => object.keys?.[index]?.namespace?.uri === namespace.uri;
  return filterFields(object, (index) => object.shape.names[index] !== name || !isInNamespace(index));
}

export const times: Operator = (left, right) => onNumbers('*', multiply, left, right);

export const dividedBy: Operator = (left, right) => onNumbers('/', divide, left, right);

export const append: Operator = (left, right) => {
  const array = untag(left);
  if (!isArray(array)) throw refusedCall('<<', [left, right]);
  return concatArrays(array, [right]);
};

/** `>>` puts an item before an array, or moves a time to another zone. */
export const shift: Operator = (left, right) => {
  const target = untag(right);
  if (isArray(target)) return concatArrays([left], target);
  const zone = tryCoerce(target, 'TimeZone') as ZoneId | undefined;
  const moment = untag(left);
  if (zone === undefined || moment === null) throw refusedCall('>>', [left, right]);
  if (moment instanceof OffsetTime)
    return moment.withOffsetSameInstant(dateTimeAt(Date.now(), zone).offset());
  return (coerce(left, 'DateTime') as ZonedDateTime).withZoneSameInstant(zone);
};

export function negative(value: Value): Value {
  const plain = untag(value);
  return isPeriod(plain) ? negatePeriod(plain) : negate(toNumber(value));
}

export function order(left: Value, right: Value): number {
  return typeof left === 'number' && typeof right === 'number' ? left - right : compare(left, right);
}
