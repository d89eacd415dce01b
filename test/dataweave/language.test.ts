import { describe, expect, test } from 'vitest';
import { compile, evaluate } from '../../src/dataweave/index.ts';
import { EXAMPLES, json, LEGACY_EXAMPLES, legacyJson, payload } from './language-support.ts';

const compact = (text) => text.replaceAll('": ', '":');

test.each(EXAMPLES)('2.x: %s', async (script, expected) => {
  expect(compact(await json(script))).toBe(expected);
});

test.each(LEGACY_EXAMPLES)('1.0: %s', async (script, expected) => {
  expect(compact(await legacyJson(script))).toBe(expected);
});

test('an empty XML element is null in 2.x and an empty string in 1.0', async () => {
  const input = payload('<a><b/></a>', 'application/xml');
  expect([await json('payload.a.b', input), await legacyJson('payload.a.b', input)]).toEqual(['null', '""']);
});

test('in 1.0, an XML element with an empty name is written as its children', async () => {
  const { content } = await evaluate(
    '%dw 1.0\n%output application/xml indent=false\n---\na: {"": {b: 1}, c: 2}',
  );
  expect(Buffer.from(content).toString()).toMatch(/<a><b>1<\/b><c>2<\/c><\/a>$/);
});

test('a script saved with a byte-order mark and Windows line ends runs as a clean one does', async () => {
  const { content } = await evaluate('\uFEFF%dw 2.0\r\noutput text/plain // note\r\n---\r\n"a\r\nb"\r\n');
  expect(Buffer.from(content).toString()).toBe('a\nb');
});

test('text in a script never becomes JavaScript', async () => {
  const hostile = '"]);process.exit(1);//`${1}\u2028</script>\\';
  const literal = JSON.stringify(hostile).replace('$', '\\$');
  const result = await json(`{${literal}: ${literal}} then [$, $.${literal}]`);
  expect(JSON.parse(result)).toEqual([{ [hostile]: hostile }, hostile]);
});

test('a compiled script runs again with other inputs', async () => {
  const transform = compile('output text/plain --- payload.n * rate', { inputNames: ['rate'] });
  const run = async (n) =>
    String((await transform.run({ payload: { value: { n } }, rate: { value: 3 } })).content);
  expect([await run(1), await run(2)]).toEqual(['3', '6']);
});

describe('modules', () => {
  const modules = {
    'lib/Tax.dwl':
      'import lib::Rates\ntype Cents = Number\nfun gross(net: Cents) = net * Rates::rate\nfun bad() = 1 / 0',
    'lib/Rates.dwl': '%dw 2.0\nimport lib::Tax\nvar rate = 1.2',
    'lib/Mapping.dwl': 'var extra = 1\n---\n{total: payload.n + extra}',
  };

  test('are imported whole, by name or in place, even in a cycle', async () => {
    const header = 'import lib::Tax as T\nimport gross as g from lib::Tax\nimport * from lib::Rates';
    expect(
      await json(`${header}\n---\n[T::gross(10), g(5), rate, lib::Tax::gross(1), 1 is T::Cents]`, {
        modules,
      }),
    ).toBe('[12,6,1.2,1.2,true]');
  });

  test('a mapping runs through main', async () => {
    expect(await json('import lib::Mapping\n---\nMapping::main(payload: {n: 2}).total', { modules })).toBe(
      '3',
    );
  });

  test('a failure names the module and its line', async () => {
    await expect(json('lib::Tax::bad()', { modules })).rejects.toMatchObject({
      position: { module: 'lib/Tax.dwl', line: 4 },
    });
  });
});

describe('errors', () => {
  test.each([
    ['{a: 1\n b: 2}', 'syntax', 2, 2, /Expected `,` or `}`/],
    ['"open', 'syntax', 1, 1, /never closed/],
    ['|2021-02-30|', 'syntax', 1, 1, /2021-02-30/],
    ['[1,\n  paylod]', 'unknown-name', 2, 3, /Did you mean "payload"/],
    ['capitalize("a")', 'unknown-name', 1, 1, /import capitalize from dw::core::Strings/],
    ['"costs $5"', 'unknown-name', 1, 8, /\\\$/],
    ['import java!com::acme::Util\n---\n1', 'java-call', 1, 1, /com\.acme\.Util/],
    ['import lib::Missing\n---\n1', 'unknown-module', 1, 1, /lib\/Missing\.dwl/],
    ['upper("a", "b")', 'arguments', 1, 1, /does not take 2 arguments/],
    ['output json indnt=false\n---\n1', 'format', 1, 8, /indnt/],
    ['[1, 0] map (\n  1 / $)', 'runtime', 2, 5, /zero/i],
    ['"a" ++ null', 'runtime', 1, 5, /\(String, Null\)/],
    ['{a: 1}.b!', 'runtime', 1, 7, /no key named 'b'/],
    ['1 match { case 2 -> 0 }', 'runtime', 1, 3, /None of the cases/],
    ['fun f(n) = 1 + f(n)\n---\nf(1)', 'runtime', 1, expect.any(Number), /Stack overflow/],
    [`${'['.repeat(600)}1`, 'limit', 1, 501, /500 levels/],
  ])('%s', async (script, code, line, column, message) => {
    const error = await evaluate(script).catch((thrown) => thrown);
    expect(error).toMatchObject({ name: 'ScriptError', code, position: { line, column } });
    expect(error.message).toMatch(message);
    expect(error.message).not.toMatch(/\.[jt]s:\d/);
  });

  test('a fault in the input gives its line', async () => {
    await expect(json('payload.a', payload('{\n"a": tru}'))).rejects.toThrow(/line 2/);
  });

  test('a type that is defined as itself is refused', () => {
    expect(() => compile('type A = B\ntype B = A\n---\n1')).toThrow(/defined as itself/);
  });
});
