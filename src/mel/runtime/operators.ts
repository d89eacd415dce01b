import { equals as sameValue } from '../../dataweave/runtime/compare.ts';
import { hasNoItems } from '../../dataweave/runtime/streams.ts';
import * as exact from '../../values/arithmetic.ts';
import { Binary } from '../../values/binary.ts';
import { Content } from '../../values/content.ts';
import { type DwNumber, fromBigInt, isNumber, toDouble } from '../../values/decimal.ts';
import { DwObject } from '../../values/object.ts';
import { javaRegex } from '../../values/patterns/java-regex.ts';
import { setScale, toBigInt } from '../../values/rounding.ts';
import { isArray, itemsOf } from '../../values/sequence.ts';
import { isMoment } from '../../values/time.ts';
import type { Data, Value } from '../../values/value.ts';
import { describe, finite, mismatch, number, plain, storable, text, tryNumber } from './convert.ts';
import { zoned } from './dates.ts';
import { JavaError, JavaObject } from './java-object.ts';

function add(left: Data, right: Data): Value {
  if (typeof left === 'string' && typeof right === 'string') return left + right;
  if (isNumber(left) && isNumber(right)) return exact.add(left, right);
  const [first, second] = [plain(left), plain(right)];
  if (isArray(first) && typeof second !== 'string') return [...itemsOf(first), storable(right)];
  const isNumeric = isNumber(first) && (isNumber(second) || second === null);
  return isNumeric ? exact.add(first, number(second)) : text(first) + text(second);
}

/** Whole numbers divide as doubles, so that `4 / 2` is 2.0. Decimals stay exact. */
function divide(left: DwNumber, right: DwNumber): DwNumber {
  checkDivisor(right);
  if (typeof left !== 'number' || typeof right !== 'number') return exact.divide(left, right);
  const areWhole = Number.isInteger(left) && Number.isInteger(right);
  const quotient = finite(areWhole ? left / right : toDouble(exact.divide(left, right)));
  return Number.isInteger(quotient) ? setScale(quotient, 1, 'DOWN') : quotient;
}

export function checkDivisor(divisor: DwNumber): DwNumber {
  if (exact.signOf(divisor) !== 0) return divisor;
  throw new JavaError('java.lang.ArithmeticException', '/ by zero');
}

/** `==`, which reads text as a number or Boolean when the other side is one. */
function looselyEqual(left: Data, right: Data): boolean {
  if (left === right) return true;
  if (left === null || right === null) return false;
  if (typeof left === typeof right && typeof left !== 'object') return false;
  const [first, second] = [plain(left), plain(right)];
  if (isNumber(first) || isNumber(second)) {
    const [a, b] = [tryNumber(first), tryNumber(second)];
    return a !== undefined && b !== undefined && exact.compareNumbers(a, b) === 0;
  }
  if (typeof first === 'string' || typeof second === 'string') return text(first) === text(second);
  return strictlyEqual(first, second);
}

/** Java's `equals`. */
export function strictlyEqual(left: Data, right: Data): boolean {
  if (left === right) return true;
  const [first, second] = [plain(left), plain(right)];
  return isMoment(first) && isMoment(second) ? order(first, second) === 0 : sameValue(first, second);
}

/** Negative, zero or positive; `NaN` if either is null, so that every comparison is false. */
export function order(left: Data, right: Data): number {
  if (typeof left === 'number' && typeof right === 'number') return left - right;
  const [first, second] = [plain(left), plain(right)];
  if (first === null || second === null) return Number.NaN;
  if (isNumber(first) || isNumber(second)) return exact.compareNumbers(number(first), number(second));
  if (typeof first === 'string' && typeof second === 'string') return first < second ? -1 : +(first > second);
  if (typeof first === 'boolean' && typeof second === 'boolean') return +first - +second;
  if (!isMoment(first) || !isMoment(second)) throw mismatch(`what compares with ${describe(first)}`, second);
  return zoned(first).toInstant().compareTo(zoned(second).toInstant());
}

