/**
 * A JavaScript number stands for the decimal that it prints as, and is used for safe integers and for
 * fractions of at most 15 digits. Anything else is a `Decimal`: more digits, or trailing zeros to keep.
 */
export type DwNumber = number | Decimal;

const NUMBER_TEXT = /^([+-]?)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+))?$/;

/** The exact number `unscaled` × 10^-`scale`. */
export class Decimal {
  readonly unscaled: bigint;
  readonly scale: number;

  constructor(unscaled: bigint, scale: number) {
    this.unscaled = unscaled;
    this.scale = scale;
  }

  toString(): string {
    if (this.scale <= 0) return `${this.unscaled}${'0'.repeat(-this.scale)}`;
    const sign = this.unscaled < 0n ? '-' : '';
    const digits = (sign ? -this.unscaled : this.unscaled).toString().padStart(this.scale + 1, '0');
    return `${sign}${digits.slice(0, -this.scale)}.${digits.slice(-this.scale)}`;
  }
}

export function isNumber(value: unknown): value is DwNumber {
  return typeof value === 'number' || value instanceof Decimal;
}

/** The exact number that the text spells, trailing zeros included, or `undefined` if it is not a number. */
export function parseNumber(text: string): DwNumber | undefined {
  const double = Number(text);
  if (text.length <= 15 && Number.isFinite(double) && String(double) === text) return double;
  const [, sign, whole = '', fraction = '', exponent = '0'] = NUMBER_TEXT.exec(text) ?? [];
  if (whole + fraction === '') return undefined;
  if (fraction === '' && exponent === '0' && Number.isSafeInteger(double)) return double + 0;
  return new Decimal(BigInt(sign + whole + fraction), fraction.length - Number(exponent));
}

export function numberToText(value: DwNumber): string {
  return value.toString();
}
