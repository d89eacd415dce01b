// A script that ends in `groupBy` has its groups written as the items come.
import { expect, test } from 'vitest';
import { compile } from '../../src/dataweave/index.ts';

/** The padding takes it past the size that is parsed at once. */
const rows = Array.from({ length: 600 }, (_, id) =>
  id % 50 === 7 ? null : { id, name: `é"${id}€`, tags: [{}] },
);
const payload = { content: JSON.stringify(rows) + ' '.repeat(1 << 20), mimeType: 'application/json' };
const resultOf = async (script) => (await compile(script).run({ payload })).content;

test.each([
  ['json', 'payload groupBy (($.id default 0) mod 3)'],
  ['json indent=false', 'payload groupBy (($$ * 7) mod 100)'],
  ['json skipNullOn="everywhere"', 'payload groupBy $.name'],
  ['json encoding="UTF-16"', 'payload map [$, "x" ++ ("é" dw::core::Strings::repeat 1000)] groupBy "all"'],
  ['json', 'payload filter false groupBy $.id'],
  ['yaml', 'payload groupBy ($$ mod 2)'],
])('output %s --- %s', async (output, body) => {
  const held = await resultOf(`output ${output} var groups = ${body} --- groups`);
  expect(Buffer.compare(await resultOf(`output ${output} --- ${body}`), held)).toBe(0);
});

test('a failure in the key names its place', async () => {
  await expect(resultOf('output json ---\npayload groupBy (1 / (599 - $$))')).rejects.toMatchObject({
    reason: 'Division by zero',
    position: { line: 2 },
  });
});
