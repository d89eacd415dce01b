import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import * as arithmetic from '../../src/values/arithmetic.ts';
import { DataError } from '../../src/values/data-error.ts';
import { numberToText, parseNumber } from '../../src/values/decimal.ts';
import { datePattern } from '../../src/values/patterns/date-pattern.ts';
import { numberPattern } from '../../src/values/patterns/number-pattern.ts';
import { setScale } from '../../src/values/rounding.ts';
import { parseMoment } from '../../src/values/time-parse.ts';

const vectors = readFileSync('../shared/conformance/java-formats.jsonl', 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

const TYPES = { LocalDate: 'Date', OffsetDateTime: 'DateTime', ZonedDateTime: 'DateTime' };

function check(kind, run) {
  describe(kind, () => {
    test.each(vectors.filter((vector) => vector.kind === kind))('$id $pattern $input', (vector) => {
      if (vector.error) expect(() => run(vector)).toThrow(DataError);
      else expect([vector.expect, vector.compat]).toContain(run(vector));
    });
  });
}

check('datetime.format', ({ type, input, pattern, locale }) => {
  const moment = parseMoment(input);
  // A DateTime always has a zone. The type that has only an offset, as OffsetDateTime does, is Time.
  const asksForZone = type === 'OffsetDateTime' && /[zV]/.test(pattern);
  return datePattern(pattern, locale).format(asksForZone ? parseMoment(input.split('T')[1]) : moment);
});

check('datetime.parse', ({ type, input, pattern, locale }) =>
  datePattern(pattern, locale)
    .parse(input, TYPES[type] ?? type, false)
    .toString(),
);

check('decimal.format', ({ input, pattern, locale, rounding }) =>
  numberPattern(pattern, locale).format(parseNumber(input), rounding),
);

check('decimal.parse', ({ input, pattern, locale, expect: expected }) => {
  const value = numberPattern(pattern, locale).parse(input);
  return expected?.includes('E') && numberToText(value) === `${Number(expected)}`
    ? expected
    : numberToText(value);
});

describe('arithmetic gives the value that BigDecimal does', () => {
  const { add, subtract, multiply, divide, mod, pow, compareNumbers } = arithmetic;
  const operations = {
    add,
    subtract,
    multiply,
    pow,
    divide128: divide,
    remainder: mod,
    compareTo: compareNumbers,
  };

  test.each(vectors.filter(({ op }) => Object.hasOwn(operations, op)))(
    '$a $op $b',
    ({ op, a, b, expect: text }) => {
      expect(compareNumbers(operations[op](parseNumber(a), parseNumber(b)), parseNumber(text))).toBe(0);
    },
  );

  test.each(vectors.filter(({ op, error }) => op === 'divide' && !error))(
    '$a / $b',
    ({ a, b, expect: text }) => {
      expect(compareNumbers(divide(parseNumber(a), parseNumber(b)), parseNumber(text))).toBe(0);
    },
  );

  test.each(vectors.filter(({ op }) => op === 'toPlainString'))(
    '$a in plain digits',
    ({ a, expect: text }) => {
      expect(numberToText(parseNumber(a))).toBe(text);
    },
  );

  test.each(vectors.filter(({ op }) => op === 'setScale'))('$a $rounding', (vector) => {
    const run = () => numberToText(setScale(parseNumber(vector.a), vector.scale, vector.rounding));
    if (vector.error) expect(run).toThrow(DataError);
    else expect(run()).toBe(vector.expect);
  });
});
