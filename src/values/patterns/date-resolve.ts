// Turns the fields read from a text into a date and a time, as Java's resolvers do.
import { DataError } from '../data-error.ts';
import { LocalDate, LocalTime } from '../time.ts';
import { daysInMonth } from '../time-parse.ts';
import type { Reading } from './date-elements.ts';
import { FIELDS, type Field, type MomentParts, startOfWeekOne } from './date-fields.ts';
import type { WeekRule } from './locale.ts';

type Fields = ReadonlyMap<Field, number>;

/** For 31 February, `STRICT` fails, `SMART` gives the month's last day and `LENIENT` runs on into March. */
export const RESOLVER_MODES = ['STRICT', 'SMART', 'LENIENT'] as const;
export type ResolverMode = (typeof RESOLVER_MODES)[number];

/** These may rightly differ from the result: 30 February is read as the 28th, and 24:00 as the next day. */
const LENIENT_FIELDS = new Set([FIELDS.day, FIELDS.hour, FIELDS.hourFrom1, FIELDS.halfDayHourFrom1]);

export function resolveParts(reading: Reading, week: WeekRule, mode: ResolverMode): MomentParts {
  if (mode === 'LENIENT') return resolveLeniently(reading, week);
  const { fields, offset, zone } = reading;
  for (const [field, value] of fields) {
    if (value < field.min || value > field.max) throw new DataError(`${value} is not a valid ${field.name}`);
  }
  const parts = { date: resolveDate(fields, week), time: resolveTime(fields), offset, zone };
  for (const [field, value] of fields) {
    const mayDiffer = mode === 'SMART' && LENIENT_FIELDS.has(field);
    if (mayDiffer || (field.read(parts, week) ?? value) === value) continue;
    throw new DataError(`its ${field.name} does not agree with the rest`);
  }
  if (fields.get(FIELDS.hour) !== 24) return parts;
  if (parts.time?.toNanoOfDay() !== 0) throw new DataError('24 is not a valid hour');
  return { ...parts, date: parts.date?.plusDays(1) };
}

/** Starts these fields from their least values, then adds what each has beyond that. */
function resolveLeniently(reading: Reading, week: WeekRule): MomentParts {
  const fields = new Map(reading.fields);
  const takeExcess = (field: Field): number => {
    const value = fields.get(field);
    if (value === undefined) return 0;
    fields.set(field, field.min);
    return value - field.min;
  };
  const months = takeExcess(FIELDS.month);
  const days = takeExcess(FIELDS.day);
  const seconds = takeExcess(FIELDS.hour) * 3600 + takeExcess(FIELDS.minute) * 60 + takeExcess(FIELDS.second);
  fields.delete(FIELDS.weekday);
  const parts = resolveParts({ ...reading, fields }, week, 'SMART');
  const date = parts.date?.plusMonths(months).plusDays(days + Math.floor(seconds / 86_400));
  return { ...parts, date, time: parts.time?.plusSeconds(seconds) };
}

function resolveDate(fields: Fields, week: WeekRule): LocalDate | undefined {
  const yearOfEra = fields.get(FIELDS.yearOfEra);
  const year =
    fields.get(FIELDS.year) ?? (yearOfEra && fields.get(FIELDS.era) === 0 ? 1 - yearOfEra : yearOfEra);
  const month = fields.get(FIELDS.month);
  const day = fields.get(FIELDS.day);
  if (year !== undefined && month && day)
    return LocalDate.of(year, month, Math.min(day, daysInMonth(year, month)));

  const dayOfYear = fields.get(FIELDS.dayOfYear);
  if (year !== undefined && dayOfYear) return LocalDate.of(year, 1, 1).plusDays(dayOfYear - 1);

  const julianDay = fields.get(FIELDS.julianDay);
  if (julianDay !== undefined) return LocalDate.of(1858, 11, 17).plusDays(julianDay);

  const weekYear = fields.get(FIELDS.weekYear);
  const weekNumber = fields.get(FIELDS.week);
  const weekday = fields.get(FIELDS.weekday);
  const dayInWeek = weekday ? ((weekday - week.firstDay + 7) % 7) + 1 : fields.get(FIELDS.localWeekday);
  if (weekYear === undefined || !weekNumber || !dayInWeek) return undefined;
  const start = startOfWeekOne(LocalDate.of(weekYear, 1, 1), week);
  return LocalDate.ofEpochDay(start + (weekNumber - 1) * 7 + dayInWeek - 1);
}

function resolveTime(fields: Fields): LocalTime | undefined {
  const hour = resolveHour(fields);
  const nano = fields.get(FIELDS.nano) ?? 0;
  if (hour !== undefined) {
    return LocalTime.of(hour % 24, fields.get(FIELDS.minute) ?? 0, fields.get(FIELDS.second) ?? 0, nano);
  }
  const milliOfDay = fields.get(FIELDS.milliOfDay);
  const nanoOfDay = milliOfDay === undefined ? fields.get(FIELDS.nanoOfDay) : milliOfDay * 1e6;
  return nanoOfDay === undefined ? undefined : LocalTime.ofNanoOfDay(nanoOfDay);
}

function resolveHour(fields: Fields): number | undefined {
  const hour = fields.get(FIELDS.hour) ?? fields.get(FIELDS.hourFrom1);
  if (hour !== undefined) return hour;
  const inHalfDay = fields.get(FIELDS.halfDayHourFrom1) ?? fields.get(FIELDS.halfDayHour);
  const halfDay = fields.get(FIELDS.halfDay);
  return inHalfDay === undefined || halfDay === undefined ? undefined : (inHalfDay % 12) + halfDay * 12;
}
