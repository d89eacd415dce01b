import { DataError } from '../../values/data-error.ts';
import type { Input } from '../io/input.ts';
import { Window } from '../io/window.ts';
import type { Options } from '../options.ts';
import { findHeaderBelowTitle, TITLE_ROWS } from '../title.ts';
import { type Dialect, dialectOf } from './dialect.ts';
import { isBlank, RowScanner } from './rows.ts';

/** How a file is to be read, from its options and its first lines. */
export interface Layout {
  readonly dialect: Dialect;
  readonly names: readonly string[];
  /** How many fields the header has, counting those with no name at its end. */
  readonly width: number;
  readonly bodyOffset: number;
}

const GUESSED_SEPARATORS = [';', '\t'];

/** Excel's way of naming the separator in a file's first line. */
const SEPARATOR_LINE = /^"?sep=([^\r\n"])"?[\r\n]/;

export function layoutOf(input: Input, options: Options, defaultSeparator?: string): Layout {
  const hinted = SEPARATOR_LINE.exec(input.bytes.bytes(input.start, input.start + 12).toString())?.[1];
  const declared = dialectOf(options, hinted ?? defaultSeparator);
  const firstLine = hinted === undefined ? 1 : 2;
  const bodyLine = offsetOfLine(input, Math.max(options.count('bodyStartLineNumber', 0), firstLine));
  if (!options.flag('header', true)) return { dialect: declared, names: [], width: 0, bodyOffset: bodyLine };

  const headerLine = options.count('headerLineNumber', 0);
  const start = offsetOfLine(input, Math.max(headerLine, firstLine));
  const mayGuess = (options.text('separator') ?? hinted ?? defaultSeparator) === undefined;
  const guesses = mayGuess ? GUESSED_SEPARATORS.map((separator) => ({ ...declared, separator })) : [];
  const dialect = mayGuess ? guessDialect(input, start, declared, guesses) : declared;
  const scanner = new RowScanner(input, start, dialect);
  let header = scanner.next();
  while (header && scanner.wasBlank) header = scanner.next();
  const names = header?.slice(0, header.findLastIndex((name) => !isBlank(name)) + 1) ?? [];
  if (headerLine === 0 && bodyLine <= scanner.place) {
    for (const candidate of names.length === 1 ? [dialect, ...guesses] : [dialect])
      refuseTitle(input, start, candidate);
  }
  return { dialect, names, width: header?.length ?? 0, bodyOffset: Math.max(scanner.place, bodyLine) };
}

/** A header with no comma outside its quotes is split by whichever other separator it has most of. */
function guessDialect(input: Input, start: number, declared: Dialect, guesses: readonly Dialect[]): Dialect {
  const line = /^.*[^\s,;].*$/m.exec(input.bytes.bytes(start, start + (1 << 14)).toString())?.[0] ?? '';
  const pieces = declared.quote === '' ? [line] : line.split(declared.quote);
  const unquoted = pieces.filter((_, index) => index % 2 === 0).join('');
  if (unquoted.includes(declared.separator)) return declared;
  const fieldCount = ({ separator }: Dialect): number => unquoted.split(separator).length;
  return guesses.reduce((best, guess) => (fieldCount(guess) > fieldCount(best) ? guess : best), declared);
}

function refuseTitle(input: Input, start: number, dialect: Dialect): void {
  const scanner = new RowScanner(input, start, dialect);
  const rows: string[][] = [];
  const places: number[] = [];
  try {
    while (rows.length < TITLE_ROWS) {
      const place = scanner.place;
      const row = scanner.next();
      if (row === undefined) break;
      if (!scanner.wasBlank) places[rows.push(row) - 1] = place;
    }
  } catch (error) {
    // A faulty row is reported when it is read, by the dialect that is really in use.
    if (!(error instanceof DataError)) throw error;
  }
  const header = findHeaderBelowTitle(rows);
  if (header === undefined) return;
  const { line } = input.placeOf(places[header]!);
  throw input.error(
    `this looks like a title, with the header on line ${line}. Set the reader option headerLineNumber=${line}` +
      ', or headerLineNumber=1 if this is the header',
    input.placeOf(places[0]!).line,
  );
}

/** Lines are numbered from 1. */
function offsetOfLine(input: Input, line: number): number {
  if (line <= 1) return input.start;
  const window = new Window(input, input.start);
  let current = 1;
  for (; ; window.moveTo(window.offset + window.end - 1)) {
    const { bytes, end, isLast } = window;
    for (let index = 0; index < (isLast ? end : end - 1); index++) {
      const endsLine = bytes[index] === 10 || (bytes[index] === 13 && bytes[index + 1] !== 10);
      if (endsLine && ++current === line) return window.offset + index + 1;
    }
    if (isLast) return input.bytes.length;
  }
}
