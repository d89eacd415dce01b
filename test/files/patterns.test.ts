import { EOL } from 'node:os';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { namePattern } from '../../src/components/files/engine/name-patterns.ts';
import { fromWireLines, toWireLines } from '../../src/components/files/ftp/line-ends.ts';
import { DataError } from '../../src/values/data-error.ts';

const SEEDED = { seed: 4, numRuns: 500 };
const textOf = (characters: string) => fc.string({ unit: fc.constantFrom(...characters), maxLength: 12 });

test.each([
  ['*.csv', '.hidden.csv', true],
  ['*.csv', 'a/b.csv', false],
  ['**.csv', 'a/b.csv', true],
  ['glob:a?.{txt,c*}', 'ab.csv', true],
  ['[!a-c]*', 'b', false],
  ['[a-c^]', '^', true],
  ['a (1)+.txt', 'a (1)+.txt', true],
  ['a,b}', 'a,b}', true],
  ['regex:\\d{4}', 'x2026y', true],
])('%s against %s is %s', (pattern, name, matches) => {
  expect(namePattern(pattern, true)(name)).toBe(matches);
});

test('any glob either compiles or is refused with a reason, and an escaped name matches itself', () => {
  fc.assert(
    fc.property(textOf('ab-!^*?[]{},\\/.(+😀'), (text) => {
      expect(namePattern(text.replace(/./gu, '\\$&'), true)(text)).toBe(true);
      try {
        namePattern(text, true);
      } catch (error) {
        expect(error).toBeInstanceOf(DataError);
      }
    }),
    SEEDED,
  );
});

test('line ends convert the same however the bytes are split', () => {
  fc.assert(
    fc.property(fc.array(textOf('a\r\n\xe9')), (pieces) => {
      const chunks = pieces.map((piece) => Buffer.from(piece, 'latin1'));
      const through = (convert) => Buffer.concat([...convert(chunks)]).toString('latin1');
      expect(through(toWireLines)).toBe(pieces.join('').split(/\r?\n/).join('\r\n'));
      expect(through(fromWireLines)).toBe(pieces.join('').split('\r\n').join(EOL));
    }),
    SEEDED,
  );
});
