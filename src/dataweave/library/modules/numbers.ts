// dw::core::Numbers and dw::util::Math.
import { divide, multiply } from '../../../values/arithmetic.ts';
import { Decimal, type DwNumber, fromBigInt, MAX_DIGITS, tooManyDigits } from '../../../values/decimal.ts';
import { toBigInt } from '../../../values/rounding.ts';
import { whole } from '../../runtime/coerce.ts';
import { type NativeModule, native, overload } from '../../runtime/native.ts';
import { inDoubles } from '../core/numbers.ts';
import { invalidArgument, nullable } from '../declare.ts';

// DataWeave's constants have these many digits, which shows in the results of `toDegrees` and `toRadians`.
const PI = new Decimal(314159265358979323846n, 20);
const E = new Decimal(27182818284590452354n, 19);

function checkedRadix(radix: DwNumber): number {
  if (whole(radix) < 2 || whole(radix) > 36) throw invalidArgument(`A radix is from 2 to 36, not ${radix}`);
  return whole(radix);
}

function fromRadix(text: string, radix: number): DwNumber {
  const digits = text.replace(/^[+-]/, '');
  if ((digits.length - 1) * Math.log10(radix) > MAX_DIGITS) throw tooManyDigits();
  const values = Array.from(digits, (digit) => Number.parseInt(digit, radix));
  if (values.length === 0 || values.some(Number.isNaN)) {
    throw invalidArgument(`"${text.slice(0, 80)}" is not a number in radix ${radix}`);
  }
  const size = values.reduce((sum, value) => sum * BigInt(radix) + BigInt(value), 0n);
  return fromBigInt(text.startsWith('-') ? -size : size);
}

function toRadix(number: DwNumber, radix: number): string {
  return toBigInt(number).toString(radix);
}

export function numbersModule(): NativeModule {
  return {
    fromBinary: nullable(overload(['String'], (text) => fromRadix(text, 2))),
    fromHex: nullable(overload(['String'], (text) => fromRadix(text, 16))),
    fromRadixNumber: native(
      overload(['String', 'Number'], (text, radix) => fromRadix(text, checkedRadix(radix))),
    ),
    toBinary: nullable(overload(['Number'], (number) => toRadix(number, 2))),
    toHex: nullable(overload(['Number'], (number) => toRadix(number, 16))),
    toRadixNumber: native(
      overload(['Number', 'Number'], (number, radix) => toRadix(number, checkedRadix(radix))),
    ),
  };
}

export function mathModule(): NativeModule {
  return {
    E,
    PI,
    acos: inDoubles(Math.acos),
    asin: inDoubles(Math.asin),
    atan: inDoubles(Math.atan),
    cos: inDoubles(Math.cos),
    sin: inDoubles(Math.sin),
    tan: inDoubles(Math.tan),
    log10: inDoubles(Math.log10),
    logn: inDoubles(Math.log),
    toDegrees: native(overload(['Number'], (radians) => divide(multiply(radians, 180), PI))),
    toRadians: native(overload(['Number'], (degrees) => divide(multiply(degrees, PI), 180))),
  };
}
