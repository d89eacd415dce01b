import { IN_MEMORY_BYTES } from '../../values/binary.ts';
import type { Content } from '../../values/content.ts';
import { DataError } from '../../values/data-error.ts';
import { DwObject, ObjectBuilder } from '../../values/object.ts';
import { type Cursor, sequenceOf } from '../../values/sequence.ts';
import { Shape } from '../../values/shape.ts';
import { storedArray } from '../../values/stored-sequence.ts';
import type { Value } from '../../values/value.ts';
import type { Options } from '../options.ts';
import { scalarText } from '../scalar-text.ts';
import { findHeaderBelowTitle, TITLE_ROWS } from '../title.ts';
import { columnIndex, columnName, MAX_COLUMNS, type Place, tableOffset } from './cells.ts';
import { type SheetRow, sheetRows } from './sheet-rows.ts';
import { type SheetPart, Workbook } from './workbook.ts';

const MAX_HELD_CELLS = 500_000;

interface TableStyle {
  readonly hasHeader: boolean;
  readonly skipsEmpty: boolean;
  readonly offset: Place | undefined;
  /** The column after the last one to read, or the header's end. */
  readonly limit: number | 'header';
}

/** An object with an array of rows for each sheet. */
export function readExcel(content: Content, options: Options): Value {
  const style: TableStyle = {
    hasHeader: options.flag('header', true),
    skipsEmpty: options.flag('ignoreEmptyLine', true),
    offset: tableOffset(options),
    limit: tableLimit(options.text('tableLimit') ?? 'Unbounded'),
  };
  const workbook = new Workbook(content, options.flag('zipBombCheck', true));
  const sheets = new ObjectBuilder();
  for (const sheet of workbook.sheets) sheets.add(sheet.name, table(workbook, sheet, style));
  return sheets.build();
}

function table(workbook: Workbook, sheet: SheetPart, style: TableStyle): Value {
  const problem = style.hasHeader && !style.offset ? titleProblem(workbook, sheet) : undefined;
  if (problem !== undefined) {
    // It may be a sheet of notes, so it is a fault only if a script reads it.
    return sequenceOf(() => {
      throw workbook.error(problem);
    });
  }
  const start = (): Cursor => {
    const rows = tableRows(workbook, sheet, style);
    return { next: () => rows.next().value };
  };
  const size = workbook.part(sheet.path).length;
  return size > IN_MEMORY_BYTES ? storedArray(size, start) : (rowsUnlessMany(start()) ?? sequenceOf(start));
}

/** Empty cells take no room in a sheet, so a small one with a stray cell far out can stand for millions. */
function rowsUnlessMany(cursor: Cursor): Value[] | undefined {
  const rows: Value[] = [];
  let cellCount = 0;
  for (let row = cursor.next(); row !== undefined; row = cursor.next()) {
    cellCount += (row as DwObject).size + 1;
    if (cellCount > MAX_HELD_CELLS) return undefined;
    rows.push(row);
  }
  return rows;
}

function tableLimit(text: string): TableStyle['limit'] {
  if (/^unbounded$/i.test(text)) return Infinity;
  if (/^headersize$/i.test(text)) return 'header';
  if (/^[a-z]{1,3}$/i.test(text)) return columnIndex(text) + 1;
  throw new DataError(
    `The option tableLimit must be a column such as AB, HeaderSize or Unbounded, not "${text}"`,
  );
}

function* tableRows(workbook: Workbook, sheet: SheetPart, style: TableStyle): Generator<Value, undefined> {
  const { row: top, column: left } = style.offset ?? { row: 0, column: 0 };
  let right = style.limit === 'header' ? Infinity : style.limit;
  let nextIndex = top;
  let rows: RowMaker | undefined = style.hasHeader ? undefined : new RowMaker([], left);
  for (const { index, cells: allCells } of sheetRows(workbook, sheet)) {
    const cells = allCells.slice(left, right);
    if (index < top || !cells.some((cell) => cell !== undefined)) continue;
    if (rows === undefined) {
      rows = new RowMaker(textsOf(cells), left);
      if (style.limit === 'header') right = left + cells.length;
    } else {
      for (; !style.skipsEmpty && nextIndex < index; nextIndex++) yield rows.make([]);
      yield rows.make(cells);
    }
    nextIndex = index + 1;
  }
}

/** An empty cell is the empty text, and a column with no header goes by its letter. */
class RowMaker {
  private readonly header: readonly string[];
  private readonly left: number;
  /** How many columns come before the first header. Rows that leave them empty go without them. */
  private readonly margin: number;
  private readonly shapes = new Map<number, Shape>();

  constructor(header: readonly string[], left: number) {
    this.header = header;
    this.left = left;
    this.margin = Math.max(
      header.findIndex((name) => name !== ''),
      0,
    );
  }

  make(cells: SheetRow['cells']): DwObject {
    const start = cells.slice(0, this.margin).some((cell) => cell !== undefined) ? 0 : this.margin;
    const end = Math.max(cells.length, this.header.length);
    const values: Value[] = [];
    for (let column = start; column < end; column++) values.push(cells[column] ?? '');
    const span = start * MAX_COLUMNS + end;
    if (!this.shapes.has(span)) {
      const names = values.map(
        (_, index) => this.header[start + index] || columnName(this.left + start + index),
      );
      this.shapes.set(span, Shape.of(names, true));
    }
    return new DwObject(this.shapes.get(span)!, values);
  }
}

function titleProblem(workbook: Workbook, sheet: SheetPart): string | undefined {
  const rows: SheetRow[] = [];
  for (const row of sheetRows(workbook, sheet)) if (rows.push(row) === TITLE_ROWS) break;
  const header = rows[findHeaderBelowTitle(rows.map(({ cells }) => textsOf(cells))) ?? -1];
  if (header === undefined) return undefined;
  const place = columnName(header.cells.findIndex((cell) => cell !== undefined)) + (header.index + 1);
  return (
    `the sheet "${sheet.name}" seems to start with a title, with the header at ${place}. ` +
    `Set the reader option tableOffset=${place}, or tableOffset=A1 if the first row is the header`
  );
}

function textsOf(cells: SheetRow['cells']): string[] {
  return Array.from(cells, (cell) => scalarText(cell ?? '', 'A header'));
}
