// Each quick way of running a script gives what the plain way does.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileScript } from '../../src/dataweave/compile.ts';
import { namedInputs } from '../../src/dataweave/named-inputs.ts';
import { toJs } from '../../src/formats/index.ts';
import { resultOf } from './library-support.ts';

const RUNS = { seed: 11, numRuns: 40 };
const resultFor = (body, value, header = '') => resultOf(body, { header, inputs: { payload: { value } } });

test('every version of an edited accumulator keeps its own fields', async () => {
  const edit = fc.record({
    removes: fc.boolean(),
    updates: fc.boolean(),
    key: fc.nat(40).map((n) => `k${n}`),
    from: fc.nat(12),
  });
  const script = `payload reduce ((edit, versions = [{}]) -> do {
      var base = if (edit.from == 0) versions[-2] default {} else versions[-1]
      ---
      versions + (if (edit.updates) base update { case ."$(edit.key)"! -> sizeOf(versions) }
        else ((if (edit.removes) base - edit.key else base) ++ {(edit.key): sizeOf(versions)}) - "k0")
    }) map (version) -> [version.k1, version.k2, sizeOf(version), version pluck [$$, $]]`;
  const property = fc.asyncProperty(fc.array(edit, { minLength: 100, maxLength: 400 }), async (edits) => {
    const versions = [[]];
    for (const { removes, updates, key, from } of edits) {
      const base = from === 0 ? (versions.at(-2) ?? []) : versions.at(-1);
      if (updates) {
        const position = base.findIndex(([name]) => name === key);
        versions.push(base.toSpliced(position < 0 ? base.length : position, 1, [key, versions.length]));
        continue;
      }
      const kept = base.filter(([name]) => !removes || name !== key);
      versions.push([...kept, [key, versions.length]].filter(([name]) => name !== 'k0'));
    }
    const first = (fields, wanted) => fields.find(([name]) => name === wanted)?.[1] ?? null;
    const expected = versions.map((fields) => [
      first(fields, 'k1'),
      first(fields, 'k2'),
      fields.length,
      fields,
    ]);
    expect(await resultFor(script, edits)).toEqual(expected);
  });
  await fc.assert(property, { ...RUNS, numRuns: 10 });
});

test('a large object may be edited at both ends, and every version keeps its own fields', async () => {
  const seed = Array.from({ length: 200 }, (_, n) => [`k${n}`, n]);
  const replaced = (fields, [key, n]) => {
    const position = fields.findIndex(([name]) => name === key);
    return fields.toSpliced(position < 0 ? fields.length : position, 1, [key, n]);
  };
  const edits = [
    ['{(key): n} ++ base', (fields, field) => [field, ...fields]],
    ['{(key): n, (base), z: n}', (fields, field) => [field, ...fields, ['z', field[1]]]],
    ['{(base), (key): n}', (fields, field) => [...fields, field]],
    ['base - key', (fields, [key]) => fields.filter(([name]) => name !== key)],
    [
      'base update { case ."$(key)"! -> n case .y! -> n }',
      (fields, field) => replaced(replaced(fields, field), ['y', field[1]]),
    ],
  ];
  const script = `payload reduce ((step, versions = [{(0 to 199 map {("k$($)"): $})}]) -> do {
      var base = if (step.from == 0) versions[-2] default versions[0] else versions[-1]
      var key = step.key
      var n = sizeOf(versions)
      ---
      versions + (step.edit match { ${edits.map(([code], index) => `case ${index} -> ${code}`).join('\n')} })
    }) map (version) -> [version.k1, sizeOf(version), version pluck [$$, $]]`;
  const step = fc.record({
    edit: fc.nat(edits.length - 1),
    key: fc.nat(3).map((n) => `k${n}`),
    from: fc.nat(30),
  });
  const property = fc.asyncProperty(fc.array(step, { minLength: 60, maxLength: 90 }), async (steps) => {
    const versions = [seed];
    for (const { edit, key, from } of steps) {
      const base = from === 0 ? (versions.at(-2) ?? versions[0]) : versions.at(-1);
      versions.push(edits[edit][1](base, [key, versions.length]));
    }
    const first = (fields) => fields.find(([name]) => name === 'k1')?.[1] ?? null;
    expect(await resultFor(script, steps)).toEqual(
      versions.map((fields) => [first(fields), fields.length, fields]),
    );
  });
  await fc.assert(property, { ...RUNS, numRuns: 4 });
});

