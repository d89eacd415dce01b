import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fromJs, toJs } from '../../src/formats/index.ts';
import { Sequence } from '../../src/values/sequence.ts';
import { awkwardText, literal, RUNS, read, readJs, write, writeText } from './support.ts';

const CSV = 'application/csv';
const row = fc.record(
  { id: fc.nat().map(String), a: awkwardText, b: awkwardText },
  { noNullPrototype: true },
);
const table = fc.array(row, { maxLength: 6 });
const dialect = fc.record({
  separator: fc.constantFrom(',', ';', '\t', '|', '§', '€'),
  quote: fc.constantFrom('"', "'"),
  escape: fc.constantFrom('\\', '"', '', '^'),
  quoteValues: fc.boolean(),
  lineSeparator: fc.constantFrom('\n', '\r\n', '\r'),
});

test('reads back what it writes, in any dialect', () => {
  const property = fc.property(table, dialect, (rows, options) => {
    expect(toJs(write(fromJs(rows), CSV, options))).toEqual(rows);
  });
  fc.assert(property, { ...RUNS, numRuns: 2000 });
});

test('agrees with csv-parse on standard CSV', () => {
  const property = fc.property(table, fc.boolean(), (rows, quoteValues) => {
    const text = writeText(fromJs(rows), CSV, { escape: '"', quoteValues });
    // csv-parse takes a NUL after a quote for the end of the field.
    fc.pre(!text.includes('\0'));
    const expected = parse(text, { columns: true, record_delimiter: '\n' });
    expect(expected).toEqual(rows);
    expect(readJs(text, `${CSV}; escape=""`)).toEqual(expected);
  });
  fc.assert(property, RUNS);
});

test('reads a large file on demand, wherever the window ends', () => {
  const some = fc.sample(row, { ...RUNS, numRuns: 997 });
  const rows = Array.from({ length: 60_000 }, (_, index) => some[index % some.length]);
  rows.push({ id: '1', a: 'long\n'.repeat(100_000), b: '' });
  for (const options of fc.sample(dialect, { ...RUNS, numRuns: 5 })) {
    const { body, mediaType } = write(fromJs(rows), CSV, options);
    const value = read(body.bytes(), `${mediaType}`);
    expect(value).toBeInstanceOf(Sequence);
    expect(JSON.stringify(toJs(value)) === JSON.stringify(rows)).toBe(true);
  }
});

test.each([
  ['a byte-order mark', '\ufeffid,name\n1,Zoë\n2,Al'],
  ['UTF-16', Buffer.from('\ufeffid\tname\r\n1\tZoë\r\n2\tAl\r\n', 'utf16le')],
  ['mixed line ends', 'id,name\r1,Zoë\r\n2,Al\n'],
  ['blank rows', '\nid,name\n\n1,Zoë\n,\n  \n2,Al\n\n'],
  ['semicolons', 'id;name\n1;Zoë\n2;Al'],
  ['a separator line', 'sep=|\nid|name\n1|Zoë\n2|Al'],
  ['quotes', '"id","name"\n"1", "Zoë" \n2,"Al"'],
  ['padding columns', 'id,name,,\n1,Zoë,,\n2,Al,,'],
])('reads a file with %s as the clean one', (_, body) => {
  expect(readJs(body, CSV)).toEqual([
    { id: '1', name: 'Zoë' },
    { id: '2', name: 'Al' },
  ]);
});

test.each([
  ['"5"" disk"', '5" disk'],
  ['5" disk', '5" disk'],
  ['a\\,b', 'a,b'],
  ['"a\\"b"', 'a"b'],
  ['C:\\data\\', 'C:\\data\\'],
  ['\\\\server\\share', '\\\\server\\share'],
  ['C:\\', 'C:\\'],
  ['"C:\\"', 'C:\\'],
])('reads the field %s', (field, a) => {
  expect(readJs(`a,b\n${field},x\n`, CSV)).toEqual([{ a, b: 'x' }]);
  for (const end of ['\n', '\r\n']) {
    expect(readJs(['b,a', `x,${field}`, 'y,z', ''].join(end), CSV)).toEqual([
      { b: 'x', a },
      { b: 'y', a: 'z' },
    ]);
  }
});

test('names surplus fields, leaves out missing ones, and finds columns in any case', () => {
  expect(readJs('a,b\n1\n1,2,3', CSV)).toEqual([{ a: '1' }, { a: '1', b: '2', column_2: '3' }]);
  expect(readJs('a,b\nx\\,y', CSV)).toEqual([{ a: 'x,y' }]);
  expect(readJs('1,2', `${CSV}; header=false`)).toEqual([{ column_0: '1', column_1: '2' }]);
  expect(read(' First Name ,b\nx,y', CSV)[0].get('first name')).toBe('x');
});

test('refuses a title, and reads past it when told where the header is', () => {
  const text = 'Orders of March\n\nid;name\n1;Al\n2;Bo\n';
  expect(() => readJs(text, CSV)).toThrow('headerLineNumber=3');
  expect(readJs(text, `${CSV}; headerLineNumber=3; bodyStartLineNumber=5`)).toEqual([
    { id: '2', name: 'Bo' },
  ]);
});

test('names the line of an unclosed quote and of bytes in another encoding', () => {
  expect(() => readJs('a,b\n1,2\n3,"x\n4,y\n', CSV)).toThrow('line 3, column 3: this quote is never closed');
  const latin1 = Buffer.from('a\nx\ncafé\n', 'latin1');
  expect(() => readJs(latin1, CSV)).toThrow(/line 3.*charset=windows-1252/);
  expect(readJs(latin1, `${CSV}; charset=windows-1252`)[1]).toEqual({ a: 'café' });
});

test('writes as Mule does, and keeps each value under its own header', () => {
  const rows = literal('[{a: "x,\\"y\\"", b: null, c: 1.50}, {a: 1, c: 2}]');
  expect(writeText(rows, CSV)).toBe('a,b,c\nx\\,\\"y\\",,1.50\n1,,2\n');
  expect(writeText(rows, CSV, { header: false, quoteValues: true })).toBe('"x,\\"y\\"","","1.50"\n"1","2"\n');
  expect(() => writeText(literal('[{a: {b: 1}}]'), CSV)).toThrow('The CSV field "a" in row 1');
});
