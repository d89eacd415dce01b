import { LocalDate, type LocalTime, type ZoneId, type ZoneOffset } from '../time.ts';
import type { WeekRule } from './locale.ts';

/** What a value has, or what a text has yielded. */
export interface MomentParts {
  readonly date: LocalDate | undefined;
  readonly time: LocalTime | undefined;
  readonly offset: ZoneOffset | undefined;
  readonly zone: ZoneId | undefined;
}

/** A number that a pattern letter stands for. `read` gives `undefined` if the value lacks that part. */
export interface Field {
  readonly name: string;
  readonly min: number;
  readonly max: number;
  read(parts: MomentParts, week: WeekRule): number | undefined;
}

function dateField(
  name: string,
  min: number,
  max: number,
  read: (date: LocalDate, week: WeekRule) => number,
): Field {
  return { name, min, max, read: ({ date }, week) => date && read(date, week) };
}

function timeField(name: string, min: number, max: number, read: (time: LocalTime) => number): Field {
  return { name, min, max, read: ({ time }) => time && read(time) };
}

const MAX_YEAR = 999_999;

export const FIELDS = {
  era: dateField('era', 0, 1, (date) => (date.year() > 0 ? 1 : 0)),
  year: dateField('year', -MAX_YEAR, MAX_YEAR, (date) => date.year()),
  yearOfEra: dateField('year', 1, MAX_YEAR, (date) => (date.year() > 0 ? date.year() : 1 - date.year())),
  weekYear: dateField('week-based year', 1 - MAX_YEAR, MAX_YEAR - 1, weekYearOf),
  quarter: dateField('quarter', 1, 4, (date) => Math.ceil(date.monthValue() / 3)),
  month: dateField('month', 1, 12, (date) => date.monthValue()),
  week: dateField('week', 1, 53, (date, week) =>
    weekSince(LocalDate.of(weekYearOf(date, week), 1, 1), date, week),
  ),
  weekOfMonth: dateField('week of the month', 0, 6, (date, week) =>
    weekSince(date.withDayOfMonth(1), date, week),
  ),
  /** As Java counted it up to version 17: in weeks that start on the first of the month. */
  weekdayInMonth: dateField('weekday in the month', 1, 7, (date) => ((date.dayOfMonth() - 1) % 7) + 1),
  dayOfYear: dateField('day of the year', 1, 366, (date) => date.dayOfYear()),
  day: dateField('day', 1, 31, (date) => date.dayOfMonth()),
  weekday: dateField('day of the week', 1, 7, (date) => date.dayOfWeek().value()),
  localWeekday: dateField('day of the week', 1, 7, (date, week) => daysIntoWeek(date, week) + 1),
  julianDay: dateField('Julian day', -3e8, 3e8, (date) => date.toEpochDay() + 40_587),
  halfDay: timeField('AM or PM', 0, 1, (time) => (time.hour() < 12 ? 0 : 1)),
  hour: timeField('hour', 0, 24, (time) => time.hour()),
  hourFrom1: timeField('hour', 0, 24, (time) => time.hour() || 24),
  halfDayHour: timeField('hour', 0, 11, (time) => time.hour() % 12),
  halfDayHourFrom1: timeField('hour', 0, 12, (time) => time.hour() % 12 || 12),
  minute: timeField('minute', 0, 59, (time) => time.minute()),
  second: timeField('second', 0, 59, (time) => time.second()),
  nano: timeField('fraction of a second', 0, 999_999_999, (time) => time.nano()),
  milliOfDay: timeField('millisecond of the day', 0, 86_399_999, (time) =>
    Math.floor(time.toNanoOfDay() / 1e6),
  ),
  nanoOfDay: timeField('nanosecond of the day', 0, 86_400e9 - 1, (time) => time.toNanoOfDay()),
} satisfies Record<string, Field>;

function daysIntoWeek(date: LocalDate, week: WeekRule): number {
  return (date.dayOfWeek().value() - week.firstDay + 7) % 7;
}

/** The epoch day on which week 1 of the year or month that begins on `first` starts. */
export function startOfWeekOne(first: LocalDate, week: WeekRule): number {
  const daysBefore = daysIntoWeek(first, week);
  return first.toEpochDay() - daysBefore + (7 - daysBefore >= week.minimalDays ? 0 : 7);
}

function weekSince(first: LocalDate, date: LocalDate, week: WeekRule): number {
  return Math.floor((date.toEpochDay() - startOfWeekOne(first, week)) / 7) + 1;
}

function weekYearOf(date: LocalDate, week: WeekRule): number {
  const year = date.year();
  if (weekSince(LocalDate.of(year + 1, 1, 1), date, week) >= 1) return year + 1;
  return weekSince(LocalDate.of(year, 1, 1), date, week) >= 1 ? year : year - 1;
}
