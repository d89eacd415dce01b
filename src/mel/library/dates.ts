import { ChronoUnit } from '@js-joda/core';
import { datePattern } from '../../values/patterns/date-pattern.ts';
import { isMoment, type Moment, ZonedDateTime, type ZoneId } from '../../values/time.ts';
import { checkedTime } from '../../values/time-arithmetic.ts';
import { parseMoment } from '../../values/time-parse.ts';
import type { Data } from '../../values/value.ts';
import { dateTimeAt, findZone, systemZone } from '../../values/zone.ts';
import { integer, mismatch, plain, textArgument } from '../runtime/convert.ts';
import { dateText, isJavaDate, javaDate, millisOf, zoned, zoneNamed } from '../runtime/dates.ts';
import { JavaError, type Method, type Methods, methods } from '../runtime/java-object.ts';
import { Calendar, weekOfMonth, weekOfYear } from './calendar.ts';
import { formatDate, parseDate } from './simple-date-format.ts';

/** Whatever Java would take for a point in time: a date, a calendar or epoch milliseconds. */
export function moment(data: Data): Moment {
  const value = plain(data);
  if (value instanceof Calendar) return value.time;
  if (typeof value === 'number') return checkedTime(() => dateTimeAt(value));
  if (isMoment(value)) return value;
  throw mismatch('a date', value);
}

export function isoMoment(text: string): Moment {
  const parsed = parseMoment(text.trim().replace(' ', 'T'));
  if (parsed) return parsed;
  throw new JavaError('java.lang.IllegalArgumentException', `"${text.slice(0, 80)}" is not an ISO date`);
}

/** The constructors of Mule's `DateTime`. */
export function newDateTime(source?: Data, pattern?: Data): ZonedDateTime {
  if (source === undefined) return dateTimeAt(Date.now());
  if (typeof source !== 'string') {
    const time = zoned(moment(source));
    return dateTimeAt(millisOf(time), time.zone());
  }
  return pattern === undefined
    ? zoned(isoMoment(source))
    : parseDate(source, textArgument(pattern), systemZone());
}

/** The constructors of Joda's `DateTime`, for which null is now. */
export function newJodaTime(source?: Data, zone?: Data): ZonedDateTime {
  if (zone === undefined && typeof source === 'string' && findZone(source)) {
    return dateTimeAt(Date.now(), zoneOf(source));
  }
  const time = newDateTime(source === null || source === undefined ? undefined : plain(source));
  return time.withZoneSameInstant(zone === undefined ? systemZone() : zoneOf(zone));
}

export function zoneOf(data: Data): ZoneId {
  return zoneNamed(textArgument(data));
}

const UNITS = {
  MilliSeconds: ChronoUnit.MILLIS,
  Millis: ChronoUnit.MILLIS,
  Seconds: ChronoUnit.SECONDS,
  Minutes: ChronoUnit.MINUTES,
  Hours: ChronoUnit.HOURS,
  Days: ChronoUnit.DAYS,
  Weeks: ChronoUnit.WEEKS,
  Months: ChronoUnit.MONTHS,
  Years: ChronoUnit.YEARS,
};

/** `plusDays`, `minusDays` and so on. */
function shifts(prefix: string, sign: number): Record<string, Method<Moment>> {
  const shift =
    (unit: ChronoUnit): Method<Moment> =>
    (self, amount) =>
      checkedTime(() => self.plus(sign * integer(amount), unit));
  return Object.fromEntries(Object.entries(UNITS).map(([name, unit]) => [prefix + name, shift(unit)]));
}

const isBefore: Method<Moment> = (self, other) => millisOf(self) < millisOf(moment(other));
const isAfter: Method<Moment> = (self, other) => millisOf(self) > millisOf(moment(other));

export const DATE_METHODS: Methods<Moment> = methods<Moment>({
  getMilliSeconds: (self) => Math.floor(zoned(self).nano() / 1e6),
  getSeconds: (self) => zoned(self).second(),
  getMinutes: (self) => zoned(self).minute(),
  getHours: (self) => zoned(self).hour(),
  getDayOfWeek: (self) => (zoned(self).dayOfWeek().value() % 7) + 1,
  getDay: (self) => zoned(self).dayOfWeek().value() % 7,
  getDayOfMonth: (self) => zoned(self).dayOfMonth(),
  getDate: (self) => zoned(self).dayOfMonth(),
  getDayOfYear: (self) => zoned(self).dayOfYear(),
  getWeekOfMonth: (self) => weekOfMonth(zoned(self)),
  getWeekOfYear: (self) => weekOfYear(zoned(self)),
  getMonth: (self) => zoned(self).monthValue() - (isJavaDate(self) ? 1 : 0),
  getYear: (self) => zoned(self).year() - (isJavaDate(self) ? 1900 : 0),
  getNanos: (self) => zoned(self).nano(),
  getTime: millisOf,
  getTimeInMillis: millisOf,
  toEpochMilli: millisOf,
  getTimeZone: (self) => zoned(self).zone().id(),
  getMillis: millisOf,
  getMonthOfYear: (self) => zoned(self).monthValue(),
  getHourOfDay: (self) => zoned(self).hour(),
  ...shifts('plus', 1),
  ...shifts('minus', -1),
  isEqual: (self, other) => millisOf(self) === millisOf(moment(other)),
  isBeforeNow: (self) => millisOf(self) < Date.now(),
  isAfterNow: (self) => millisOf(self) > Date.now(),
  withZone: (self, zone) => dateTimeAt(millisOf(self), zoneOf(zone)),
  withTimeAtStartOfDay: (self) => zoned(self).truncatedTo(ChronoUnit.DAYS),
  toString: (self: Moment, pattern?: Data) =>
    pattern === undefined ? dateText(self) : formatDate(zoned(self), textArgument(pattern)),
  isBefore,
  before: isBefore,
  isAfter,
  after: isAfter,
  withTimeZone: (self, zone) => ZonedDateTime.of(zoned(self).toLocalDateTime(), zoneOf(zone)),
  changeTimeZone: (self, zone) => dateTimeAt(millisOf(self), zoneOf(zone)),
  format: (self, pattern?) =>
    pattern === undefined ? dateText(newDateTime(self)) : formatDate(zoned(self), textArgument(pattern)),
  toDate: (self) => javaDate(millisOf(self)),
  toCalendar: (self) => new Calendar(zoned(self)),
  toXMLCalendar: (self) => newDateTime(self),
  toGMTString: (self) =>
    datePattern("d MMM yyyy HH:mm:ss 'GMT'").format(dateTimeAt(millisOf(self), zoneNamed('UTC'))),
});
