import type { Content } from '../../values/content.ts';
import { DataError } from '../../values/data-error.ts';
import { DwObject, ObjectBuilder } from '../../values/object.ts';
import { sequenceOf } from '../../values/sequence.ts';
import { Shape } from '../../values/shape.ts';
import { storedArray } from '../../values/stored-sequence.ts';
import type { Value } from '../../values/value.ts';
import type { Options } from '../options.ts';
import { scalarText } from '../scalar-text.ts';
import { findHeaderBelowTitle, TITLE_ROWS } from '../title.ts';
import { columnIndex, columnName, type Place, tableOffset } from './cells.ts';
import { type SheetRow, sheetRows } from './sheet-rows.ts';
import { type SheetPart, Workbook } from './workbook.ts';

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
  return storedArray(workbook.part(sheet.path).length, () => {
    const rows = tableRows(workbook, sheet, style);
    return { next: () => rows.next().value };
  });
}

function tableLimit(text: string): TableStyle['limit'] {
  if (/^unbounded$/i.test(text)) return Infinity;
  if (/^headersize$/i.test(text)) return 'header';
  if (/^[a-z]{1,3}$/i.test(text)) return columnIndex(text) + 1;
  throw new DataError(
    `The option tableLimit must be a column such as AB, HeaderSize or Unbounded, not "${text}"`,
  );
}

/** An empty cell is the empty text, and a column with no header goes by its letter. */
function* tableRows(workbook: Workbook, sheet: SheetPart, style: TableStyle): Generator<Value, undefined> {
  const { row: top, column: left } = style.offset ?? { row: 0, column: 0 };
  let right = style.limit === 'header' ? Infinity : style.limit;
  let header: readonly string[] | undefined = style.hasHeader ? undefined : [];
  let nextIndex = top;
  const shapes: Shape[] = [];
  const rowOf = (cells: SheetRow['cells']): DwObject => {
    const length = Math.max(cells.length, header!.length);
    const values = Array.from({ length }, (_, index) => cells[index] ?? '');
    shapes[length] ??= Shape.of(
      values.map((_, index) => header![index] || columnName(left + index)),
      true,
    );
    return new DwObject(shapes[length], values);
  };
  for (const { index, cells: allCells } of sheetRows(workbook, sheet)) {
    const cells = allCells.slice(left, right);
    if (index < top || !cells.some((cell) => cell !== undefined)) continue;
    if (header === undefined) {
      header = textsOf(cells);
      if (style.limit === 'header') right = left + header.length;
    } else {
      for (; !style.skipsEmpty && nextIndex < index; nextIndex++) yield rowOf([]);
      yield rowOf(cells);
    }
    nextIndex = index + 1;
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
