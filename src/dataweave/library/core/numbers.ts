// dw::Core: numbers.
import { abs, add, divide, isInteger, mod, pow, signOf } from '../../../values/arithmetic.ts';
import { type DwNumber, toDouble } from '../../../values/decimal.ts';
import { objectOf } from '../../../values/object.ts';
import { type RoundingMode, roundToInteger } from '../../../values/rounding.ts';
import { Tagged } from '../../../values/tagged.ts';
import type { DwArray, Value } from '../../../values/value.ts';
import { toNumber } from '../../runtime/coerce.ts';
import { effect, type NativeFunction, type NativeModule, native, overload } from '../../runtime/native.ts';
import { forEachItem } from '../../runtime/streams.ts';
import { invalidArgument } from '../declare.ts';

/** DataWeave's `NaN` is a marked null. */
const NOT_A_NUMBER = new Tagged(null, objectOf({ NaN: true }));

/** A function that is computed in doubles, as it is in DataWeave. */
export function inDoubles(compute: (x: number) => number): NativeFunction {
  return native(
    overload(['Number'], (number) => {
      const result = compute(toDouble(number));
      return Number.isFinite(result) ? result + 0 : NOT_A_NUMBER;
    }),
  );
}

export function total(
  array: DwArray,
  amountOf: (item: Value, index: number) => Value = (item) => item,
): { sum: DwNumber; count: number } {
  let sum: DwNumber = 0;
  let count = 0;
  forEachItem(array, (item, index) => {
    sum = add(sum, toNumber(amountOf(item, index)));
    count++;
  });
  return { sum, count };
}

function average(array: DwArray): DwNumber {
  const { sum, count } = total(array);
  if (count === 0) throw invalidArgument('Division by zero: an empty array has no average');
  return divide(sum, count);
}

function rounding(mode: RoundingMode): NativeFunction {
  return native(overload(['Number'], (number) => roundToInteger(number, mode)));
}

function isEven(number: DwNumber): boolean {
  return signOf(mod(number, 2)) === 0;
}

export const NUMBERS: NativeModule = {
  abs: native(overload(['Number'], abs)),
  ceil: rounding('CEILING'),
  floor: rounding('FLOOR'),
  round: rounding('HALF_UP'),
  mod: native(overload(['Number', 'Number'], mod)),
  pow: native(overload(['Number', 'Number'], pow)),
  sqrt: inDoubles(Math.sqrt),
  sum: native(overload(['Array'], (array) => total(array).sum)),
  avg: native(overload(['Array'], average)),
  isInteger: native(overload(['Number'], isInteger)),
  isDecimal: native(overload(['Number'], (number) => !isInteger(number))),
  isEven: native(overload(['Number'], isEven)),
  isOdd: native(overload(['Number'], (number) => !isEven(number))),
  random: native(effect([], () => Math.random())),
  randomInt: native(effect(['Number'], (_, bound) => Math.floor(Math.random() * toDouble(bound)) + 0)),
};
