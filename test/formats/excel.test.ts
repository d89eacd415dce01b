import fc from 'fast-check';
import { strToU8, unzipSync, zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { fromJs, readContent, toJs } from '../../src/formats/index.ts';
import { asLiteral, awkwardText, literal, RUNS, read, readJs, write } from './support.ts';

const XLSX = 'application/xlsx';
const cell = fc.oneof(
  awkwardText,
  fc.integer().map((cents) => cents / 100),
  fc.boolean(),
);

/** A written workbook with some of its parts replaced. */
function workbookWith(parts) {
  const files = unzipSync(write(literal('{S: []}'), XLSX).body.bytes());
  for (const [path, xml] of Object.entries(parts)) files[path] = strToU8(xml);
  return zipSync(files);
}

test('reads back what it writes', () => {
  const rows = fc.array(fc.record({ id: fc.nat(), a: cell, b: cell }, { noNullPrototype: true }), {
    maxLength: 5,
  });
  const property = fc.property(rows, rows, fc.constantFrom('A1', 'AB3'), (first, second, tableOffset) => {
    const book = { 'R&D': first, Other: second };
    expect(toJs(write(fromJs(book), XLSX, { tableOffset }))).toEqual(book);
  });
  fc.assert(property, { ...RUNS, numRuns: 60 });
});

test('finds a table that does not start at A1', () => {
  const file = write(literal('{S: [{id: 1}]}'), XLSX, { tableOffset: 'C4' }).body.bytes();
  expect(readJs(file, XLSX)).toEqual({ S: [{ id: 1 }] });
});

test('keeps times, and writes as text what a cell would change', () => {
  const times = 'a: |2024-02-29|,b: |2024-02-29T23:59:59.999|,c: |08:30:00|';
  const book = literal(
    `{S: [{${times}, d: 12345678901234567890, e: |2024-01-01T00:00:00+02:00|, f: "=1+1"}]}`,
  );
  expect(asLiteral(readContent(write(book, XLSX)))).toBe(
    `{S: [{${times},d: "12345678901234567890",e: "2024-01-01T00:00:00+02:00",f: "=1+1"}]}`,
  );
});

test('reads shared strings, formulas, gaps and rounded doubles', () => {
  const file = workbookWith({
    'xl/sharedStrings.xml':
      '<sst><si><t>id</t></si><si><r><t>na</t></r><r><t>me</t></r><rPh><t>x</t></rPh></si></sst>',
    'xl/worksheets/sheet1.xml': `<worksheet><sheetData>
      <row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" t="s"><v>1</v></c></row>
      <row r="3"><c r="A3"><f>1+1</f><v>19.989999999999998</v></c><c r="C3" t="b"><v>1</v></c></row>
    </sheetData></worksheet>`,
  });
  expect(readJs(file, XLSX)).toEqual({ S: [{ id: 19.99, name: '', C: true }] });
  expect(readJs(file, `${XLSX}; tableLimit=HeaderSize; ignoreEmptyLine=false`).S).toEqual([
    { id: '', name: '' },
    { id: 19.99, name: '' },
  ]);
  expect(readJs(file, `${XLSX}; header=false`).S[0]).toEqual({ A: 'id', B: 'name' });
});

test('streams a small sheet that a stray cell makes very wide', () => {
  const header = '<row><c t="str"><v>id</v></c><c r="XFD1" t="str"><v>stray</v></c></row>';
  const rows = '<row><c><v>7</v></c></row>'.repeat(30_000);
  const file = workbookWith({
    'xl/worksheets/sheet1.xml': `<worksheet><sheetData>${header}${rows}</sheetData></worksheet>`,
  });
  const sheet = read(file, XLSX).get('S');
  expect([sheet.isHeld, sheet.open().next().get('id')]).toEqual([false, 7]);
});

test('refuses a title, another kind of file, and a huge expansion', () => {
  const rows = literal('{S: [{a: "Report"}, {a: "id", b: "name"}, {a: 1, b: "Al"}]}');
  const file = write(rows, XLSX, { header: false }).body.bytes();
  expect(() => readJs(file, XLSX)).toThrow('tableOffset=A2');
  expect(readJs(file, `${XLSX}; tableOffset=A2`)).toEqual({ S: [{ id: 1, name: 'Al' }] });
  expect(() => read('id,name', XLSX)).toThrow('not an .xlsx file');
  expect(() => read(workbookWith({ 'big.xml': ' '.repeat(70 << 20) }), XLSX)).toThrow('zipBombCheck');
});
