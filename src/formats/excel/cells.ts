/** How a workbook spells places, text and times. */
import { DataError } from '../../values/data-error.ts';
import { LocalDate, LocalDateTime, LocalTime } from '../../values/time.ts';
import type { Options } from '../options.ts';
import { unicodeEscape } from '../scalar-text.ts';

export const MAX_ROWS: number = 1 << 20;
export const MAX_COLUMNS: number = 1 << 14;

const NEEDS_CODE = /_(?=x[\da-fA-F]{4})|[^\t\n -\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;
const DAY_MILLIS = 86_400_000;

/** Day 0 of each of Excel's calendars, in days since 1970. The first is right from March 1900. */
const EPOCH_1900 = -25_569;
const EPOCH_1904 = -24_107;
const FIRST_TRUE_SERIAL = 61;
const LAST_SERIAL = 2_958_465;

/** Both count from 0. */
export interface Place {
  readonly row: number;
  readonly column: number;
}

/** 0 for `A` or `A7`. */
export function columnIndex(reference: string): number {
  let column = 0;
  for (let index = 0; reference.charCodeAt(index) > 64; index++)
    column = column * 26 + (reference.charCodeAt(index) & 31);
  return column - 1;
}

export function columnName(index: number): string {
  return (index < 26 ? '' : columnName(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26));
}

export function tableOffset(options: Options): Place | undefined {
  const text = options.text('tableOffset');
  if (text === undefined) return undefined;
  const row = /^[a-z]{1,3}([1-9]\d*)$/i.exec(text)?.[1];
  if (row === undefined)
    throw new DataError(`The option tableOffset must be a cell such as B3, not "${text}"`);
  return { row: Number(row) - 1, column: columnIndex(text) };
}

/** `_x000D_` stands for a character that XML cannot hold. */
export function decodeCellText(text: string): string {
  return text.replace(/_x([\da-fA-F]{4})_/g, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));
}

export function encodeCellText(text: string): string {
  return text.replace(NEEDS_CODE, (character) => `_x${unicodeEscape(character).slice(2).toUpperCase()}_`);
}

export type TimeKind = 'date' | 'time' | 'dateTime';

/** `undefined` for a number that is no date. */
export function timeOfSerial(
  serial: number,
  kind: TimeKind,
  is1904: boolean,
): LocalDate | LocalDateTime | LocalTime | undefined {
  if (!(serial >= 0 && serial < LAST_SERIAL + 1)) return undefined;
  const millis = Math.round(serial * DAY_MILLIS);
  const day = Math.floor(millis / DAY_MILLIS);
  const time = LocalTime.ofNanoOfDay((millis % DAY_MILLIS) * 1e6);
  if (kind === 'time' && day === 0) return time;
  // Excel counts a 29 February 1900, so the days before it are one later than the count says.
  const epoch1900 = day < FIRST_TRUE_SERIAL ? EPOCH_1900 + 1 : EPOCH_1900;
  const date = LocalDate.ofEpochDay(day + (is1904 ? EPOCH_1904 : epoch1900));
  return kind === 'date' && millis % DAY_MILLIS === 0 ? date : LocalDateTime.of(date, time);
}

/** `undefined` for a time that a cell cannot hold exactly. */
export function serialOf(
  date: LocalDate | undefined,
  time: LocalTime = LocalTime.MIDNIGHT,
): number | undefined {
  const day = date ? date.toEpochDay() - EPOCH_1900 : 0;
  if ((date && (day < FIRST_TRUE_SERIAL || day > LAST_SERIAL)) || time.nano() % 1e6 !== 0) return undefined;
  return day + time.toNanoOfDay() / 1e6 / DAY_MILLIS;
}