test('every version of an array that is added to and cut keeps its own items', async () => {
  const edits = [
    ['base << n', (items, n) => [...items, n]],
    ['base ++ [n, null]', (items, n) => [...items, n, null]],
    ['n >> base', (items, n) => [n, ...items]],
    ['(n to n + 1) ++ base', (items, n) => [n, n + 1, ...items]],
    ['flatten([base, n])', (items, n) => [...items, n]],
    ['base[0 to -2] << n', (items, n) => [...items.slice(0, -1), n]],
    ['base[0 to -2]', (items) => items.slice(0, -1)],
    ['base[1 to -1]', (items) => items.slice(1)],
  ];
  const script = `payload reduce ((step, versions = [(1 to 60) map $]) -> do {
      var base = if (step.from == 0) versions[-2] default versions[0] else versions[-1]
      var n = sizeOf(versions)
      ---
      versions + (step.edit match { ${edits.map(([code], index) => `case ${index} -> ${code}`).join('\n')} })
    }) map (version) -> [version[-1], (40 to 80) map indexOf(version, $), version]`;
  const step = fc.record({ edit: fc.nat(edits.length - 1), from: fc.nat(8) });
  const property = fc.asyncProperty(fc.array(step, { minLength: 50, maxLength: 80 }), async (steps) => {
    const versions = [Array.from({ length: 60 }, (_, index) => index + 1)];
    for (const { edit, from } of steps) {
      const base = from === 0 ? (versions.at(-2) ?? versions[0]) : versions.at(-1);
      versions.push(edits[edit][1](base, versions.length));
    }
    const positions = (items) => Array.from({ length: 41 }, (_, index) => items.indexOf(40 + index));
    expect(await resultFor(script, steps)).toEqual(
      versions.map((items) => [items.at(-1), positions(items), items]),
    );
  });
  await fc.assert(property, { ...RUNS, numRuns: 20 });
});

test.each([
  ['rest(1 to 30000, 0)', 450015000],
  ['rest((1 to 30000) map $ take 20000, 0)', 200010000],
  ['from(1) drop 5 take 4 drop 1', [7, 8, 9]],
  ['from(1) == [1, 2]', false],
  ['[5, 5.0, 5.5, "5", 0, 1e12, 2e12] map indexOf(1e12 to 1, $)', [1e12 - 5, 1e12 - 5, -1, -1, -1, 0, -1]],
  ['(1 to 30) flatMap ([$, 99, "2"] -- (2 to 50)) take 4', [1, 99, '2', 99]],
  ['(1 to 300) reduce ((n, all = {}) -> all ++ {("k$(n)") @(id: n): 1}) then $.k290.@id', 290],
])('a step does not walk what it has no need of: %s', async (body, expected) => {
  const header = `import * from dw::core::Arrays
    fun from(n) = [n ~ from(n + 1)]
    fun rest(items, total) = if (isEmpty(items)) total else rest(items drop 1, total + items[0])`;
  expect(await resultFor(body, null, header)).toEqual(expected);
});

test('a table that is given an index gives the rows that a scan does', async () => {
  const key = fc.constantFrom(1, 2, '1', 'a', null, true, 1.5, [1], { a: 1 });
  const tableOf = (keys) =>
    fc.array(fc.record({ key: keys, n: fc.nat(9) }, { noNullPrototype: true }), { minLength: 30 });
  const rows = fc.oneof(tableOf(key), tableOf(fc.constantFrom('1', '1.0', 'a', null)), tableOf(fc.nat(5)));
  const scripts = (test) => [
    `payload map (row) -> payload filter (${test('$')} and $$ > 3)`,
    `payload map (row) -> payload filter (other) -> ${test('other')} and other.n > row.n`,
    `payload map (row) -> payload dw::core::Arrays::firstWith (${test('$')} and $.n > 4)`,
    `payload map (row) -> payload dw::core::Arrays::indexWhere (${test('$')} and $.n > 4)`,
    `payload map (row) -> payload[?(${test('$')})]`,
  ];
  const tests = [
    (item) => `row.key == ${item}.key`,
    (item) => `${item}.key ~= row.key`,
    (item) => `${item}.key ~= row.n`,
    (item) => `${item}.n + 1 == sizeOf(payload) - 28 - row.n`,
    (item) => `${item}.n == row.n + ${item}.n - 1`,
  ];
  const indexed = tests.flatMap(scripts);
  const scanned = tests.flatMap((test) => scripts((item) => `true and (${test(item)})`));
  const property = fc.asyncProperty(rows, async (table) => {
    expect(await resultFor(`[${indexed}]`, table)).toEqual(await resultFor(`[${scanned}]`, table));
  });
  await fc.assert(property, { ...RUNS, numRuns: 15 });
});

