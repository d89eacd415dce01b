import { DOUBLE_DIGITS, parseNumber } from '../../values/decimal.ts';
import { parseMoment } from '../../values/time-parse.ts';
import type { Value } from '../../values/value.ts';
import { columnIndex, decodeCellText, MAX_COLUMNS, MAX_ROWS, timeOfSerial } from './cells.ts';
import { type PartHandlers, type SheetPart, TextRuns, type Workbook } from './workbook.ts';

export interface SheetRow {
  /** From 0. */
  readonly index: number;
  /** By column, with gaps for empty cells. */
  readonly cells: (Value | undefined)[];
}

/** The rows that hold something, parsed as they are asked for. A formula gives its last saved result. */
export function* sheetRows(workbook: Workbook, sheet: SheetPart): Generator<SheetRow, void> {
  const collector = new RowCollector(workbook, sheet);
  for (const _ of workbook.parse(sheet.path, collector)) yield* collector.rows.splice(0);
}

class RowCollector implements PartHandlers {
  readonly rows: SheetRow[] = [];
  private readonly workbook: Workbook;
  private readonly sheet: SheetPart;
  private readonly runs = new TextRuns();
  private row: SheetRow = { index: -1, cells: [] };
  private column = -1;
  private type: string | undefined = undefined;
  private style = 0;

  constructor(workbook: Workbook, sheet: SheetPart) {
    this.workbook = workbook;
    this.sheet = sheet;
  }

  open(name: string, { r: reference, t: type, s: style }: Record<string, string | undefined>): void {
    if (name === 'c') {
      this.column = reference ? columnIndex(reference) : this.column + 1;
      this.type = type;
      this.style = Number(style ?? 0);
    } else if (name === 'row') {
      this.row = { index: reference ? Number(reference) - 1 : this.row.index + 1, cells: [] };
      this.column = -1;
    } else {
      this.runs.open(name);
    }
  }

  close(name: string, text: string): void {
    if (name === 'v') this.put(text === '' ? '' : this.valueOf(text));
    else if (name === 'is') this.put(this.runs.take());
    else if (name === 'row' && this.row.cells.length > 0) this.rows.push(this.row);
    else this.runs.close(name, text);
  }

  private put(value: Value | undefined): void {
    const { row, column } = this;
    if (value === undefined || !(column >= 0 && column < MAX_COLUMNS && row.index < MAX_ROWS)) {
      throw this.workbook.error(
        `a cell in row ${row.index + 1} of the sheet "${this.sheet.name}" is damaged`,
      );
    }
    if (value !== '') row.cells[column] = value;
  }

  private valueOf(text: string): Value | undefined {
    switch (this.type) {
      case 's':
        return this.workbook.strings[Number(text)];
      case 'b':
        return text === '1' || text === 'true';
      case 'd':
        return parseMoment(text);
      case 'str':
      case 'e':
        return decodeCellText(text);
      default:
        return this.numberOrTime(text);
    }
  }

  /** Excel keeps 15 digits, but saves the 17 of its double: 19.99 as 19.989999999999998. */
  private numberOrTime(text: string): Value | undefined {
    const kind = this.workbook.timeKinds[this.style];
    const time = kind && timeOfSerial(Number(text), kind, this.workbook.is1904);
    if (time) return time;
    const isWhole = /^-?\d+$/.test(text);
    return parseNumber(isWhole ? text : `${Number(Number(text).toPrecision(DOUBLE_DIGITS))}`);
  }
}