/** `== empty` */
export function isBlank(data: Data): boolean {
  const value = data instanceof Content ? data.body : plain(data);
  if (value === null || value === false) return true;
  if (typeof value === 'string') return value.trim() === '';
  if (isNumber(value)) return exact.signOf(value) === 0;
  if (isArray(value)) return hasNoItems(value);
  if (value instanceof Binary) return value.length === 0;
  return value instanceof DwObject ? value.size === 0 : value instanceof JavaObject && `${value}` === '';
}

function contains(whole: Data, part: Data): boolean {
  const value = plain(whole);
  if (value instanceof DwObject) return value.get(text(part)) !== undefined;
  if (isArray(value)) return itemsOf(value).some((item) => strictlyEqual(item, part));
  return value !== null && text(value).includes(text(part));
}

function similarity(left: string, right: string): number {
  const same = left.split('').filter((letter, index) => letter === right[index]).length;
  return same / Math.max(left.length, right.length, 1);
}

/** Each letter's sound, from A to Z. A vowel separates equal sounds; H and W do not. */
const SOUNDS = '0123012-02245501262301-202';

function soundex(word: string): string {
  const letters = word.toUpperCase().replace(/[^A-Z]/g, '');
  const sounds = [...letters].map((letter) => SOUNDS[letter.charCodeAt(0) - 65]).join('');
  const distinct = (sounds.slice(0, 1) + sounds.slice(1).replaceAll('-', '')).replace(/(.)\1+/g, '$1');
  return (letters.slice(0, 1) + distinct.slice(1).replaceAll('0', '')).padEnd(4, '0').slice(0, 4);
}

type Operator = (left: Data, right: Data) => Value;

function numeric(operate: (left: DwNumber, right: DwNumber) => DwNumber): Operator {
  return (left, right) => operate(number(left), number(right));
}

function bitwise(operate: (left: bigint, right: bigint) => bigint): Operator {
  return (left, right) => {
    if (typeof left === 'boolean' && typeof right === 'boolean') {
      return operate(BigInt(left), BigInt(right)) !== 0n;
    }
    return fromBigInt(BigInt.asIntN(64, operate(toBigInt(number(left)), toBigInt(number(right)))));
  };
}

/** All but those that may leave their right side unevaluated. */
export const OPERATORS: ReadonlyMap<string, Operator> = new Map(
  Object.entries<Operator>({
    '+': add,
    '-': (left, right) => exact.subtract(number(left), number(right)),
    '*': (left, right) => exact.multiply(number(left), number(right)),
    '/': numeric(divide),
    '%': numeric((left, right) => exact.mod(left, checkDivisor(right))),
    '**': numeric(exact.pow),
    '#': (left, right) => text(left) + text(right),
    '==': looselyEqual,
    '!=': (left, right) => !looselyEqual(left, right),
    '<': (left, right) => order(left, right) < 0,
    '>': (left, right) => order(left, right) > 0,
    '<=': (left, right) => order(left, right) <= 0,
    '>=': (left, right) => order(left, right) >= 0,
    '~=': (left, right) => javaRegex(text(right)).whole.test(text(left)),
    contains,
    strsim: (left, right) => similarity(text(left), text(right)),
    soundslike: (left, right) => soundex(text(left)) === soundex(text(right)),
    '&': bitwise((left, right) => left & right),
    '|': bitwise((left, right) => left | right),
    '^': bitwise((left, right) => left ^ right),
    '<<': bitwise((left, right) => left << (right & 63n)),
    '>>': bitwise((left, right) => left >> (right & 63n)),
    '>>>': bitwise((left, right) => {
      const width = BigInt.asIntN(32, left) === left ? 32 : 64;
      return BigInt.asUintN(width, left) >> (right & BigInt(width - 1));
    }),
  }),
);
