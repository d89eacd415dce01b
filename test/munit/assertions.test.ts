import { expect, test } from 'vitest';
import { equal, munitTest, runSuite } from './support.ts';

const APP = '<flow name="main"><logger/></flow>';
const FILES = { 'src/test/resources/a.txt': 'one', 'src/test/resources/a.json': '{"a": 1}' };

/** A matcher, a value that satisfies it, and one that does not. */
const MATCHERS = [
  ['nullValue()', 'null', "''"],
  ['notNullValue()', '0', 'output json --- null'],
  ['equalTo(1)', '1.0', "'1'"],
  ['equalTo({a: 1, b: [2]})', 'output json --- {a: 1, b: [2]}', '{b: [2], a: 1}'],
  ["equalTo(getResourceAsString('a.txt'))", "MunitTools::getResourceAsStream('a.txt')", "'two'"],
  ['MunitTools::not(0)', '1', '0'],
  ['both(greaterThan(1), lessThan(3))', '2', '3'],
  ['either(nullValue(), equalTo(0))', '0', '1'],
  ['allOf([greaterThanOrEqualTo(1), lessThanOrEqualTo(1)])', '1', '2'],
  ['anyOf([equalTo(1), equalTo(2)])', '2', '3'],
  ['greaterThan(|2020-01-01|)', '|2020-01-02|', '|2020-01-01|'],
  ['closeTo(1, 0.01)', '1.01', '1.011'],
  ["withMediaType('application/json')", 'output json --- 1', '1'],
  ["withEncoding('UTF-16')", "output json encoding='UTF-16' --- 1", 'output json --- 1'],
  ["containsString('b')", "'abc'", "'ac'"],
  ["MunitTools::startsWith('a')", "output json --- 'ab'", "'ba'"],
  ["MunitTools::endsWith('a')", "'ba'", "'ab'"],
  ['isEmptyString()', "''", 'null'],
  ['isEmptyOrNullString()', 'null', "' '"],
  ["equalToIgnoringCase('aB')", "'Ab'", "'abc'"],
  ["equalToIgnoringWhiteSpace('a b')", "' a  b '", "'ab'"],
  ["stringContainsInOrder(['a', 'c'])", "'abc'", "'cba'"],
  ['everyItem(notNullValue())', '[1]', '[1, null]'],
  ['hasItem(greaterThan(1))', '[1, 2]', '[1]'],
  ['hasSize(2)', '[1, 2] map $', '[1]'],
  ['MunitTools::isEmpty()', '[]', '[1]'],
  ["hasKey('a')", '{a: 1}', '{b: 1}'],
  ['hasValue(1)', '{a: 1}', '{a: 2}'],
];

const ASSERTS = [
  ['beArray()', '[]', '{}'],
  ['beBlank()', "' '", "'a'"],
  ['beBoolean()', 'false', '0'],
  ['beEmpty()', '{}', '[1]'],
  ['beGreaterThan(1)', '2', '1'],
  ['beLowerThan(1, true)', '1', '2'],
  ['beNull()', 'null', '0'],
  ['notBeNull()', '0', 'null'],
  ['beNumber()', '1', "'1'"],
  ['beObject()', '{}', '[]'],
  ['beString()', "''", '1'],
  ['beOneOf([1, 2])', '2', '3'],
  ["contain('b')", "'abc'", "'ac'"],
  ['contain(1)', '[1]', '[2]'],
  ["startWith('a')", "'ab'", "'ba'"],
  ["endWith('a')", "'ba'", "'ab'"],
  ['eachItem(beNumber())', '[1]', "[1, 'a']"],
  ['haveItem(beNumber())', "[1, 'a']", "['a']"],
  ["haveKey('a')", '{a: null}', '{b: 1}'],
  ['haveValue(1)', '{a: 1}', '{a: 2}'],
  ['haveSize(2)', "'ab'", "'a'"],
  ['anyOf([beNull(), beString()])', "''", '1'],
  ['notBe(equalTo(1))', '2', '1'],
  ['equalTo({a: 1, b: 2}, {unordered: true})', '{b: 2, a: 1}', '{a: 1}'],
  ["equalToResource('a.json', 'application/json')", '{a: 1}', '{a: 2}'],
  ["equalTo(readUrl('classpath://a.json', 'application/json'))", '{a: 1}', '{a: 2}'],
  ['[beObject(), $.a must [beObject(), $.b must equalTo(1)], $.c is Null]', '{a: {b: 1}}', '{a: {b: 2}}'],
  ['($.a is Null)', '{}', '{a: 1}'],
  ['Own::beEven()', '2', '3'],
];

