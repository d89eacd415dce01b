import fc from 'fast-check';
import { expect, it } from 'vitest';
import { ScriptError } from '../../src/dataweave/script-error.ts';
import { toText } from '../../src/formats/index.ts';
import { compileMel } from '../../src/mel/compile.ts';
import { CLASSES } from '../../src/mel/library/class-list.ts';
import { METHOD_NAMES } from '../../src/mel/library/methods.ts';
import { host, newEvent } from './support.ts';

const VALUES = [
  ...[
    'null',
    'true',
    "''",
    "'a(b'",
    "'12'",
    "'UTC'",
    "'yyyy %s'",
    '0',
    '2',
    '-1',
    '1.50',
    '1e30',
    '99999999999',
  ],
  ...[
    '[]',
    '[1, null]',
    '[:]',
    'payload',
    'flowVars',
    'message',
    'new HashSet()',
    '[1].iterator()',
    "'a'.bytes",
  ],
  ...[
    'new Date()',
    "java.sql.Date.valueOf('2020-01-01')",
    'Calendar.getInstance()',
    "new StringBuilder('ab')",
  ],
  ...[
    "new SimpleDateFormat('yy')",
    "new DecimalFormat('0')",
    "Pattern.compile('a')",
    "Pattern.compile('a').matcher('a')",
  ],
  ...['new Random()', "xpath3('/a', '<a/>', 'NODE')"],
];
const value = fc.constantFrom(...VALUES);
const statics = [...CLASSES].flatMap(([name, { methods = {} }]) => [
  `new ${name}`,
  ...Object.keys(methods).flatMap((method) => (method === 'sleep' ? [] : `${name}.${method}`)),
]);
const callee = fc.oneof(fc.constantFrom(...statics), {
  weight: 4,
  arbitrary: fc.tuple(value, fc.constantFrom(...METHOD_NAMES)).map(([target, name]) => `(${target}).${name}`),
});

it('gives a value or a script error for any call with any arguments', () => {
  let values = 0;
  fc.assert(
    fc.property(callee, fc.array(value, { maxLength: 3 }), (name, args) => {
      try {
        expect(toText(compileMel(`${name}(${args})`, host)(newEvent()))).not.toMatch(
          /undefined|NaN|\[object/,
        );
        values++;
      } catch (error) {
        if (!(error instanceof ScriptError)) throw error;
      }
    }),
    { seed: 5, numRuns: Number(process.env.MUTATIONS ?? 10_000) },
  );
  expect(values).toBeGreaterThan(300);
}, 300_000);
