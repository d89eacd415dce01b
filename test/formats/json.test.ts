import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fromJs, toJs } from '../../src/formats/index.ts';
import { Input } from '../../src/formats/io/input.ts';
import { WINDOW_BYTES } from '../../src/formats/io/window.ts';
import { endOfArray } from '../../src/formats/json/array-end.ts';
import { Content } from '../../src/values/content.ts';
import { MediaType } from '../../src/values/media-type.ts';
import { Sequence } from '../../src/values/sequence.ts';
import { jsData, literal, RUNS, read, readJs, write, writeText } from './support.ts';

const JSON_TYPE = 'application/json';
const NDJSON = 'application/x-ndjson';
const compact = (value, options = {}) => writeText(value, JSON_TYPE, { indent: false, ...options });

test('reads what JSON.stringify writes, and writes what JSON.parse reads', () => {
  const property = fc.property(jsData, fc.boolean(), (data, indent) => {
    expect(readJs(JSON.stringify(data, null, indent ? 2 : 0), JSON_TYPE)).toEqual(data);
    expect(JSON.parse(writeText(fromJs(data), JSON_TYPE, { indent }))).toEqual(data);
  });
  fc.assert(property, RUNS);
});

test('writes every double as a number that reads back the same', () => {
  const property = fc.property(fc.double({ noNaN: true, noDefaultInfinity: true }), (number) => {
    expect(JSON.parse(compact(number)) + 0).toBe(number + 0);
  });
  fc.assert(property, RUNS);
});

test('keeps digits, key order and repeated keys', () => {
  const text = '{"2": 12345678901234567890.10,"1": 9007199254740993,"1": 1.50,"__proto__": {"a": -0.001}}';
  expect(compact(read(text, JSON_TYPE))).toBe(text);
});

test('reads long arrays on demand, again and again, wherever the window ends', () => {
  const items = fc.sample(jsData, { ...RUNS, numRuns: 500 });
  const rows = Array.from({ length: 40_000 }, (_, index) => items[index % items.length]);
  const top = read(JSON.stringify(rows), JSON_TYPE);
  const nested = read(
    JSON.stringify({ before: 1, page: { rows }, after: 'x'.repeat(3 << 20) }, null, 1),
    JSON_TYPE,
  );
  const lines = read(rows.map((row) => JSON.stringify(row)).join('\r\n'), NDJSON);
  expect(nested.get('after')).toHaveLength(3 << 20);
  for (const array of [top, nested.get('page').get('rows'), lines]) {
    expect(array).toBeInstanceOf(Sequence);
    expect(compact(array) === compact(fromJs(rows))).toBe(true);
    expect(toJs(array.open().next())).toEqual(rows[0]);
  }
});

test('reads objects that are keyed by data', () => {
  const data = Object.fromEntries(Array.from({ length: 30_000 }, (_, id) => [`k${id}`, { [`n${id}`]: id }]));
  expect(compact(read(JSON.stringify(data), JSON_TYPE)).replaceAll(' ', '') === JSON.stringify(data)).toBe(
    true,
  );
});

test.each([
  ['{\n  "a": 1,\n}', 'line 3, column 1: expected a key'],
  ['[1, 2', 'found the end of the input'],
  ['{"é": "C:\\data"}', 'column 7: this string holds \\d'],
  ['{}\n{}', 'application/x-ndjson'],
  ['[1e99999]', 'at most 10000 digits'],
  ['['.repeat(100_000), 'nested more than 1000'],
  [`[${'1,'.repeat(1 << 20)}1]]`, 'more after the end'],
  [Buffer.from('\n["caf\xe9"]', 'latin1'), 'line 2, column 6: these bytes are not UTF-8'],
])('names the place and cause of fault %#', (body, message) => {
  expect(() => readJs(body, JSON_TYPE)).toThrow(message);
});

test('follows byte-order marks and charsets', () => {
  expect(readJs('\ufeff["é"]', JSON_TYPE)).toEqual(['é']);
  expect(readJs(Buffer.from('\ufeff["é"]', 'utf16le'), JSON_TYPE)).toEqual(['é']);
  const written = write(['é€😀'], JSON_TYPE, { encoding: 'ISO-8859-1', indent: false });
  expect(written.body.bytes().toString('latin1')).toBe('["é\\u20ac\\ud83d\\ude00"]');
  expect(toJs(written)).toEqual(['é€😀']);
});

test('honours writer options and schemas', () => {
  const value = literal('{a @(id: 1): "x", a: null, b: [null, |2020-01-31| as Date {format: "dd/MM"}]}');
  expect(compact(value, { skipNullOn: 'everywhere' })).toBe('{"a": "x","b": ["31/01"]}');
  expect(compact(value, { duplicateKeyAsArray: true, writeAttributes: true })).toBe(
    '{"a": [{"@id": 1,"__text": "x"},null],"b": [null,"31/01"]}',
  );
  expect(writeText(literal('{a: [1]}'), JSON_TYPE)).toBe('{\n  "a": [\n    1\n  ]\n}');
  expect(() => compact(1, { indnet: true })).toThrow('no option "indnet"');
  expect(() => compact(1, { skipNullOn: 'all' })).toThrow('must be one of arrays');
});

test('NDJSON refuses or skips a faulty line', () => {
  const text = '{"a": 1\n\n{"a": 2}\n"open\n3 4\n5';
  expect(() => readJs(text, NDJSON)).toThrow('line 1');
  expect(readJs(text, `${NDJSON}; skipInvalid=true`)).toEqual([{ a: 2 }, 5]);
  expect(writeText(literal('[{a: "x\\n"}, [1]]'), NDJSON)).toBe('{"a": "x\\n"}\n[1]\n');
});

test('finds the end of an array, whatever its strings hold and wherever a piece of input ends', () => {
  const property = fc.property(fc.array(jsData), fc.nat(40), (items, shift) => {
    const array = JSON.stringify(['x'.repeat(WINDOW_BYTES - shift), '\\"]', ...items]);
    const input = new Input(new Content(`{"a":${array},"b":["]"]}`, MediaType.parse(JSON_TYPE)), 'JSON');
    expect(endOfArray(input, 5)).toBe(5 + Buffer.byteLength(array));
  });
  fc.assert(property, RUNS);
});

test('reads the same keys however they are spaced, and with a zero byte in them', () => {
  const spellings = [
    '{"a":1,"b":2}',
    '{ "a" : 1 ,\n "b":2 }',
    '{"a":1,"bb":2}',
    '{"a": 1}',
    '{}',
    '{"a":1,"b":2}',
  ];
  expect(readJs(`[${spellings}]`, JSON_TYPE)).toEqual(spellings.map((text) => JSON.parse(text)));
  expect(readJs('{"a\0\0\0\0\0\0":1}', JSON_TYPE)).toEqual({ 'a\0\0\0\0\0\0': 1 });
  expect(() => readJs('{"a\0\0\0\0', JSON_TYPE)).toThrow('no closing quote');
});
