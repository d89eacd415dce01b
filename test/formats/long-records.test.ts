import { ftruncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readContent, toJs } from '../../src/formats/index.ts';
import { MAX_CSV_FIELDS, MAX_RECORD_BYTES } from '../../src/formats/limits.ts';
import { Binary } from '../../src/values/binary.ts';
import { Content } from '../../src/values/content.ts';
import { MediaType } from '../../src/values/media-type.ts';
import { OpenFile } from '../../src/values/open-file.ts';
import { readJs } from './support.ts';

test.each([
  ['application/csv', 'a,b\n1,', 'line 2'],
  ['application/csv', 'a,b\n1,"\n', 'line 2'],
  ['application/x-ndjson', '{}\n{"a": "', 'line 2'],
  ['application/json', '{"a": "', 'line 1, column 7'],
])('a record past the limit is refused: %s, %j', (type, start, place) => {
  // The rest is a hole in the file, which takes no space.
  const file = OpenFile.temporary();
  file.append(Buffer.from(start));
  ftruncateSync(file.descriptor, MAX_RECORD_BYTES + 100);
  const content = new Content(Binary.inFile(file, MAX_RECORD_BYTES + 100), MediaType.parse(type));
  expect(() => toJs(readContent(content))).toThrow(new RegExp(`${place}.*longer than 256 MiB`));
});

test('a field with thousands of escapes is read whole', () => {
  const text = '{"é",\n}'.repeat(20_000);
  const csv = `a,b\n"${text.replaceAll('"', '""')}",${text.replace(/[",\n]/g, '\\$&')}\n1,2\n${' '.repeat(1 << 20)}`;
  expect(readJs(csv, 'application/csv')).toEqual([
    { a: text, b: text },
    { a: '1', b: '2' },
  ]);
});

test('a row of too many fields is refused', () => {
  expect(() => readJs(`a\n${','.repeat(MAX_CSV_FIELDS)}x`, 'application/csv')).toThrow(
    /line 2.*more than 1000000 fields/,
  );
});
