import Oracle from 'decimal.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { add, compareNumbers, divide, mod, multiply, subtract } from '../../src/values/arithmetic.ts';
import { numberToText, parseNumber } from '../../src/values/decimal.ts';
import { datePattern } from '../../src/values/patterns/date-pattern.ts';
import { numberPattern } from '../../src/values/patterns/number-pattern.ts';
import { temporalToText } from '../../src/values/time.ts';
import { parseMoment } from '../../src/values/time-parse.ts';

const SETTINGS = { seed: 1, numRuns: 1000 };
const Exact = Oracle.clone({ precision: 200 });
const Decimal128 = Oracle.clone({ precision: 34, rounding: Oracle.ROUND_HALF_EVEN });

/** On both sides of the 15 digits that a double holds. */
const decimals = fc
  .tuple(fc.integer({ min: 1, max: 22 }), fc.integer({ min: 0, max: 8 }))
  .chain(([digits, places]) => {
    const bound = 10n ** BigInt(digits);
    return fc.bigInt(-bound, bound).map((units) => new Exact(`${units}e-${places}`).toFixed(places));
  });

const dates = fc.date({ min: new Date('1600-01-01'), max: new Date('2400-01-01'), noInvalidDate: true });

test.each([
  ['add', add, (a, b) => Exact.add(a, b)],
  ['subtract', subtract, (a, b) => Exact.sub(a, b)],
  ['multiply', multiply, (a, b) => Exact.mul(a, b)],
  ['divide', divide, (a, b) => Decimal128.div(a, b)],
  ['mod', mod, (a, b) => Exact.mod(a, b)],
  ['compare', compareNumbers, (a, b) => new Exact(new Exact(a).cmp(b))],
])('%s agrees with decimal.js', (_, operate, oracle) => {
  const property = fc.property(decimals, decimals, (a, b) => {
    fc.pre(Number(b) !== 0);
    expect(numberToText(operate(parseNumber(a), parseNumber(b)))).toBe(oracle(a, b).toFixed());
  });
  fc.assert(property, SETTINGS);
});

test('a number is read back from its pattern', () => {
  const property = fc.property(decimals, fc.constantFrom('en', 'de', 'fr'), (text, locale) => {
    const pattern = numberPattern('#,##0.########', locale);
    const number = parseNumber(text);
    expect(compareNumbers(pattern.parse(pattern.format(number)), number)).toBe(0);
  });
  fc.assert(property, SETTINGS);
});

test('a moment is read back from its ISO text and from a pattern', () => {
  const pattern = datePattern('EEE, d MMMM uuuu h:mm:ss.SSS a XXX');
  const property = fc.property(dates, (date) => {
    const moment = parseMoment(date.toISOString());
    expect(Date.parse(temporalToText(moment))).toBe(date.getTime());
    expect(temporalToText(pattern.parse(pattern.format(moment), 'DateTime'))).toBe(temporalToText(moment));
  });
  fc.assert(property, SETTINGS);
});

test('ordinal and week dates name the same day as the calendar date', () => {
  const twoDigits = (number) => `${number}`.padStart(2, '0');
  const property = fc.property(dates, (instant) => {
    const date = parseMoment(instant.toISOString().slice(0, 10));
    const ordinal = `${date.year()}-${`${date.dayOfYear()}`.padStart(3, '0')}`;
    const week = `${date.isoWeekyear()}-W${twoDigits(date.isoWeekOfWeekyear())}-${date.dayOfWeek().value()}`;
    expect([`${parseMoment(ordinal)}`, `${parseMoment(week)}`]).toEqual([`${date}`, `${date}`]);
  });
  fc.assert(property, SETTINGS);
});
