// Exact decimal arithmetic. Each operation first tries doubles scaled to whole numbers, where it can prove that
// nothing was lost, and otherwise uses BigInt. Results carry no trailing zeros in their fraction.
import { DataError } from './data-error.ts';
import {
  Decimal,
  DOUBLE_POWERS,
  type DwNumber,
  fromBigInt,
  MAX_DIGITS,
  toDecimal,
  toDouble,
  tooManyDigits,
} from './decimal.ts';
import { digitCount, divideRounding, magnitude, powerOfTen, roundToDigits, toBigInt } from './rounding.ts';

/** Quotients and powers of fractions keep this many significant digits, as Java's DECIMAL128 does. */
const PRECISION = 34;
const WORKING_PRECISION = 60;

/** A chain of products would otherwise grow without end. */
const MAX_PRODUCT_PLACES = 1_000;

const EXACT_BELOW = 1e15;
const BIG_EXACT_BELOW = 10n ** 15n;
const MAX_DOUBLE_SCALE = DOUBLE_POWERS.length - 1;
const TOO_LONG = 1_000;
const SURELY_WITHIN_LIMIT = 1n << BigInt(Math.floor(MAX_DIGITS * Math.log2(10)));

/** For a value that is all but whole. `Math.round` takes longer, to settle ties. */
function nearestWhole(value: number): number {
  return Math.floor(value + 0.5);
}

/** How many decimal places a double has, or `TOO_LONG` if it has more than 15 digits. */
function placesOf(value: number): number {
  if ((value | 0) === value) return 0;
  for (let places = 0; places <= MAX_DOUBLE_SCALE; places++) {
    const power = DOUBLE_POWERS[places]!;
    const units = nearestWhole(value * power);
    if (!(Math.abs(units) < EXACT_BELOW)) break;
    if (units / power === value) return places;
  }
  return TOO_LONG;
}

/** The double that stands for this number, or NaN, which fails every check for exactness. */
function shortDouble(value: DwNumber): number {
  if (typeof value === 'number') return value;
  const power = DOUBLE_POWERS[value.scale];
  const isShort = power !== undefined && magnitude(value.unscaled) < BIG_EXACT_BELOW;
  return isShort ? Number(value.unscaled) / power : Number.NaN;
}

/** The simplest form of `unscaled` × 10^-`scale`. */
function simplest(unscaled: bigint, scale: number): DwNumber {
  if (unscaled === 0n) return 0;
  if (scale < -MAX_DIGITS) throw tooManyDigits();
  let units = scale < 0 ? unscaled * powerOfTen(-scale) : unscaled;
  let places = Math.max(scale, 0);
  for (; places >= 8 && units % 100_000_000n === 0n; places -= 8) units /= 100_000_000n;
  for (; places > 0 && units % 10n === 0n; places--) units /= 10n;
  if (places > MAX_DIGITS) throw tooManyDigits();
  if (magnitude(units) > SURELY_WITHIN_LIMIT && digitCount(units) - places > MAX_DIGITS)
    throw tooManyDigits();
  if (places === 0) return fromBigInt(units);
  const decimal = new Decimal(units, places);
  return shortDouble(decimal) || decimal;
}

export function stripTrailingZeros(value: DwNumber): DwNumber {
  return typeof value === 'number' ? value : simplest(value.unscaled, value.scale);
}

/** Both numbers as whole multiples of the same power of ten. */
function aligned(left: DwNumber, right: DwNumber): [left: bigint, right: bigint, scale: number] {
  const a = toDecimal(left);
  const b = toDecimal(right);
  const scale = Math.max(a.scale, b.scale);
  return [a.unscaled * powerOfTen(scale - a.scale), b.unscaled * powerOfTen(scale - b.scale), scale];
}

export function add(left: DwNumber, right: DwNumber): DwNumber {
  const x = shortDouble(left);
  const y = shortDouble(right);
  if (Number.isSafeInteger(x) && Number.isSafeInteger(y) && Number.isSafeInteger(x + y)) return x + y;
  const places = Math.max(placesOf(x), placesOf(y));
  if (places <= MAX_DOUBLE_SCALE) {
    const power = DOUBLE_POWERS[places]!;
    const xUnits = nearestWhole(x * power);
    const yUnits = nearestWhole(y * power);
    if (Math.abs(xUnits) + Math.abs(yUnits) < EXACT_BELOW) return (xUnits + yUnits) / power;
  }
  const [a, b, scale] = aligned(left, right);
  return simplest(a + b, scale);
}

export function subtract(left: DwNumber, right: DwNumber): DwNumber {
  return add(left, negate(right));
}

/** NaN where doubles cannot give the exact product. */
function multiplyDoubles(x: number, y: number): number {
  const xPlaces = placesOf(x);
  const yPlaces = placesOf(y);
  if (xPlaces + yPlaces > MAX_DOUBLE_SCALE) return Number.NaN;
  const units = nearestWhole(x * DOUBLE_POWERS[xPlaces]!) * nearestWhole(y * DOUBLE_POWERS[yPlaces]!);
  return Math.abs(units) < EXACT_BELOW ? units / DOUBLE_POWERS[xPlaces + yPlaces]! + 0 : Number.NaN;
}

