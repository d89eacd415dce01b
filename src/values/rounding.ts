import { DataError } from './data-error.ts';
import { Decimal, type DwNumber, fromBigInt, MAX_DIGITS, toDecimal, tooManyDigits } from './decimal.ts';

export const ROUNDING_MODES = [
  'UP',
  'DOWN',
  'CEILING',
  'FLOOR',
  'HALF_UP',
  'HALF_DOWN',
  'HALF_EVEN',
  'UNNECESSARY',
] as const;

/** As in Java's `RoundingMode`. */
export type RoundingMode = (typeof ROUNDING_MODES)[number];

const SMALL_POWERS = Array.from({ length: 128 }, (_, n) => 10n ** BigInt(n));

export function powerOfTen(exponent: number): bigint {
  return SMALL_POWERS[exponent] ?? 10n ** BigInt(exponent);
}

export function magnitude(value: bigint): bigint {
  return value < 0n ? -value : value;
}

export function digitCount(value: bigint): number {
  return magnitude(value).toString().length;
}

export function divideRounding(dividend: bigint, divisor: bigint, mode: RoundingMode): bigint {
  const quotient = dividend / divisor;
  const remainder = dividend - quotient * divisor;
  if (remainder === 0n) return quotient;
  const negative = dividend < 0n !== divisor < 0n;
  const pastHalf = magnitude(remainder) * 2n - magnitude(divisor);
  if (!roundsAway(mode, negative, pastHalf, quotient)) return quotient;
  return negative ? quotient - 1n : quotient + 1n;
}

function roundsAway(mode: RoundingMode, negative: boolean, pastHalf: bigint, quotient: bigint): boolean {
  switch (mode) {
    case 'UP':
      return true;
    case 'DOWN':
      return false;
    case 'CEILING':
      return !negative;
    case 'FLOOR':
      return negative;
    case 'HALF_UP':
      return pastHalf >= 0n;
    case 'HALF_DOWN':
      return pastHalf > 0n;
    case 'HALF_EVEN':
      return pastHalf > 0n || (pastHalf === 0n && quotient % 2n !== 0n);
    case 'UNNECESSARY':
      throw new DataError('The number needs rounding, but the rounding mode is UNNECESSARY');
  }
}

/** The number with exactly `scale` decimal places. */
export function setScale(value: DwNumber, scale: number, mode: RoundingMode): Decimal {
  if (Math.abs(scale) > MAX_DIGITS) throw tooManyDigits();
  const decimal = toDecimal(value);
  const added = scale - decimal.scale;
  if (added >= 0) return new Decimal(decimal.unscaled * powerOfTen(added), scale);
  return new Decimal(divideRounding(decimal.unscaled, powerOfTen(-added), mode), scale);
}

/** The number with at most `digits` significant digits. */
export function roundToDigits(value: Decimal, digits: number, mode: RoundingMode): Decimal {
  const excess = digitCount(value.unscaled) - digits;
  if (excess <= 0) return value;
  return new Decimal(divideRounding(value.unscaled, powerOfTen(excess), mode), value.scale - excess);
}

export function roundToInteger(value: DwNumber, mode: RoundingMode): DwNumber {
  if (typeof value === 'number' && Math.abs(value) < 1e15) {
    if (mode === 'FLOOR') return Math.floor(value) + 0;
    if (mode === 'CEILING') return Math.ceil(value) + 0;
    if (mode === 'DOWN') return Math.trunc(value) + 0;
    if (mode === 'HALF_UP') return value < 0 ? 0 - Math.round(-value) : Math.round(value);
  }
  return fromBigInt(setScale(value, 0, mode).unscaled);
}

/** The whole part. */
export function toBigInt(value: DwNumber): bigint {
  return setScale(value, 0, 'DOWN').unscaled;
}
