import { expect, test } from 'vitest';
import { evaluate } from '../../src/dataweave/index.ts';
import { javaRegex } from '../../src/values/patterns/java-regex.ts';
import { TimedRegExp } from '../../src/values/patterns/regex-guard.ts';
import { json } from './language-support.ts';

const from = (module, body) => `import * from dw::${module}\n---\n${body}`;

test.each([
  ['[sizeOf(57), sizeOf(57 as String)]', '[1,2]'],
  ['["x.y.z" replace "." with $$, "x.y.z" replace /\\./ with $$]', '["x0y1z","x0y1z"]'],
  ['"ooo" lastIndexOf "oo"', '0'],
  ['write([{id: 1}], "application/java")', '"[{id=1}]"'],
  ['write("a" as Binary, "application/java") is Binary', 'true'],
  ['logDebug("unseen", 4)', '4'],
  [from('core::Arrays', '[[] every false, null every false]'), '[false,false]'],
  [from('core::Strings', '[capitalize("jean-luc"), leftPad("7", 3, "ab")]'), '["Jean Luc","abab7"]'],
  [from('util::Coercions', 'toDate("9.3.2024", [{format: "yyyy-MM-dd"}, {format: "d.M.yyyy"}]).month'), '3'],
  [from('util::Coercions', 'toNumberOrNull("many", [{format: "#"}])'), 'null'],
  [
    from('module::Mime', 'fromString("text/csv; header=true").result then [toString($), $.subtype]'),
    '["text/csv;header=true","csv"]',
  ],
  [
    from(
      'module::Mime',
      '["image/svg+xml", "image/png"] map isHandledBy(fromString("*/*+xml").result, fromString($).result)',
    ),
    '[true,false]',
  ],
  [from('module::Mime', 'fromString("csv").success'), 'false'],
])('%s', async (script, expected) => {
  expect(await json(script)).toBe(expected);
});

test('a list of formats that all fail is an error', async () => {
  await expect(json(from('util::Coercions', 'toDate("soon", [{format: "d.M.yyyy"}])'))).rejects.toThrow(
    "valid formatter for 'soon'",
  );
});

test.each([
  ['output yaml writeDeclaration=false --- ["1.2.3", "1.2"]', '- 1.2.3\n- "1.2"\n'],
  ['%dw 1.0\n%output application/text\n---\n"plain"', 'plain'],
])('%s', async (script, expected) => {
  expect(Buffer.from((await evaluate(script)).content).toString()).toBe(expected);
});

test('only regular expressions that can run away are timed', () => {
  const runsAway = (pattern) => javaRegex(pattern.source).whole instanceof TimedRegExp;
  const ambiguous = [
    /(a+)+b/,
    /(\w+\s?)*$/,
    /(a|aa)+$/,
    /\w+([.-]?\w+)*@/,
    /(.*,){12}x/,
    /((a*))*/,
    /.*.*.*.*x/,
  ];
  const plain = [/\d+(,\d{3})*/, /([a-z]+\.)+[a-z]+/, /(a|b)*/, /(\d+)?-(\w+)/, /[(+]+\)*/];
  expect(ambiguous.filter((pattern) => !runsAway(pattern))).toEqual([]);
  expect(plain.filter(runsAway)).toEqual([]);
});

test('a regular expression that runs away is stopped, and still works afterwards', async () => {
  const script = (text) => String.raw`"${text}" matches /(\w+\s?)*/`;
  await expect(json(script(`${'a'.repeat(60)}!`))).rejects.toThrow('took over 2 seconds');
  expect(await json(script('several words in a row'))).toBe('true');
  expect(await json(String.raw`"one two, three four five" scan /(\w+\s?)+/ map $[0]`)).toBe(
    '["one two","three four five"]',
  );
}, 30_000);

test.each([
  ['(1 to 1000000000) groupBy $', 'too long to go through'],
  ['1 to 1e30', 'too long to go through'],
  ['fun grow(a) = grow(a ++ a)\n---\ngrow([1])', 'at most 10000000 items'],
  ['fun grow(o) = grow(o ++ o)\n---\ngrow({a: 1})', 'at most 2000000 fields'],
  ['fun next(n) = next(n + 1)\n---\nnext(0)', 'at most 10000000 steps'],
  [
    'fun one(n) = if (n < 0) readUrl("classpath://a") else 1\nfun up(n) = one(n) + up(n + 1)\n---\nup(0)',
    'at most 20000 calls deep',
  ],
  ['fun grow(s) = grow(s ++ s)\n---\ngrow("a")', 'A string may have at most'],
])(
  '%s is refused',
  async (script, message) => {
    await expect(json(script)).rejects.toThrow(message);
  },
  30_000,
);

test('a script that runs itself twice is refused at the limit, however it handles failures', async () => {
  const inner = 'import * from dw::Runtime --- [1, 2] map eval("a", {a: text}, {}, {text: text}).success';
  const script = `var text = '${inner}'\n---\ndw::Runtime::eval("a", {a: text}, {}, {text: text})`;
  await expect(json(script)).rejects.toThrow('at most 32 deep');
});

test('a long chain of defaults gives the first value that there is', async () => {
  expect(await json(`${'("a" as Number) default null default '.repeat(300)}1 default 2`)).toBe('1');
});

test('the start of a very long range can be searched', async () => {
  expect(await json(from('core::Arrays', '(1 to 999999999) firstWith $ * $ > 50'))).toBe('8');
});

test('an error in a very long line shows the part around it', async () => {
  const { message } = await json(`[${'1, '.repeat(500)}oops, ${'1, '.repeat(500)}1]`).catch((error) => error);
  const [excerpt, pointer] = message.split('\n').slice(-2);
  expect(excerpt.length).toBeLessThan(220);
  expect(excerpt.slice(pointer.indexOf('^'))).toMatch(/^oops/);
});

test.each([
  ['output text --- null', ''],
  ['output xml writeDeclaration=false --- d: "9.3.2024" as Date {format: "d.M.yyyy"}', '<d>2024-03-09</d>'],
  [
    '%dw 1.0\n%output application/xml\n---\nd: "9.3.2024" as :date {format: "d.M.yyyy"}',
    /<d>9\.3\.2024<\/d>/,
  ],
  ['output xml --- b: "/w==" as Binary {base: "64"} as Binary', /xsi:type="xsd:base64Binary">\/w==<\/b>/],
  [
    'output xml writeDeclaration=false, indent=false, skipNullOn="everywhere" --- r: {a @(id: 1): null, b @(id: null): null}',
    '<r><a id="1"/></r>',
  ],
])('writing %s', async (script, expected) => {
  const text = Buffer.from((await evaluate(script)).content).toString();
  expect(text).toEqual(typeof expected === 'string' ? expected : expect.stringMatching(expected));
});