const OWN_MATCHER = `import * from dw::test::Asserts
fun beEven(): Matcher<Number> = (actual: Number) -> {
  matches: (actual mod 2) == 0, description: {expected: 'an even number', actual: write(actual) as String}
}`;

async function expectEachToTell(cases, assertion) {
  const suite = cases.flatMap(([matcher, ...values]) =>
    values.map((value, index) => munitTest(`${matcher} ${index}`, { validation: assertion(matcher, value) })),
  );
  const { outcomes } = await runSuite(APP, suite.join(''), {
    files: { ...FILES, 'src/test/resources/Own.dwl': OWN_MATCHER },
  });
  const wanted = cases.flatMap(([matcher]) => [
    [`${matcher} 0`, 'passed'],
    [`${matcher} 1`, expect.stringMatching(/^failed: Expected/)],
  ]);
  expect(outcomes).toEqual(Object.fromEntries(wanted));
}

test('each MunitTools matcher tells a fitting value from another', () =>
  expectEachToTell(
    MATCHERS,
    (matcher, value) =>
      `<munit-tools:assert-that expression="#[${value}]" is="#[import * from MunitTools --- ${matcher}]"/>`,
  ));

test('each matcher of dw::test::Asserts does too', () =>
  expectEachToTell(
    ASSERTS,
    (matcher, value) =>
      `<munit-tools:assert><munit-tools:that>#[import * from dw::test::Asserts --- ${value} must ${matcher}]</munit-tools:that></munit-tools:assert>`,
  ));

test('a failure names its line, and each place where the values differ', async () => {
  const validation = `\n${equal("{a: [1, {b: 'x'}], c: 1}", "{a: [1, {b: 'y'}], d: 2}")}`;
  const { results } = await runSuite(APP, munitTest('t', { validation }));
  expect(results[0]!.problem!.location).toMatchObject({ file: 'src/test/munit/suite.xml', line: 4 });
  expect(results[0]!.problem!.message.split('\n').slice(2)).toEqual([
    'at .a[1].b: expected "y", but was "x"',
    'at .d: expected 2, but there is nothing',
    'at .c: expected nothing, but was 1',
  ]);
});

test('runs a test as the recorder writes it', async () => {
  const files = {
    'src/test/resources/recorded/input.dwl':
      '%dw 2.0\noutput application/dw onlyData=true\nimport * from dw::test::Asserts\n---\n{n: 1 + 1}',
    'src/test/resources/recorded/check.dwl': `%dw 2.0\nimport * from dw::test::Asserts\n---\n[payload must equalTo({n: 2}), vars['v'] must [beString()]]`,
  };
  const { outcomes } = await runSuite(
    APP,
    munitTest('t', {
      behavior: `<munit:set-event>
        <munit:payload value="#[output application/java --- readUrl('classpath://recorded\\input.dwl')]" mediaType="application/json" encoding="UTF-8"/>
        <munit:variables><munit:variable key="v" value="x"/></munit:variables></munit:set-event>`,
      validation: `<munit-tools:assert><munit-tools:that>#[import recorded::check --- check::main({payload: payload, vars: vars})]</munit-tools:that></munit-tools:assert>`,
    }),
    { files },
  );
  expect(outcomes).toEqual({ t: 'passed' });
});

test('an assertion whose script gives no verdict is an error, not a pass', async () => {
  const validation =
    '<munit-tools:assert><munit-tools:that>#[payload]</munit-tools:that></munit-tools:assert>';
  expect((await runSuite(APP, munitTest('t', { validation }))).outcomes.t).toMatch(
    /^error: Expected the result of a matcher/,
  );
});
