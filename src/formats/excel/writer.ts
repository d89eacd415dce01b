import type { ByteSink } from '../../values/binary.ts';
import { DataError } from '../../values/data-error.ts';
import { DOUBLE_DIGITS, isNumber, numberToText } from '../../values/decimal.ts';
import { EMPTY_OBJECT } from '../../values/object.ts';
import { isArray } from '../../values/sequence.ts';
import type { Steps } from '../../values/steps.ts';
import { untag } from '../../values/tagged.ts';
import { datePartOf, isMoment, offsetPartOf, timePartOf } from '../../values/time.ts';
import type { Value } from '../../values/value.ts';
import { Columns } from '../columns.ts';
import { Output } from '../io/output.ts';
import { ITEMS_PER_STEP } from '../limits.ts';
import { eachItem, requireObject } from '../reshape.ts';
import { scalarText } from '../scalar-text.ts';
import { escapeXml, specialInText } from '../xml/escape.ts';
import { columnName, encodeCellText, MAX_COLUMNS, MAX_ROWS, type Place, serialOf } from './cells.ts';
import { DECLARATION, MAIN_NAMESPACE, packageParts, sheetPath, TIME_STYLES } from './package-parts.ts';
import { fflate } from './unpack.ts';

export interface SheetStyle {
  readonly hasHeader: boolean;
  readonly skipsEmpty: boolean;
  readonly offset: Place;
}

const SHEET_NAME = /^(?!')[^\\/?*[\]:\p{Cc}]{1,31}(?<!')$/u;
const SPECIAL = specialInText(true, false);
const MAX_CELL_LENGTH = 32_767;
/** The ZIP writer has no ZIP64, and would give a damaged file. */
const MAX_UNPACKED_BYTES = 2 ** 32 - 1;

export function* writeExcel(value: Value, sink: ByteSink, style: SheetStyle): Steps {
  const sheets = requireObject(value, 'Excel output, which has a key for each sheet,');
  checkSheetNames(sheets.shape.names);
  const { Zip, ZipDeflate } = fflate();
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    sink.append(chunk);
  });
  let unpackedBytes = 0;
  function* addPart(path: string, pieces: Iterable<string>): Steps {
    const file = new ZipDeflate(path, { level: 2 });
    zip.add(file);
    const output = new Output({
      append(bytes) {
        unpackedBytes += bytes.length;
        if (unpackedBytes > MAX_UNPACKED_BYTES)
          throw new DataError('The workbook would unpack to over 4 GiB');
        file.push(new Uint8Array(bytes));
      },
    });
    output.text(DECLARATION);
    let count = 0;
    for (const piece of pieces) {
      output.text(piece);
      if (++count % ITEMS_PER_STEP === 0) yield;
    }
    output.flush();
    file.push(new Uint8Array(0), true);
  }
  for (const [path, xml] of Object.entries(packageParts(sheets.shape.names))) yield* addPart(path, [xml]);
  for (const [index, [name, rows]] of sheets.entries().entries()) {
    yield* addPart(sheetPath(index), sheetXml(name, untag(rows), style));
  }
  zip.end();
}

function checkSheetNames(names: readonly string[]): void {
  if (names.length === 0) throw new DataError('Excel output needs at least one sheet');
  const folded = names.map((name) => name.toLowerCase());
  const faulty = names.find(
    (name, index) => !SHEET_NAME.test(name) || folded.indexOf(folded[index]!) < index,
  );
  if (faulty === undefined) return;
  throw new DataError(
    `"${faulty}" cannot name a sheet: names differ, and have 1 to 31 characters other than \\/?*[]:`,
  );
}

function* sheetXml(name: string, rows: Value, style: SheetStyle): Generator<string> {
  let number = style.offset.row;
  const excess = (limit: string): Error =>
    new DataError(`The sheet "${name}" has more than Excel's ${limit}`);
  const rowXml = (cells: readonly Value[]): string => {
    if (++number > MAX_ROWS) throw excess(`${MAX_ROWS} rows`);
    if (style.offset.column + cells.length > MAX_COLUMNS) throw excess(`${MAX_COLUMNS} columns`);
    const xml = cells.map((cell, index) => cellXml(cell, columnName(style.offset.column + index) + number));
    return `<row r="${number}">${xml.join('')}</row>`;
  };
  yield `<worksheet xmlns="${MAIN_NAMESPACE}"><sheetData>`;
  let columns: Columns | undefined;
  for (const item of eachItem(isArray(rows) ? rows : [rows])) {
    const row = requireObject(item ?? EMPTY_OBJECT, `Each row of the sheet "${name}"`);
    if (row.size === 0 && style.skipsEmpty) continue;
    if (style.hasHeader && columns === undefined && row.size > 0) {
      columns = new Columns(row.shape);
      yield rowXml(row.shape.names);
    }
    yield rowXml(columns?.cellsOf(row) ?? row.values);
  }
  yield '</sheetData></worksheet>';
}

/** Text is never a formula. What Excel would round or shift, a long number or a zoned time, is written as text. */
function cellXml(cell: Value, place: string): string {
  const value = untag(cell);
  if (value === null) return '';
  if (typeof value === 'boolean') return `<c r="${place}" t="b"><v>${value ? 1 : 0}</v></c>`;
  if (isNumber(value) && fitsInCell(numberToText(value)))
    return `<c r="${place}"><v>${numberToText(value)}</v></c>`;
  if (isMoment(value) && offsetPartOf(value) === undefined) {
    const [date, time] = [datePartOf(value), timePartOf(value)];
    const serial = serialOf(date, time);
    const style = date && time ? TIME_STYLES.dateTime : TIME_STYLES[date ? 'date' : 'time'];
    if (serial !== undefined) return `<c r="${place}" s="${style}"><v>${serial}</v></c>`;
  }
  const text = scalarText(cell, `The cell ${place}`);
  if (text.length > MAX_CELL_LENGTH)
    throw new DataError(`The cell ${place} has more than Excel's ${MAX_CELL_LENGTH} characters`);
  return `<c r="${place}" t="inlineStr"><is><t xml:space="preserve">${escapeXml(encodeCellText(text), SPECIAL)}</t></is></c>`;
}

function fitsInCell(number: string): boolean {
  return !number.includes('E') && number.replace(/\D/g, '').replace(/^0+|0+$/g, '').length <= DOUBLE_DIGITS;
}
