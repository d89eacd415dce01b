// CSV, read leniently: the row that has failed is often the one with a cell too many, or a stray quote.
import { cached } from '../../values/patterns/cache.ts';
import { isSecretName, MASK, mentionsSecret } from './secret-names.ts';

/** A file's separator is often not the one that was declared, which is why it has failed. */
const USUAL_SEPARATORS = [',', ';', '\t', '|', '~', '^'];
/** Each table takes a pass over the text, so whatever follows this many is hidden whole. */
const MOST_TABLES = 20;
/** Text of no known format is a table only if one of its first rows is as wide as the header. */
const ROWS_COMPARED = 5;
const LONGEST_NAME = 200;
const LONE_HEADER = /^\uFEFF?"?[\w-]+( \w+)?"?$/;
const LINE = /.*/y;

interface Row {
  readonly cells: string[];
  /** The offset of its line break. */
  readonly end: number;
}

interface Columns {
  readonly header: Row;
  /** The positions of those that name a secret. */
  readonly secret: readonly number[];
}

/** Masks the columns whose headers name a secret. `declared` is the separator, if the text is known to be CSV. */
export function maskColumns(text: string, declared?: string): string {
  const separators = declared ? [declared, ...USUAL_SEPARATORS] : USUAL_SEPARATORS;
  let masked = text;
  let tables = 0;
  for (let start = 0; start < masked.length; ) {
    LINE.lastIndex = start;
    const line = LINE.exec(masked)![0];
    for (const separator of mentionsSecret(line) ? separators : []) {
      const columns = secretColumns(masked, start, separator, declared !== undefined);
      if (!columns) continue;
      if (++tables > MOST_TABLES) return masked.slice(0, start) + MASK;
      masked = maskTable(masked, columns, separator);
      break;
    }
    start += line.length + 1;
  }
  return masked;
}

/** If the line at `start` is a header that names a secret. */
function secretColumns(
  text: string,
  start: number,
  separator: string,
  isKnownTable: boolean,
): Columns | undefined {
  const header = rowAt(text, start, separator);
  const secret = header.cells.flatMap((cell, index) => (isSecretHeader(cell) ? [index] : []));
  if (secret.length === 0) return undefined;
  const names = header.cells.filter((cell) => cell.trim() !== '');
  const isHeader =
    names.length === 1
      ? start === 0 && LONE_HEADER.test(names[0]!)
      : isKnownTable || hasRowAsWide(text, header, separator);
  return isHeader ? { header, secret } : undefined;
}

function maskTable(text: string, { header, secret }: Columns, separator: string): string {
  let masked = text.slice(0, header.end);
  let done = header.end;
  for (const { cells, end } of rowsAfter(text, header, separator)) {
    // Where a row has more or fewer cells than the header, the secret may have moved by as many.
    const shift = cells.length - header.cells.length;
    const isSecret = (index: number): boolean =>
      secret.some((column) => index >= column + Math.min(shift, 0) && index <= column + Math.max(shift, 0));
    const shown = cells.map((cell, index) => (cell !== '' && isSecret(index) ? MASK : cell));
    masked += lineBreakAt(text, done) + shown.join(separator);
    done = end;
  }
  return masked + text.slice(done);
}

function isSecretHeader(cell: string): boolean {
  const name = cell.trim().replace(/^["']|["']$/g, '');
  return name.length <= LONGEST_NAME && !/["=]/.test(name) && isSecretName(name);
}

function hasRowAsWide(text: string, header: Row, separator: string): boolean {
  let compared = 0;
  for (const { cells } of rowsAfter(text, header, separator)) {
    if (cells.length === header.cells.length) return true;
    if (++compared === ROWS_COMPARED) break;
  }
  return false;
}

/** To the end of the text, or of its part of a multipart document. */
function* rowsAfter(text: string, header: Row, separator: string): Generator<Row> {
  for (let { end } = header; end < text.length; ) {
    const row = rowAt(text, end + lineBreakAt(text, end).length, separator);
    if (row.cells.length === 1 && /^--+\w/.test(row.cells[0]!) && text.startsWith('--')) return;
    yield row;
    end = row.end;
  }
}

function lineBreakAt(text: string, offset: number): string {
  return text.startsWith('\r\n', offset) ? '\r\n' : text.charAt(offset);
}

/** A quote counts only if another ends the cell. A backslash escapes, as it does in what DataWeave writes. */
const cellPattern = cached((separator) => {
  const between = `\\u{${separator.codePointAt(0)!.toString(16)}}`;
  const quoted = String.raw`"[^"\\]*(?:(?:""|\\.)[^"\\]*)*"(?=[${between}\r\n]|$)`;
  const plain = String.raw`[^${between}\r\n\\]*`;
  return new RegExp(String.raw`${quoted}|${plain}(?:\\.?${plain})*`, 'suy');
});

function rowAt(text: string, start: number, separator: string): Row {
  const cell = cellPattern(separator);
  const cells: string[] = [];
  for (cell.lastIndex = start; ; cell.lastIndex += separator.length) {
    cells.push(cell.exec(text)![0]);
    if (!text.startsWith(separator, cell.lastIndex)) return { cells, end: cell.lastIndex };
  }
}