function multiplyDecimals(a: Decimal, b: Decimal): Decimal {
  return new Decimal(a.unscaled * b.unscaled, a.scale + b.scale);
}

export function multiply(left: DwNumber, right: DwNumber): DwNumber {
  const double = multiplyDoubles(shortDouble(left), shortDouble(right));
  if (!Number.isNaN(double)) return double;
  let product = multiplyDecimals(toDecimal(left), toDecimal(right));
  if (product.scale > MAX_PRODUCT_PLACES) product = roundToDigits(product, MAX_PRODUCT_PLACES, 'HALF_EVEN');
  return simplest(product.unscaled, product.scale);
}

function checkDivisor(divisor: DwNumber): void {
  if (signOf(divisor) === 0) throw new DataError('Division by zero');
}

/** Rounds to 34 significant digits, but never drops a digit of a whole quotient. */
export function divide(left: DwNumber, right: DwNumber): DwNumber {
  checkDivisor(right);
  const x = shortDouble(left);
  const y = shortDouble(right);
  if (multiplyDoubles(x / y, y) === x) return x / y + 0;
  const [a, b] = aligned(left, right);
  if (a % b === 0n) return simplest(a / b, 0);
  const shift = digitCount(a) - digitCount(b);
  const reaches = shiftLeft(magnitude(a), -shift) >= shiftLeft(magnitude(b), shift);
  const scale = PRECISION - shift - (reaches ? 1 : 0);
  return simplest(divideRounding(shiftLeft(a, scale), shiftLeft(b, -scale), 'HALF_EVEN'), scale);
}

function shiftLeft(value: bigint, digits: number): bigint {
  return digits > 0 ? value * powerOfTen(digits) : value;
}

/** The remainder, which takes the sign of `left`. */
export function mod(left: DwNumber, right: DwNumber): DwNumber {
  checkDivisor(right);
  const x = shortDouble(left);
  const y = shortDouble(right);
  if (Number.isSafeInteger(x) && Number.isSafeInteger(y)) return (x % y) + 0;
  const [a, b, scale] = aligned(left, right);
  return simplest(a % b, scale);
}

/** Exact for whole numbers, 34 digits for a fraction to a whole power, and a double's precision otherwise. */
export function pow(base: DwNumber, exponent: DwNumber): DwNumber {
  const times = toDouble(exponent);
  if (!isInteger(exponent)) {
    const result = toDouble(base) ** times;
    if (Number.isFinite(result)) return result;
    throw new DataError(`${base} to the power of ${exponent} is not a number that can be written in digits`);
  }
  if (times < 0) return divide(1, pow(base, negate(exponent)));
  if (signOf(base) === 0) return times === 0 ? 1 : 0;
  const decimal = toDecimal(base);
  const size = Math.log10(Math.abs(toDouble(base)));
  if (!Number.isSafeInteger(times) || (times > 1 && Math.abs(size * times) > MAX_DIGITS))
    throw tooManyDigits();
  if (isInteger(base)) return simplest(toBigInt(base) ** BigInt(times), 0);
  const result = roundToDigits(powerBySquaring(decimal, times), PRECISION, 'HALF_EVEN');
  return simplest(result.unscaled, result.scale);
}

function powerBySquaring(base: Decimal, times: number): Decimal {
  if (times === 0) return new Decimal(1n, 0);
  const root = powerBySquaring(base, Math.floor(times / 2));
  const square = multiplyDecimals(root, root);
  const result = times % 2 === 1 ? multiplyDecimals(square, base) : square;
  return roundToDigits(result, WORKING_PRECISION, 'HALF_EVEN');
}

export function negate(value: DwNumber): DwNumber {
  return typeof value === 'number' ? 0 - value : new Decimal(-value.unscaled, value.scale);
}

export function abs(value: DwNumber): DwNumber {
  return signOf(value) < 0 ? negate(value) : value;
}

export function signOf(value: DwNumber): number {
  return order(typeof value === 'number' ? value : value.unscaled, 0);
}

export function isInteger(value: DwNumber): boolean {
  if (typeof value === 'number') return Number.isInteger(value);
  return value.scale <= 0 || value.unscaled % powerOfTen(value.scale) === 0n;
}

function order(left: number | bigint, right: number | bigint): number {
  if (left < right) return -1;
  return left > right ? 1 : 0;
}

/** -1, 0 or 1. Trailing zeros make no difference. */
export function compareNumbers(left: DwNumber, right: DwNumber): number {
  const x = shortDouble(left);
  const y = shortDouble(right);
  if (!Number.isNaN(x + y)) return order(x, y);
  const [a, b] = aligned(left, right);
  return order(a, b);
}

/** A `Map` key that is the same for equal numbers. */
export function numberKey(value: DwNumber): number | string {
  const simple = stripTrailingZeros(value);
  if (typeof simple === 'number') return simple;
  const double = toDouble(simple);
  return Number.isFinite(double) && compareNumbers(double, simple) === 0 ? double : simple.toString();
}
