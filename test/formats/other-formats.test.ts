import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { fromJs, mediaTypeForFile, readContent, toJs, toText } from '../../src/formats/index.ts';
import { sequenceOf } from '../../src/values/sequence.ts';
import { Spool } from '../../src/values/spool.ts';
import { asLiteral, awkwardText, jsData, literal, RUNS, read, readJs, write, writeText } from './support.ts';

const YAML = 'application/yaml';
const FORM = 'application/x-www-form-urlencoded';
const MULTIPART = 'multipart/form-data';
const pairs = fc.dictionary(awkwardText.filter(Boolean), awkwardText, { noNullPrototype: true });

test.each([
  [YAML, jsData],
  ['application/dw', jsData],
  ['application/x-ndjson', fc.array(jsData)],
  [FORM, pairs],
  ['text/x-java-properties', pairs],
  ['text/plain', awkwardText],
])('%s reads back what it writes', (type, arbitrary) => {
  const property = fc.property(arbitrary, (data) => {
    expect(toJs(write(fromJs(data), type))).toEqual(data);
  });
  fc.assert(property, RUNS);
});

test('other readers agree with the YAML and form writers', () => {
  const property = fc.property(jsData, pairs, (data, form) => {
    expect(parse(writeText(fromJs(data), YAML))).toEqual(data);
    expect(Object.fromEntries(new URLSearchParams(writeText(fromJs(form), FORM)))).toEqual(form);
  });
  fc.assert(property, RUNS);
});

test('YAML keeps digits, merges keys and bounds aliases', () => {
  const text = 'base: &b {id: 12345678901234567890, price: 1.10}\ncopy:\n  <<: *b\n  price: 2\n';
  expect(asLiteral(read(text, YAML).get('copy'))).toBe('{price: 2,id: 12345678901234567890}');
  const levels = Array.from({ length: 9 }, (_, n) => `l${n + 1}: &l${n + 1} [${`*l${n},`.repeat(10)}]`);
  expect(() => read(`l0: &l0 x\n${levels.join('\n')}`, YAML)).toThrow('aliases stand for over');
  expect(() => read('a: 1\n b: [', YAML)).toThrow(/YAML at line \d/);
  expect(() => read('['.repeat(20_000), YAML)).toThrow('Cannot read YAML');
});

test('multipart keeps any bytes under any name', () => {
  const name = awkwardText.filter((text) => !/[\r\n]/.test(text));
  const property = fc.property(name, fc.uint8Array(), (filename, bytes) => {
    const part = { headers: { 'Content-Disposition': { filename } }, content: bytes };
    const { file } = toJs(write(fromJs({ parts: { file: part } }), MULTIPART)).parts;
    expect(file).toEqual({
      headers: { 'Content-Disposition': { name: 'file', filename, subtype: 'form-data' } },
      content: Buffer.from(bytes),
    });
  });
  fc.assert(property, RUNS);
});

test('multipart agrees with the platform in both directions', async () => {
  const form = new FormData();
  form.set('rows', new Blob(['a,b\n1,2\n'], { type: 'text/csv' }), 'rows.csv');
  form.set('broken', new Blob(['{'], { type: 'application/json' }), 'x.json');
  const sent = new Response(form);
  const message = read(await sent.arrayBuffer(), sent.headers.get('content-type'));
  expect(toJs(message.get('parts').get('rows').get('content'))).toEqual([{ a: '1', b: '2' }]);
  const { body, mediaType } = write(message, MULTIPART);
  const received = await new Response(body.bytes(), {
    headers: { 'content-type': `${mediaType}` },
  }).formData();
  expect([received.get('rows').name, await received.get('broken').text()]).toEqual(['rows.csv', '{']);
});

test('multipart refuses a cut-off body and a line break in a header', () => {
  expect(() => read('--b\r\n\r\ntext', `${MULTIPART}; boundary=b`)).toThrow('closing line --b--');
  expect(() => write(literal('{parts: {a: {headers: {X: "1\\r\\nY: 2"}}}}'), MULTIPART)).toThrow(
    'line break',
  );
});

test('application/dw keeps namespaces, attributes, times and bytes, and runs nothing', () => {
  const source =
    'ns p urn:p\n---\n{p#a @(id: 1): [|2020-01-31| as Date {format: "dd"},|PT1H|,"AQ==" as Binary {base: "64"}]}';
  expect(asLiteral(literal(`%dw 2.0\noutput json\n// note\n${source}`))).toBe(source);
  expect(() => literal('{a: now()}')).toThrow('Only literal data');
});

test('Java output is what Java maps and lists can hold', () => {
  const value = literal(
    '{a: 1, b @(x: 1): |2020-01-31| as Date {format: "dd"}, a: 2.7 as Number {class: "int"}}',
  );
  expect(asLiteral(write(value, 'application/java'))).toBe('{a: 2,b: |2020-01-31|}');
  expect(toText(literal('{id: 1, tags: ["a", null]}'))).toBe('{id=1, tags=[a, null]}');
});

test('Java output works a lazy array out once, and spools a long one', () => {
  let made = 0;
  const lazy = sequenceOf(() => ({ next: () => (made < 5000 ? fromJs({ id: made++ }) : undefined) }));
  const rows = write(lazy, 'application/java');
  expect(rows).toBeInstanceOf(Spool);
  expect(toJs(rows)).toEqual(Array.from({ length: 5000 }, (_, id) => ({ id })));
});

test('knows files by extension, and refuses formats that it lacks', () => {
  expect(['A.CSV', 'a.yml', 'a'].map((name) => `${mediaTypeForFile(name)}`)).toEqual([
    'application/csv',
    YAML,
    'application/octet-stream',
  ]);
  expect(readJs('a\tb,c\n1\t2', `${mediaTypeForFile('a.tsv')}`)).toEqual([{ a: '1', 'b,c': '2' }]);
  expect(() => read('x', 'application/flatfile')).toThrow('not a format that Hinny reads');
  const content = write(literal('[1]'), 'application/json');
  expect(readContent(content)).toBe(readContent(content));
});

test('YAML may close a bracket straight below its key', () => {
  const text = 'a: {\n  b: [\n    1\n  ]\n}\ncode: |\n  {\n  }\n';
  expect(readJs(text, YAML)).toEqual({ a: { b: [1] }, code: '{\n}\n' });
});

test.each([
  ['- a: 1\n\tb: 2', 'not tabs'],
  ['- a:\u00a01\n  b: 2', 'no-break space'],
  ['```yaml\na: 1\n```', 'Remove the ``` lines'],
])('YAML names the slip in %j', (text, advice) => {
  expect(() => read(text, YAML)).toThrow(advice);
});
