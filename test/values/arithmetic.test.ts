import Oracle from 'decimal.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { add, compareNumbers, divide, mod, multiply, subtract } from '../../src/values/arithmetic.ts';
import { numberToText, parseNumber } from '../../src/values/decimal.ts';

const Exact = Oracle.clone({ precision: 500 });
const Rounded = Oracle.clone({ precision: 34, rounding: Oracle.ROUND_HALF_EVEN });
const RUNS = { seed: 20270101, numRuns: 5000 };

/** Lengths cluster around the 15 digits at which doubles give way to big integers. */
const number = fc.oneof(
  fc.stringMatching(/^-?\d{1,4}(\.\d{1,3})?$/),
  fc.stringMatching(/^-?\d{1,9}(\.\d{1,9})?$/),
  fc.stringMatching(/^-?\d{14,17}$/),
  fc.stringMatching(/^-?\d{1,10}\d{0,10}\.\d{1,10}\d{0,10}(e-?\d)?$/),
);

test.each([
  ['add', add, (left, right) => Exact.add(left, right)],
  ['subtract', subtract, (left, right) => Exact.sub(left, right)],
  ['multiply', multiply, (left, right) => Exact.mul(left, right)],
  ['divide', divide, (left, right) => Rounded.div(left, right)],
  ['mod', mod, (left, right) => Exact.mod(left, right)],
  [
    'compare',
    (left, right) => Math.sign(compareNumbers(left, right)),
    (left, right) => new Exact(new Exact(left).cmp(right)),
  ],
])('%s agrees with decimal.js', (_, operation, oracle) => {
  const property = fc.property(number, number, (left, right) => {
    const expected = oracle(left, right);
    fc.pre(expected.isFinite());
    const actual = numberToText(operation(parseNumber(left), parseNumber(right)));
    expect(new Exact(actual).toFixed()).toBe(expected.toFixed());
  });
  fc.assert(property, RUNS);
});
