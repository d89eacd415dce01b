import { type DwPeriod, negatePeriod, periodOf } from './period.ts';
import {
  Duration,
  LocalDate,
  LocalDateTime,
  LocalTime,
  type Moment,
  OffsetTime,
  Period,
  type Temporal,
  ZonedDateTime,
  ZoneOffset,
} from './time.ts';
import { findZone } from './zone.ts';

const DATE = String.raw`(\d{4}|[+-]\d{4,6})-(\d\d)-(\d\d)`;
const TIME = String.raw`(\d\d):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?`;
const OFFSET = String.raw`(Z|[+-]\d\d(?::?\d\d(?::\d\d)?)?)`;
const DATE_TIME_TEXT = new RegExp(`^${DATE}(?:[T ]${TIME})?(?:${OFFSET}(?:\\[([^\\]]+)\\])?)?$`);
const TIME_TEXT = new RegExp(`^${TIME}${OFFSET}?$`);

const ORDINAL_OR_WEEK_DATE = /^(\d{4})-(?:(\d{3})|W(\d\d)-([1-7]))(?!\d)/;

const AMOUNT = String.raw`([+-]?\d{1,15})`;
const PERIOD_TEXT = new RegExp(
  `^([+-])?P(?=.)(?:${AMOUNT}Y)?(?:${AMOUNT}M)?(?:${AMOUNT}W)?(?:${AMOUNT}D)?` +
    `(T(?=.)(?:${AMOUNT}H)?(?:${AMOUNT}M)?(?:${AMOUNT}(?:[.,](\\d{0,9}))?S)?)?$`,
  'i',
);

/** Whichever temporal value the ISO text spells, as in a `|literal|`, or `undefined`. */
export function parseTemporal(text: string): Temporal | undefined {
  return parseMoment(text) ?? parsePeriod(text) ?? findZone(text);
}

/** A date, a time or both, with or without an offset. A space may stand for the `T`, as databases write it. */
export function parseMoment(text: string): Moment | undefined {
  const dated = DATE_TIME_TEXT.exec(text);
  if (dated) return datedMoment(dated);
  const counted = ORDINAL_OR_WEEK_DATE.exec(text);
  if (counted) {
    const date = countedDate(counted);
    return date && parseMoment(date.toString() + text.slice(counted[0].length));
  }
  const timed = TIME_TEXT.exec(text);
  const time = timed && timeAt(timed, 1);
  if (!time) return undefined;
  if (timed[5] === undefined) return time;
  const offset = findZone(timed[5]);
  return offset instanceof ZoneOffset ? OffsetTime.of(time, offset) : undefined;
}

/** `2005-045` or `2005-W01-1`. A week belongs to the year of its Thursday, so 4 January is in the first. */
function countedDate([, yearText, dayOfYear, week, weekday]: RegExpExecArray): LocalDate | undefined {
  const year = Number(yearText);
  if (dayOfYear !== undefined) {
    const date = LocalDate.of(year, 1, 1).plusDays(Number(dayOfYear) - 1);
    return date.year() === year ? date : undefined;
  }
  const fourth = LocalDate.of(year, 1, 4);
  const thursday = fourth.plusDays(4 - fourth.dayOfWeek().value()).plusWeeks(Number(week) - 1);
  return thursday.year() === year ? thursday.plusDays(Number(weekday) - 4) : undefined;
}

function datedMoment(match: RegExpExecArray): Moment | undefined {
  const date = validDate(Number(match[1]), Number(match[2]), Number(match[3]));
  if (date === undefined || match[4] === undefined) return date;
  const time = timeAt(match, 4);
  if (time === undefined) return undefined;
  const local = LocalDateTime.of(date, time);
  if (match[8] === undefined) return local;
  const offset = findZone(match[8]);
  const zone = match[9] === undefined ? offset : findZone(match[9]);
  if (!(offset instanceof ZoneOffset) || zone === undefined) return undefined;
  return zone === offset ? ZonedDateTime.of(local, offset) : ZonedDateTime.ofInstant(local, offset, zone);
}

export function daysInMonth(year: number, month: number): number {
  if (month !== 2) return month === 4 || month === 6 || month === 9 || month === 11 ? 30 : 31;
  return year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0) ? 29 : 28;
}

function validDate(year: number, month: number, day: number): LocalDate | undefined {
  const isValid = month >= 1 && month <= 12 && day >= 1 && day <= daysInMonth(year, month);
  return isValid ? LocalDate.of(year, month, day) : undefined;
}

function timeAt(match: RegExpExecArray, group: number): LocalTime | undefined {
  const hour = Number(match[group]);
  const minute = Number(match[group + 1]);
  const second = Number(match[group + 2] ?? 0);
  if (hour > 23 || minute > 59 || second > 59) return undefined;
  return LocalTime.of(hour, minute, second, nanosOf(match[group + 3]));
}

function nanosOf(fraction: string | undefined): number {
  return fraction ? Number(fraction) * 10 ** (9 - fraction.length) : 0;
}

export function parsePeriod(text: string): DwPeriod | undefined {
  const match = PERIOD_TEXT.exec(text);
  if (!match) return undefined;
  const amount = (group: number): number => Number(match[group] ?? 0) + 0;
  const seconds = amount(7) * 3600 + amount(8) * 60 + amount(9);
  if (!Number.isSafeInteger(seconds + amount(5) * 86_400)) return undefined;
  const nanos = match[9]?.startsWith('-') ? 0 - nanosOf(match[10]) : nanosOf(match[10]);
  const calendar = Period.of(amount(2), amount(3), amount(4) * 7 + amount(5));
  const period = match[6] === undefined ? calendar : periodOf(calendar, Duration.ofSeconds(seconds, nanos));
  return match[1] === '-' ? negatePeriod(period) : period;
}
