import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileScript } from '../../src/dataweave/compile.ts';
import { splitTemplate } from '../../src/dataweave/template.ts';
import { EXAMPLES, LEGACY_EXAMPLES } from './language-support.ts';

const PIECES = [
  ...'()[]{}"\'`$|/\\@#.,:~?!*&^<>=-%\n ',
  '---',
  '->',
  '..',
  '$(',
  '/*',
  ' as ',
  ' if ',
  ' when ',
  ' case ',
  ' fun ',
  ' match {',
];

const edits = fc.array(fc.tuple(fc.nat(), fc.nat(3), fc.constantFrom('', ...PIECES)), {
  minLength: 1,
  maxLength: 4,
});

function mutated(script, changes) {
  return changes.reduce((text, [place, cut, piece]) => {
    const at = place % (text.length + 1);
    return text.slice(0, at) + piece + text.slice(at + cut);
  }, script);
}

function compilesOrIsRefused(source, version) {
  try {
    compileScript(source, { names: ['payload'], version });
  } catch (error) {
    expect(error.name, source).toBe('ScriptError');
  }
}

test.each([
  [2, EXAMPLES],
  [1, LEGACY_EXAMPLES],
])('a mutated script of version %i compiles or is refused', (version, examples) => {
  const scripts = fc.constantFrom(...examples.map(([script]) => script));
  const property = fc.property(scripts, edits, (script, changes) =>
    compilesOrIsRefused(mutated(script, changes), version),
  );
  fc.assert(property, { seed: 7, numRuns: 3000 });
});

test.each([
  '(',
  '(a: ',
  '(a = ',
  '(a: T {b: ',
  '{a @(',
  '"$(',
  'f<',
  '-',
  'not ',
  'a ++ ',
  'a.',
  '1 match { case ',
  'x as {a: ',
  '@A(',
])('endless repeats of %s are refused without a hang', (piece) => {
  for (const version of [1, 2]) {
    for (const count of [150, 20_000]) {
      expect(() => compileScript(piece.repeat(count), { names: [], version })).toThrow(
        expect.objectContaining({ name: 'ScriptError' }),
      );
    }
  }
});

test("a template's expressions stand where their offsets say", () => {
  const texts = fc.array(fc.constantFrom('#[', '\\#[', 'a', ...PIECES)).map((pieces) => pieces.join(''));
  const property = fc.property(texts, (whole) => {
    for (const { kind, text, offset } of splitTemplate(whole)) {
      if (kind === 'expression') expect(whole.slice(offset - 2, offset + text.length + 1)).toBe(`#[${text}]`);
    }
  });
  fc.assert(property, { seed: 7, numRuns: 1000 });
});
