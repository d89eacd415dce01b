import { codeAt } from './code-at.ts';
import { DataError } from './data-error.ts';

/**
 * A finite JavaScript number stands for the decimal that it prints as. Readers and arithmetic use one for safe
 * integers and for fractions of at most 15 digits. Anything else is a `Decimal`: more digits, or trailing zeros to keep.
 */
export type DwNumber = number | Decimal;

/** The most digits that a number may have on either side of its decimal point. */
export const MAX_DIGITS = 10_000;

/** A double holds every decimal of this many digits exactly. */
export const DOUBLE_DIGITS = 15;

/** The powers of ten that a double holds exactly. */
export const DOUBLE_POWERS: readonly number[] = Array.from({ length: 23 }, (_, n) => Number(`1e${n}`));

/** Text stays in plain digits unless that takes more zeros than this. */
const MAX_PADDING_ZEROS = 40;

const NUMBER_TEXT = /^([+-]?)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+))?$/;
const MINUS = 45;
const POINT = 46;
const ZERO = 48;

/** The exact number `unscaled` × 10^-`scale`. */
export class Decimal {
  readonly unscaled: bigint;
  readonly scale: number;

  constructor(unscaled: bigint, scale: number) {
    this.unscaled = unscaled;
    this.scale = scale;
  }

  toString(): string {
    const { unscaled, scale } = this;
    const sign = unscaled < 0n ? '-' : '';
    const digits = (sign ? -unscaled : unscaled).toString();
    if (Math.max(-scale, scale - digits.length) > MAX_PADDING_ZEROS) return sign + scientific(digits, scale);
    if (scale <= 0) return unscaled === 0n ? '0' : sign + digits + '0'.repeat(-scale);
    const padded = digits.padStart(scale + 1, '0');
    return `${sign}${padded.slice(0, -scale)}.${padded.slice(-scale)}`;
  }
}

function scientific(digits: string, scale: number): string {
  const exponent = digits.length - 1 - scale;
  const fraction = digits.length > 1 ? `.${digits.slice(1)}` : '';
  return `${digits[0]}${fraction}E${exponent < 0 ? '' : '+'}${exponent}`;
}

export function isNumber(value: unknown): value is DwNumber {
  return typeof value === 'number' || value instanceof Decimal;
}

export function tooManyDigits(): DataError {
  return new DataError(`A number may have at most ${MAX_DIGITS} digits on each side of its decimal point`);
}

/**
 * The exact number that the text spells, trailing zeros included, or `undefined` if it is not a number.
 * Throws for one past `MAX_DIGITS`.
 */
export function parseNumber(text: string): DwNumber | undefined {
  const { length } = text;
  const start = codeAt(text, 0) === MINUS ? 1 : 0;
  let units = 0;
  let point = -1;
  for (let index = start; index < length; index++) {
    const digit = codeAt(text, index) - ZERO;
    if (digit >= 0 && digit <= 9) units = units * 10 + digit;
    else if (digit === POINT - ZERO && point < 0) point = index;
    else return parseLongForm(text);
  }
  const digitCount = length - start - (point < 0 ? 0 : 1);
  if (digitCount === 0 || digitCount > DOUBLE_DIGITS) return parseLongForm(text);
  return fromUnits(start === 1 ? 0 - units : units, point < 0 ? 0 : length - 1 - point);
}

/** The number `units` × 10^-`scale`, trailing zeros included, for at most `DOUBLE_DIGITS` digits. */
export function fromUnits(units: number, scale: number): DwNumber {
  if (scale === 0) return units;
  return units % 10 === 0 ? new Decimal(BigInt(units), scale) : units / DOUBLE_POWERS[scale]!;
}

function parseLongForm(text: string): DwNumber | undefined {
  const decimal = parseDecimal(text);
  if (decimal === undefined || decimal.scale < 0 || decimal.scale > DOUBLE_DIGITS) return decimal;
  const units = Number(decimal.unscaled);
  const fits = decimal.scale === 0 ? Number.isSafeInteger(units) : Math.abs(units) < 1e15;
  return fits ? fromUnits(units, decimal.scale) : decimal;
}

function parseDecimal(text: string): Decimal | undefined {
  const [, sign, whole = '', fraction = '', exponent = '0'] = NUMBER_TEXT.exec(text) ?? [];
  if (whole === '' && fraction === '') return undefined;
  const scale = fraction.length - Number(exponent);
  if (scale > MAX_DIGITS || whole.length + fraction.length - scale > MAX_DIGITS) throw tooManyDigits();
  return new Decimal(BigInt(sign + whole + fraction), scale);
}

/** Plain digits, with no exponent unless the number is astronomically large or small. */
export function numberToText(value: DwNumber): string {
  if (typeof value !== 'number') return value.toString();
  const size = Math.abs(value);
  const printsPlainly = (size >= 1e-6 && size < 1e21) || size === 0;
  return printsPlainly ? `${value}` : toDecimal(value).toString();
}

export function toDecimal(value: DwNumber): Decimal {
  if (typeof value !== 'number') return value;
  if (Number.isSafeInteger(value)) return new Decimal(BigInt(value), 0);
  const decimal = parseDecimal(`${value}`);
  if (decimal === undefined) throw new DataError(`${value} is not a number that can be written in digits`);
  return decimal;
}

/** The nearest double, for indexes, counts and trigonometry. */
export function toDouble(value: DwNumber): number {
  return typeof value === 'number' ? value : Number(`${value.unscaled}e${-value.scale}`);
}

export function fromBigInt(value: bigint): DwNumber {
  const double = Number(value);
  return Number.isSafeInteger(double) ? double : new Decimal(value, 0);
}
