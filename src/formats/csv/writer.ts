import { DataError } from '../../values/data-error.ts';
import { DwObject } from '../../values/object.ts';
import { type Cursor, cursorOf, isArray, itemsOf } from '../../values/sequence.ts';
import type { Steps } from '../../values/steps.ts';
import { untag } from '../../values/tagged.ts';
import type { Value } from '../../values/value.ts';
import { Columns } from '../columns.ts';
import { writeNumber } from '../io/number-output.ts';
import { asciiTable, type Output } from '../io/output.ts';
import { Phrase } from '../io/phrase.ts';
import { ITEMS_PER_STEP } from '../limits.ts';
import type { Options } from '../options.ts';
import { kindOf, scalarText, unicodeEscape } from '../scalar-text.ts';
import { type Dialect, dialectOf } from './dialect.ts';

/** How fields are spelt: always in quotes, or bare with escapes. */
class FieldStyle {
  /** Whether a number can be written as it is. */
  readonly hasPlainNumbers: boolean;
  private readonly dialect: Dialect;
  private readonly isQuoted: boolean;
  private readonly specialAscii: Uint8Array | undefined;
  private readonly special: RegExp;
  private readonly specialInQuotes: RegExp;

  constructor(dialect: Dialect, isQuoted: boolean) {
    const inQuotes = dialect.quote + dialect.escape;
    const special = isQuoted ? inQuotes : `${inQuotes}${dialect.separator}\r\n`;
    this.dialect = dialect;
    this.isQuoted = isQuoted;
    this.hasPlainNumbers = !isQuoted && !/[\d.-]/.test(special);
    this.specialAscii = /\P{ASCII}/u.test(special)
      ? undefined
      : asciiTable((character) => special.includes(character));
    this.special = new RegExp(`[${unicodeEscape(special)}]`, 'g');
    this.specialInQuotes = new RegExp(`[${unicodeEscape(inQuotes)}]`, 'g');
  }

  write(output: Output, text: string): void {
    const { quote, escape: escaper } = this.dialect;
    if (this.isQuoted) {
      output.text(quote);
      if (!this.specialAscii || !output.plainText(text, this.specialAscii)) output.text(this.inQuotes(text));
      output.text(quote);
    } else if (!this.specialAscii || !output.plainText(text, this.specialAscii)) {
      if (escaper !== '') output.text(text.replace(this.special, (found) => escaper + found));
      else output.text(text.search(this.special) < 0 ? text : quote + this.inQuotes(text) + quote);
    }
  }

  private inQuotes(text: string): string {
    return text.replace(this.specialInQuotes, (found) => (this.dialect.escape || found) + found);
  }
}

export class CsvStyle {
  readonly dialect: Dialect;
  readonly hasHeader: boolean;
  readonly headerLine: number;
  readonly bodyLine: number;
  readonly skipsEmpty: boolean;
  readonly separator: Phrase;
  readonly lineEnd: Phrase;
  readonly headerFields: FieldStyle;
  readonly bodyFields: FieldStyle;

  constructor(options: Options, defaultSeparator?: string) {
    this.dialect = dialectOf(options, defaultSeparator);
    this.hasHeader = options.flag('header', true);
    this.headerLine = options.count('headerLineNumber', 0);
    this.bodyLine = options.count('bodyStartLineNumber', 0);
    this.skipsEmpty = options.flag('ignoreEmptyLine', true);
    this.separator = new Phrase(this.dialect.separator);
    this.lineEnd = new Phrase(options.text('lineSeparator') ?? '\n');
    this.headerFields = new FieldStyle(this.dialect, options.flag('quoteHeader', false));
    this.bodyFields = new FieldStyle(this.dialect, options.flag('quoteValues', false));
  }
}

/** Good for one output. */
export class CsvWriter {
  private readonly output: Output;
  private readonly style: CsvStyle;
  private columns: Columns | undefined = undefined;
  private linesWritten = 0;
  private rowCount = 0;

  constructor(output: Output, style: CsvStyle) {
    this.output = output;
    this.style = style;
  }

  *steps(value: Value): Steps {
    const plain = untag(value);
    if (plain === null) return;
    const cursor = cursorOf(isArray(plain) ? plain : [plain]);
    while (this.someRows(cursor)) yield;
  }

  /** Says whether there may be more. */
  private someRows(cursor: Cursor): boolean {
    for (let count = 0; count < ITEMS_PER_STEP; count++) {
      const item = cursor.next();
      if (item === undefined) return false;
      this.rowCount++;
      this.row(untag(item));
    }
    return true;
  }

  private row(row: Value): void {
    const { style } = this;
    if (!(row instanceof DwObject || isArray(row) || row === null)) {
      throw new DataError(
        `CSV is written from an array of objects, but row ${this.rowCount} is ${kindOf(row)}`,
      );
    }
    let cells = row instanceof DwObject ? row.values : itemsOf(row ?? []);
    if (cells.length === 0 && style.skipsEmpty) return;
    if (row instanceof DwObject && style.hasHeader && cells.length > 0) {
      this.columns ??= this.header(row);
      cells = this.columns.cellsOf(row);
    }
    this.padTo(style.bodyLine);
    this.line(cells, style.bodyFields, row);
  }

  private header(row: DwObject): Columns {
    this.padTo(this.style.headerLine);
    this.line(row.shape.names, this.style.headerFields, row);
    return new Columns(row.shape);
  }

  private padTo(line: number): void {
    while (this.linesWritten + 1 < line) this.line([], this.style.bodyFields, null);
  }

  private line(cells: readonly Value[], fields: FieldStyle, row: Value): void {
    const { output, style } = this;
    for (let index = 0; index < cells.length; index++) {
      if (index > 0) output.phrase(style.separator);
      const cell = cells[index]!;
      if (typeof cell === 'number' && fields.hasPlainNumbers) writeNumber(output, cell);
      else fields.write(output, typeof cell === 'string' ? cell : this.textOf(cell, row));
    }
    output.phrase(style.lineEnd);
    this.linesWritten++;
  }

  private textOf(cell: Value, row: Value): string {
    const plain = untag(cell);
    if (plain === null) return '';
    if (!(plain instanceof DwObject || isArray(plain))) return scalarText(cell, 'A CSV field');
    const name = row instanceof DwObject ? ` "${row.shape.names[row.values.indexOf(cell)]}"` : '';
    return scalarText(cell, `The CSV field${name} in row ${this.rowCount}`);
  }
}
