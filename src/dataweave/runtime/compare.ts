import { compareNumbers, numberKey } from '../../values/arithmetic.ts';
import { Binary } from '../../values/binary.ts';
import { Decimal, isNumber } from '../../values/decimal.ts';
import { Key, Namespace } from '../../values/key.ts';
import { DwObject } from '../../values/object.ts';
import { cursorOf, isArray, itemsOf } from '../../values/sequence.ts';
import type { Shape } from '../../values/shape.ts';
import { untag } from '../../values/tagged.ts';
import { isTemporal } from '../../values/time.ts';
import { compareTemporals, temporalKey } from '../../values/time-arithmetic.ts';
import type { DwArray, Value } from '../../values/value.ts';
import { tryCoerce } from './coerce.ts';
import { RuntimeError } from './runtime-error.ts';
import { typeNameOf } from './type-name.ts';

type Comparison = (left: Value, right: Value) => boolean;

/** `==`: no coercion. The order of an object's keys does not count, nor does metadata. */
export function equals(left: Value, right: Value): boolean {
  if (left === right) return true;
  if (typeof left !== 'object' && typeof right !== 'object') return false;
  const a = untag(left);
  const b = untag(right);
  if (a === null || b === null) return a === b;
  if (isNumber(a)) return isNumber(b) && compareNumbers(a, b) === 0;
  if (typeof a !== 'object' || typeof b !== 'object') return a === b;
  return sameStructure(a, b, equals) ?? (typeNameOf(a) === typeNameOf(b) && hashKey(a) === hashKey(b));
}

/** `~=`: equal once one side is coerced to the type of the other. */
export function similar(left: Value, right: Value): boolean {
  const a = untag(left);
  const b = untag(right);
  if (a === null || b === null) return a === b;
  const structural = sameStructure(a, b, similar);
  if (structural !== undefined) return structural;
  if (a instanceof Key) return similar(a.name, b);
  const coerced = tryCoerce(b, typeNameOf(a));
  if (coerced !== undefined) return equals(a, coerced);
  return equals(tryCoerce(a, typeNameOf(b)) ?? null, b);
}

/** For two arrays or two objects, whether their parts match. Otherwise `undefined`. */
function sameStructure(a: Value, b: Value, same: Comparison): boolean | undefined {
  if (a instanceof DwObject && b instanceof DwObject) return sameFields(a, b, same);
  return isArray(a) && isArray(b) ? sameItems(a, b, same) : undefined;
}

/** It stops at the first difference, so `rows == []` reads one row. */
function sameItems(a: DwArray, b: DwArray, same: Comparison): boolean {
  if (Array.isArray(a) && Array.isArray(b) && a.length !== b.length) return false;
  const left = cursorOf(a);
  const right = cursorOf(b);
  for (;;) {
    const item = left.next();
    const other = right.next();
    if (item === undefined || other === undefined) return item === other;
    if (!same(item, other)) return false;
  }
}

function sameFields(a: DwObject, b: DwObject, same: Comparison): boolean {
  if (a.size !== b.size) return false;
  if (a.shape === b.shape && !a.keys && !b.keys)
    return a.values.every((value, index) => same(value, b.values[index]!));
  const left = sortedKeys(a);
  const right = sortedKeys(b);
  return left.every(([key, position], index) => {
    const [otherKey, otherPosition] = right[index]!;
    return key === otherKey && same(a.values[position]!, b.values[otherPosition]!);
  });
}

type SortedKeys = readonly (readonly [identity: string, position: number])[];

const sortedKeysByShape = new WeakMap<Shape, SortedKeys>();

function sortedKeys(object: DwObject): SortedKeys {
  const known = object.keys ? undefined : sortedKeysByShape.get(object.shape);
  if (known) return known;
  const keys = object.shape.names.map((_, index) => [identity(object.keyAt(index)), index] as const);
  keys.sort(([a], [b]) => order(a, b));
  if (!object.keys) sortedKeysByShape.set(object.shape, keys);
  return keys;
}

export type HashKey = string | number | boolean | null;

/** A key for a `Map` or `Set`: two values have the same one exactly when they are `==`. */
export function hashKey(value: Value): HashKey {
  const plain = untag(value);
  if (typeof plain === 'string') return plain.charCodeAt(0) === 0 ? `\0${identity(plain)}` : plain;
  if (typeof plain === 'number' || typeof plain === 'boolean' || plain === null) return plain;
  const number = plain instanceof Decimal ? numberKey(plain) : undefined;
  return typeof number === 'number' ? number : `\0${identity(plain)}`;
}

function identity(value: Value): string {
  const plain = untag(value);
  if (typeof plain === 'string') return JSON.stringify(plain);
  if (typeof plain !== 'object' || plain === null) return String(plain);
  if (plain instanceof Decimal) return `${numberKey(plain)}`;
  if (isArray(plain)) return `[${itemsOf(plain).map(identity)}]`;
  if (plain instanceof DwObject)
    return `{${sortedKeys(plain).map(([key, index]) => `${key}:${identity(plain.values[index]!)}`)}}`;
  if (plain instanceof Key)
    return `K${identity(plain.name)}${plain.namespace ? identity(plain.namespace.uri) : ''}`;
  if (plain instanceof Binary) return `Binary(${plain.bytes().toString('base64')})`;
  if (isTemporal(plain)) return temporalKey(plain);
  return `${typeNameOf(plain)}${JSON.stringify(plain instanceof Namespace ? plain.uri : plain.toString())}`;
}

/** The order behind `<` and `orderBy`. The right side is coerced to the type of the left, or else the reverse. */
export function compare(left: Value, right: Value): number {
  if (typeof left === 'number' && typeof right === 'number') return order(left, right);
  const a = left instanceof Key ? left.name : untag(left);
  const b = right instanceof Key ? right.name : untag(right);
  const result =
    compareAlike(a, tryCoerce(right, typeNameOf(a))) ?? compareAlike(tryCoerce(left, typeNameOf(b)), b);
  if (result !== undefined) return result;
  const message = `Cannot compare ${typeNameOf(a)} with ${typeNameOf(b)}`;
  throw new RuntimeError(message, 'InvalidComparisonException', a === null || b === null);
}

/** For two values of one type. `undefined` if either is missing, or the type has no order. */
function compareAlike(a: Value | undefined, b: Value | undefined): number | undefined {
  if (a === undefined || b === undefined) return undefined;
  if (typeof a === 'string' || typeof a === 'boolean') return order(a, b);
  if (isNumber(a) && isNumber(b)) return compareNumbers(a, b);
  return isTemporal(a) && isTemporal(b) ? Math.sign(compareTemporals(a, b)) : undefined;
}

function order<T>(a: T, b: T): number {
  if (a === b) return 0;
  return a < b ? -1 : 1;
}
