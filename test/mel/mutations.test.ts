import fc from 'fast-check';
import { expect, it } from 'vitest';
import { ScriptError } from '../../src/dataweave/script-error.ts';
import { compileMel } from '../../src/mel/compile.ts';
import { host, newEvent } from './support.ts';

const SEEDS = [
  "payload.a == empty ? 'no' : payload['a'].toUpperCase().split(' ')[0] + payload.n * 1.5",
  "m = ['k': [1, 2], n: new HashMap()]; m.k.add(payload.?list[1].b); flowVars.m = m; m.n.put('x', -m.k[0]); m",
  'def f(x, y) { if (x > y) { return x } else y } for (i : payload.list) { f(1, 2) } (b in payload.list if $ is Map)',
  "new java.text.SimpleDateFormat('yyyy-MM').format(server.dateTime.plusDays(-1).toDate()) + String.format('%5.2f', 1)",
  "String s = (String) message.outboundProperties.'a b'; int n = Integer.parseInt('7'); n++; /* c */ regex('(a)', s) or n",
  "c = Calendar.getInstance(); c.add(Calendar.DATE, 1); new StringBuilder('a').append(c.time).substring(1, 2).matches('.')",
];
const tokensOf = (text) => text.match(/\w+|'[^']*'|\s+|./gs);
const TOKENS = [
  ...new Set(SEEDS.flatMap(tokensOf)),
  '"',
  '\\',
  '`',
  '${',
  '\u2028',
  '*/',
  'null',
  '1e999',
  '99999999999',
];

const mutated = fc
  .tuple(
    fc.constantFrom(...SEEDS),
    fc.array(fc.tuple(fc.nat(), fc.nat(2), fc.constantFrom('', ...TOKENS)), { maxLength: 3 }),
  )
  .map(([seed, edits]) =>
    edits
      .reduce(
        (tokens, [at, count, token]) => tokens.toSpliced(at % tokens.length, count, token),
        tokensOf(seed),
      )
      .join(''),
  );

it('gives a value or a script error for any mutated expression', () => {
  let values = 0;
  fc.assert(
    fc.property(mutated, (source) => {
      try {
        expect(compileMel(source, host)(newEvent())).not.toBeUndefined();
        values++;
      } catch (error) {
        if (!(error instanceof ScriptError)) throw error;
      }
    }),
    { seed: 3, numRuns: Number(process.env.MUTATIONS ?? 5000) },
  );
  expect(values).toBeGreaterThan(500);
}, 120_000);

it('keeps any text as text', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary' }), (text) => {
      const literal = `'${text.replace(/['\\]/g, '\\$&')}'`;
      expect(compileMel(`[${literal}: ${literal}].${literal}`, host)(newEvent())).toBe(text);
    }),
    { seed: 3, examples: [['`); process.exit(); (`'], ['${1}"\u2028'], ['__proto__']] },
  );
});

it.each([
  ['(', '1', ')'],
  ['[', '1', ']'],
  ['!', 'true', ''],
  ['', 'payload', '.a'],
  ['', '1', '+1'],
  ['if (true) {', '1', '}'],
])('compiles or refuses %s%s%s at any depth', (open, core, close) => {
  const nested = (depth) => open.repeat(depth) + core + close.repeat(depth);
  expect(compileMel(nested(100), host)).toBeTypeOf('function');
  expect(() => compileMel(nested(20_000), host)).toThrow('nested more than');
});
