import * as exact from '../../values/arithmetic.ts';
import { DataError } from '../../values/data-error.ts';
import { type DwNumber, toDecimal, toDouble } from '../../values/decimal.ts';
import { ROUNDING_MODES, type RoundingMode, roundToInteger, setScale } from '../../values/rounding.ts';
import type { Data } from '../../values/value.ts';
import { integer, number, text } from '../runtime/convert.ts';
import { type Methods, methods } from '../runtime/java-object.ts';
import { checkDivisor } from '../runtime/operators.ts';

/** In the order of `BigDecimal`'s constants, which an app may give as numbers. */
export const JAVA_ROUNDING = ['UP', 'DOWN', 'CEILING', 'FLOOR', 'HALF_UP', 'HALF_DOWN', 'HALF_EVEN'] as const;

function rounding(data: Data): RoundingMode {
  const name = typeof data === 'number' ? JAVA_ROUNDING[data] : text(data);
  const mode = ROUNDING_MODES.find((known) => known === name);
  if (mode) return mode;
  throw new DataError(`${text(data)} is not a rounding mode`);
}

function rescale(self: DwNumber, scale: Data, mode?: Data): DwNumber {
  const result = setScale(self, integer(scale), mode === undefined ? 'DOWN' : rounding(mode));
  if (mode !== undefined || exact.compareNumbers(result, self) === 0) return result;
  throw new DataError('Rounding necessary');
}

const whole = (self: DwNumber): DwNumber => roundToInteger(self, 'DOWN');

/** A double always prints with a fraction. */
export function asDouble(value: DwNumber): DwNumber {
  const shortest = exact.stripTrailingZeros(value);
  return exact.isInteger(shortest) ? setScale(shortest, 1, 'DOWN') : shortest;
}

export const NUMBER_METHODS: Methods<DwNumber> = methods<DwNumber>({
  intValue: whole,
  longValue: whole,
  shortValue: whole,
  toBigInteger: whole,
  doubleValue: asDouble,
  floatValue: asDouble,
  add: (self, other) => exact.add(self, number(other)),
  subtract: (self, other) => exact.subtract(self, number(other)),
  multiply: (self, other) => exact.multiply(self, number(other)),
  divide(self, other, scaleOrMode?, mode?) {
    const quotient = exact.divide(self, checkDivisor(number(other)));
    if (scaleOrMode === undefined) return quotient;
    return mode === undefined
      ? rescale(quotient, toDecimal(self).scale, scaleOrMode)
      : rescale(quotient, scaleOrMode, mode);
  },
  remainder: (self, other) => exact.mod(self, checkDivisor(number(other))),
  pow: (self, exponent) => exact.pow(self, number(exponent)),
  negate: exact.negate,
  abs: exact.abs,
  signum: exact.signOf,
  max: (self, other) => (exact.compareNumbers(self, number(other)) >= 0 ? self : number(other)),
  min: (self, other) => (exact.compareNumbers(self, number(other)) <= 0 ? self : number(other)),
  setScale: rescale,
  scale: (self) => toDecimal(self).scale,
  stripTrailingZeros: exact.stripTrailingZeros,
  toPlainString: (self) => text(self),
  hashCode: (self) => toDouble(self) | 0,
});
