import fc from 'fast-check';
import Database from 'libsql';
import { expect, test } from 'vitest';
import { compileSelector } from '../../src/components/jms/selector.ts';
import { DataError } from '../../src/values/data-error.ts';
import { objectOf } from '../../src/values/object.ts';

const SEEDED = { seed: 6, numRuns: 1000 };
const matches = (selector: string, properties = {}) =>
  compileSelector(selector)({ properties: objectOf(properties), priority: 4, isPersistent: true });

const word = fc.stringMatching(/^[ab%_']{0,4}$/);
const quoted = word.map((text) => `'${text.replaceAll("'", "''")}'`);
const joined = (...parts) =>
  fc
    .tuple(...parts.map((part) => (typeof part === 'string' ? fc.constant(part) : part)))
    .map((words) => words.join(' '));
const not = fc.constantFrom('', 'not');

const { condition } = fc.letrec((tie) => ({
  number: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom('m', 'n', '0', '1', '2', '2.5', '- n'),
    joined(tie('number'), fc.constantFrom('+', '-', '*'), tie('number')),
    joined('(', tie('number'), ')'),
  ),
  condition: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(
      joined(tie('number'), fc.constantFrom('=', '<>', '<', '<=', '>', '>='), tie('number')),
      joined(tie('number'), not, 'BETWEEN', tie('number'), 'AND', tie('number')),
      joined('s', fc.constantFrom('=', '<>'), quoted),
      joined('s', not, 'LIKE', quoted),
      joined('s', not, 'IN (', quoted, ',', quoted, ')'),
      joined(fc.constantFrom('s', 'n'), 'IS', not, 'NULL'),
    ),
    joined(tie('condition'), fc.constantFrom('AND', 'or'), tie('condition')),
    joined('NOT', tie('condition')),
    joined('(', tie('condition'), ')'),
  ),
}));

test('a selector means what the same condition means in SQLite', () => {
  const database = new Database(':memory:');
  const number = fc.option(fc.integer({ min: -2, max: 3 }));
  fc.assert(
    fc.property(condition, number, number, fc.option(word), (selector, m, n, s) => {
      const rows = database
        .prepare(`SELECT 1 FROM (SELECT ? AS m, ? AS n, ? AS s) WHERE ${selector}`)
        .all([m, n, s]);
      expect(matches(selector, { m, n, s })).toBe(rows.length === 1);
    }),
    SEEDED,
  );
  database.close();
});

test('any run of tokens is a selector or a clear error', () => {
  const token = fc.constantFrom(
    ..."a 1 0x1F 08 1e3 .5f 'x' ' ( ) , = < - * / NOT AND OR IN IS NULL LIKE ESCAPE BETWEEN TRUE ?".split(
      ' ',
    ),
  );
  fc.assert(
    fc.property(fc.array(token, { maxLength: 6 }), (tokens) => {
      try {
        expect(matches(tokens.join(' '), { a: 0 })).toBeTypeOf('boolean');
      } catch (error) {
        expect(error).toBeInstanceOf(DataError);
      }
    }),
    SEEDED,
  );
});

test('headers, Java numbers and unlike types', () => {
  expect(matches("JMSPriority = 0x4 AND JMSDeliveryMode = 'PERSISTENT' AND 010 = 8L AND 1.5f = 3 / 2")).toBe(
    true,
  );
  expect(matches("n = '1' OR n / 0 > 0", { n: 1 })).toBe(false);
});

test('a pattern cannot make it backtrack, and nesting has a limit', () => {
  expect(matches(`s LIKE '${'%a'.repeat(200)}b'`, { s: 'a'.repeat(5000) })).toBe(false);
  const nested = (depth) => `${'('.repeat(depth)}a${')'.repeat(depth)}`;
  expect(matches(nested(100), { a: true })).toBe(true);
  expect(() => compileSelector(nested(101))).toThrow('nested more than 100 deep');
  expect(matches(`${'1 + '.repeat(2498)}1 = 2499`, {})).toBe(true);
  expect(() => compileSelector(`${'1 + '.repeat(2499)}1 = 2500`)).toThrow('more than 5000 tokens');
});
