import { describe, expect, test } from 'vitest';
import { compileScript } from '../../src/dataweave/compile.ts';
import { splitTemplate } from '../../src/dataweave/template.ts';
import { fromJs, toJs, toText } from '../../src/formats/index.ts';
import { Content } from '../../src/values/content.ts';
import { MediaType } from '../../src/values/media-type.ts';

const content = (text, type = 'application/json') => new Content(text, MediaType.parse(type));

const PROPERTIES = { since: '|2024-03-09| - |P1D|' };

function setUp(source, payload = null, variables = {}) {
  const calls = [];
  const lookup = async (_, [flow, value]) => {
    calls.push(value);
    if (flow === 'broken') throw Object.assign(new Error('The flow failed'), { name: 'MuleError' });
    return value * 2;
  };
  const functions = {
    p: { minArguments: 1, maxArguments: 1, call: (_, [name]) => PROPERTIES[name] ?? `<${name}>` },
    lookup: { minArguments: 2, maxArguments: 2, waits: true, call: lookup },
  };
  const host = {
    resource: () => undefined,
    hostFunction: (name) => functions[name.replace('Mule::', '')],
    log() {},
  };
  const script = compileScript(source, { names: ['payload', 'vars'], host });
  const bindings = {
    binding: (name) => (name === 'payload' ? payload : expect.unreachable('the whole of vars was built')),
    variable: (name) => variables[name],
  };
  return { calls, run: () => script.run(bindings), evaluate: () => script.evaluate(bindings) };
}

describe('with no output directive', () => {
  test('a bare input passes through unparsed, and so does its metadata', () => {
    const broken = content('{not json');
    expect(setUp('payload', broken).run()).toBe(broken);
    expect(setUp('vars.x', null, { x: broken }).run()).toBe(broken);
    expect(setUp('payload.^mimeType ++ vars.x.^raw', broken, { x: broken }).run()).toBe(
      'application/json{not json',
    );
  });

  test('the type is that of the content read, if it can hold the result', () => {
    expect(setUp('{b: payload.a + vars.n}', content('{"a": 1}'), { n: 1 }).run().mediaType.essence).toBe(
      'application/json',
    );
    expect(setUp('payload.a.b', content('<a><b id="1">x</b></a>', 'application/xml')).run()).toBe('x');
    expect(toJs(setUp('{b: payload.a}', fromJs({ a: 1 })).run())).toEqual({ b: 1 });
  });

  test('two types of content are refused', () => {
    const { run } = setUp('[payload, vars.x]', content('1'), { x: content('<a/>', 'application/xml') });
    expect(run).toThrow(/application\/json and application\/xml/);
  });
});

test('writer options may be computed, and a misspelt application/java is still Java', () => {
  expect(
    toText(setUp('output csv separator=vars.s, header=false --- [{a: 1, b: 2}]', null, { s: ';' }).run()),
  ).toBe('1;2\n');
  expect(setUp('output applicaton/java --- 1').run()).toBe(1);
});

test("the host's functions are found by every spelling, and do not make a script wait", () => {
  const { evaluate } = setUp(
    'import p as q from Mule\n---\n[p("a"), Mule::p("b"), dw::Mule::p("c"), q("d")] ++ (["e"] map p)',
  );
  expect(evaluate()).toEqual(['<a>', '<b>', '<c>', '<d>', '<e>']);
});

describe('a function that waits is called once for each use, in order', () => {
  test.each([
    ['[1, 2] map lookup("f", $)', [2, 4], [1, 2]],
    ['[[1], [2, 3]] map ($ filter lookup("f", $) > 4)', [[], [3]], [1, 2, 3]],
    ['{a: 1} mapObject {($$): lookup("f", $)}', { a: 2 }, [1]],
    ['[1, 2] reduce (n, sum = lookup("f", 5)) -> sum + lookup("f", n)', 16, [5, 1, 2]],
    ['import * from dw::core::Arrays\n---\n[1, 2, 3] some lookup("f", $) == 4', true, [1, 2]],
    ['var x = lookup("f", 1)\nfun add(n) = n + x\n---\n[1, 2] map add($)', [3, 4], [1]],
    ['fun up(n) = if (n > 5) n else up(lookup("f", n))\n---\nup(1)', 8, [1, 2, 4]],
    ['{a: 1, b: 2} update { case .a -> lookup("f", $) }', { a: 2, b: 2 }, [1]],
    ['(null default lookup("f", 1)) match { case 2 -> lookup("f", $) }', 4, [1, 2]],
    ['dw::Runtime::try(() -> lookup("broken", 1)).error.message', 'The flow failed', [1]],
  ])('%s', async (source, expected, expectedCalls) => {
    const { evaluate, calls } = setUp(source);
    expect(toJs(await evaluate())).toEqual(expected);
    expect(calls).toEqual(expectedCalls);
  });

  test('and its failure stops the rest, and leaves the script as it came', async () => {
    const { run, calls } = setUp('[1, 2] map lookup("broken", $)');
    await expect(run()).rejects.toMatchObject({ name: 'MuleError' });
    expect(calls).toEqual([1]);
  });
});

test.each([
  ['plain', [['text', 'plain', 0]]],
  [
    'a #[x[0]] b',
    [
      ['text', 'a ', 0],
      ['expression', 'x[0]', 4],
      ['text', ' b', 9],
    ],
  ],
  [
    `#["]" ++ '\\']']#[y]`,
    [
      ['expression', `"]" ++ '\\']'`, 2],
      ['expression', 'y', 17],
    ],
  ],
  ["#[a // it's ]\n]", [['expression', "a // it's ]\n", 2]]],
  [`#[a replace /['\\]]/ with "'"]`, [['expression', `a replace /['\\]]/ with "'"`, 2]]],
  ['\\#[a] #[b', [['text', '#[a] #[b', 0]]],
])('splitTemplate: %s', (text, expected) => {
  expect(splitTemplate(text).map(({ kind, text, offset }) => [kind, text, offset])).toEqual(expected);
});

test('`read` runs an expression from a named property, and never one that an input chooses', async () => {
  expect(`${await setUp('read(p("since"))').evaluate()}`).toBe('2024-03-08');
  for (const source of ['read(payload)', 'read(p(vars.name))', 'fun p(x) = payload --- read(p("since"))']) {
    const { evaluate } = setUp(source, PROPERTIES.since, { name: 'since' });
    await expect(async () => evaluate()).rejects.toThrow('Only literal data');
  }
});
