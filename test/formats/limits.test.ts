import { expect, test } from 'vitest';
import { fromJs, readContent, toJs } from '../../src/formats/index.ts';
import { Binary } from '../../src/values/binary.ts';
import { Content } from '../../src/values/content.ts';
import { MediaType } from '../../src/values/media-type.ts';
import { objectOf } from '../../src/values/object.ts';
import { literal, read, readJs, write } from './support.ts';

const YAML = 'application/yaml';
const MULTIPART = 'multipart/form-data; boundary=b';
const XLSX = 'application/xlsx';
const TOO_DEEP = 'nested more than 1000 levels';

const wrapped = (open, inside, close) => (depth) => open.repeat(depth) + inside + close.repeat(depth);
const indented = (depth) =>
  `${Array.from({ length: depth }, (_, level) => `${' '.repeat(level)}a:`).join('\n')} 1`;

test.each([
  ['application/xml', wrapped('<a>', '1', '</a>')],
  [YAML, wrapped('[', '', ']')],
  [YAML, wrapped('{a: ', '1', '}')],
  [YAML, wrapped('- ', '1', '')],
  [YAML, indented],
  ['application/dw', wrapped('[', '', ']')],
  ['application/dw', wrapped('{a: ', '1', '}')],
  ['application/dw', wrapped('a: ', '1', '')],
])('%s is read 1,000 levels deep, and no deeper (%#)', (type, nested) => {
  expect(() => read(nested(1000), type)).not.toThrow();
  expect(() => read(nested(1001), type)).toThrow(TOO_DEEP);
  expect(() => read(nested(2500), type)).toThrow(TOO_DEEP);
});

test.each(['application/xml', 'application/json', YAML, 'application/dw', 'application/java'])(
  '%s is written 1,000 levels deep, and no deeper',
  (type) => {
    let value = literal('1.50');
    for (let depth = 0; depth < 1000; depth++) value = objectOf({ a: value });
    expect(() => write(value, type)).not.toThrow();
    expect(() => write(objectOf({ a: value }), type)).toThrow(TOO_DEEP);
  },
);

test('YAML aliases stand for a million values at most, and a long text counts as many', () => {
  const document = (item, uses) => `a: &a ${item}\nb: [${'*a,'.repeat(uses)}]`;
  for (const item of [`[${'1,'.repeat(999)}]`, 'x'.repeat(99_900)]) {
    expect(read(document(item, 1000), YAML).get('b')).toHaveLength(1000);
    expect(() => read(document(item, 1001), YAML)).toThrow('aliases stand for over 1000000 values');
  }
});

test('the headers of a multipart part take 64 KiB at most', () => {
  const message = (head) => `--b\r\n${head}\r\n\r\ntext\r\n--b--`;
  const header = (length) => `X: ${'x'.repeat(length - 3)}`;
  expect(readJs(message(header(65_536)), MULTIPART).parts[0].content).toEqual(Buffer.from('text'));
  expect(() => read(message(header(65_537)), MULTIPART)).toThrow('headers of part 1 are longer than 64 KiB');
  expect(() => read(message(`X: 1\r\n${'a,b\r\n'.repeat(20_000)}`), MULTIPART)).toThrow('no blank line');
});

test('the parts of a large multipart body stay in its file', async () => {
  const texts = ['a'.repeat(700_000), '', 'b'.repeat(700_000)];
  const text = `${texts.map((one) => `--b\r\n\r\n${one}\r\n`).join('')}--b--`;
  const body = await Binary.from([Buffer.from(text)]);
  const parts = readContent(new Content(body, MediaType.parse(MULTIPART))).get('parts').values;
  const contents = parts.map((part) => part.get('content'));
  expect(contents.map((content) => `${toJs(content)}`)).toEqual(texts);
  expect(contents.every(({ source }) => source.file === body.source.file)).toBe(true);
});

test('a sheet is written up to the limits of Excel', () => {
  const book = (row, tableOffset) => write(fromJs({ S: [row] }), XLSX, { tableOffset });
  const row = { a: 'x'.repeat(32_767) };
  expect(toJs(book(row, 'XFD1048575'))).toEqual({ S: [row] });
  expect(() => book(row, 'A1048576')).toThrow('1048576 rows');
  expect(() => book({ a: 1, b: 2 }, 'XFD1')).toThrow('16384 columns');
  expect(() => book({ a: `${row.a}x` }, 'A1')).toThrow('cell A2 has more than');
});