test.each([
  ['some (ask($) == 700)', true, 700],
  ['every (ask($) < 700)', false, 700],
  ['firstWith (ask($) == 700)', 700, 700],
  ['takeWhile (ask($) < 3)', [1, 2], 3],
  ['some (ask($) == 0)', false, 1000],
  ['dw::util::Tree::mapLeafValues (ask($) * 2) then sum($)', 1001000, 1000],
  [String.raw`joinBy "," replace /\d+/ with (ask($[0] as Number) mod 10) then sizeOf($)`, 1999, 1000],
])('%s asks once for each item up to the one that decides', async (search, expected, count) => {
  const asked = [];
  const ask = { minArguments: 1, maxArguments: 1, waits: true, call: async (_, [item]) => asked.push(item) };
  const host = {
    resource: () => undefined,
    hostFunction: (name) => (name === 'ask' ? ask : undefined),
    log() {},
  };
  const script = compileScript(`import * from dw::core::Arrays --- (1 to 1000) ${search}`, {
    names: [],
    host,
  });
  expect(toJs(await script.evaluate(namedInputs(new Map())))).toEqual(expected);
  expect(asked).toEqual(Array.from({ length: count }, (_, index) => index + 1));
});

const LONG_TEXT = 'x'.repeat(400);
const manyOf = (record) => Array.from({ length: 3000 }, (_, id) => record(id));
const largeJson = (last) =>
  `[${manyOf((id) => `{"id":${id},"a":{"b":[1,"é\\n",{"c":null}]},"note":"${LONG_TEXT}","n":${id % 3}}`)},${last}]`;
const largeCsv = (last) =>
  `id, A ,note,n\n${manyOf((id) => `${id},"é,",${LONG_TEXT},${id % 3}\n`).join('')}${last}`;

test.each([
  ['application/json', largeJson('[{"id":1,"n":2}]')],
  ['application/json', largeJson('{"id":1,"note":"\\q"}')],
  ['application/json', largeJson('{"id":1,"note":[1,{"x":tru}]}')],
  ['application/json', largeJson('{"id":1,"note":[1,]}')],
  ['application/json', largeJson(`{"id":1,"note":${'['.repeat(1001)}${']'.repeat(1001)}}`)],
  ['application/csv', largeCsv(',,only a note,\n, , ,\n7\n8,a,b,1,surplus')],
  ['application/csv', largeCsv('1,a,"open,1')],
])(
  'a reader that passes over unused fields gives the same rows and refusals (%#)',
  async (mimeType, content) => {
    const outcome = (rows) =>
      resultOf(`${rows} filter ($.n != 1) map (row) -> [row.id, row.a, row.column_4]`, {
        inputs: { payload: { content, mimeType } },
      }).catch((error) => error.reason);
    expect(content.length).toBeGreaterThan(1 << 20);
    expect(await outcome('payload')).toEqual(await outcome('payload map $'));
  },
);

test.each([
  ['payload map $ / sum(payload)', [0.125, 0.375, 0.5]],
  ['payload map (a) -> sum(payload map (b) -> a * b)', [8, 24, 32]],
  ['payload map (a) -> do { var b = a + 1 --- payload[0] + abs(b) }', [3, 5, 6]],
  ['sizeOf(payload map (payload[0] ++ uuid()) distinctBy $)', 3],
  ['sizeOf(ids(3) distinctBy $)', 3],
  ['sizeOf(payload map makers.id(payload) distinctBy $)', 3],
  ['{ a: 1, a: 2 } update { case n at .*a -> [0] map max(payload + n * 4) } pluck $', [[4], [8]]],
  ['payload map if ($ > 9) sum(payload) / 0 else (payload[0] as Date default $)', [1, 3, 4]],
])('only what is the same for each item is computed once: %s', async (body, expected) => {
  const header = `var makers = { id: (_) -> uuid() }
    fun ids(count) = if (count == 1) [uuid()] else (1 to count) flatMap ids(payload[0])`;
  expect(await resultFor(body, [1, 3, 4], header)).toEqual(expected);
});
