import { ChronoField, ChronoUnit } from '@js-joda/core';
import { DataError } from '../../values/data-error.ts';
import { datePattern } from '../../values/patterns/date-pattern.ts';
import type { ZonedDateTime } from '../../values/time.ts';
import { checkedTime } from '../../values/time-arithmetic.ts';
import type { Data } from '../../values/value.ts';
import { dateTimeAt } from '../../values/zone.ts';
import { integer, plain, text, textArgument } from '../runtime/convert.ts';
import { dateText, javaDate, millisOf, zoneNamed } from '../runtime/dates.ts';
import { JavaObject, type Methods, methods } from '../runtime/java-object.ts';
import { moment } from './dates.ts';

export const weekOfYear = (time: ZonedDateTime): number => Number(datePattern('w').format(time));
export const weekOfMonth = (time: ZonedDateTime): number => Number(datePattern('W').format(time));

interface CalendarField {
  readonly id: number;
  readonly unit: ChronoUnit;
  read(time: ZonedDateTime): number;
}

const field = (id: number, unit: ChronoUnit, read: CalendarField['read']): CalendarField => ({
  id,
  unit,
  read,
});
const dayOfMonth = field(5, ChronoUnit.DAYS, (time) => time.dayOfMonth());

const FIELDS: Record<string, CalendarField> = {
  YEAR: field(1, ChronoUnit.YEARS, (time) => time.year()),
  MONTH: field(2, ChronoUnit.MONTHS, (time) => time.monthValue() - 1),
  WEEK_OF_YEAR: field(3, ChronoUnit.WEEKS, weekOfYear),
  WEEK_OF_MONTH: field(4, ChronoUnit.WEEKS, weekOfMonth),
  DATE: dayOfMonth,
  DAY_OF_MONTH: dayOfMonth,
  DAY_OF_YEAR: field(6, ChronoUnit.DAYS, (time) => time.dayOfYear()),
  DAY_OF_WEEK: field(7, ChronoUnit.DAYS, (time) => (time.dayOfWeek().value() % 7) + 1),
  AM_PM: field(9, ChronoUnit.HALF_DAYS, (time) => Math.floor(time.hour() / 12)),
  HOUR: field(10, ChronoUnit.HOURS, (time) => time.hour() % 12),
  HOUR_OF_DAY: field(11, ChronoUnit.HOURS, (time) => time.hour()),
  MINUTE: field(12, ChronoUnit.MINUTES, (time) => time.minute()),
  SECOND: field(13, ChronoUnit.SECONDS, (time) => time.second()),
  MILLISECOND: field(14, ChronoUnit.MILLIS, (time) => time.get(ChronoField.MILLI_OF_SECOND)),
};

function numbered(names: string, first: number): [string, number][] {
  return names.split(' ').map((name, index) => [name, first + index]);
}

export const CALENDAR_CONSTANTS: Record<string, number> = Object.fromEntries([
  ...Object.entries(FIELDS).map(([name, { id }]) => [name, id]),
  ...numbered('SUNDAY MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY', 1),
  ...numbered('JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER', 0),
  ...numbered('AM PM', 0),
]);

function fieldOf(data: Data): CalendarField {
  const found = Object.values(FIELDS).find(({ id }) => id === plain(data));
  if (found) return found;
  throw new DataError(`${text(data)} is not a field of a Calendar`);
}

export class Calendar extends JavaObject {
  readonly typeName = 'java.util.GregorianCalendar';
  time: ZonedDateTime;

  constructor(time: ZonedDateTime) {
    super();
    this.time = time;
  }

  get methods(): Methods<Calendar> {
    return CALENDAR_METHODS;
  }

  moveTo(time: () => ZonedDateTime): null {
    this.time = checkedTime(time);
    return null;
  }

  /** A value past the field's range carries into the next field. */
  set({ unit, read }: CalendarField, value: number): null {
    return this.moveTo(() => this.time.plus(value - read(this.time), unit));
  }

  /** The year, month, day, hour, minute and second, or the first few of them. */
  setAll(values: readonly (Data | undefined)[]): null {
    const { YEAR, MONTH, HOUR_OF_DAY, MINUTE, SECOND } = FIELDS;
    for (const [index, part] of [YEAR, MONTH, dayOfMonth, HOUR_OF_DAY, MINUTE, SECOND].entries()) {
      if (values[index] !== undefined) this.set(part!, integer(values[index]));
    }
    return null;
  }

  toString(): string {
    return dateText(this.time);
  }
}

const setTime = (self: Calendar, time: Data): null =>
  self.moveTo(() => dateTimeAt(millisOf(moment(time)), self.time.zone()));

export const CALENDAR_METHODS: Methods<Calendar> = methods<Calendar>({
  get: (self, which) => fieldOf(which).read(self.time),
  add: (self, which, amount) => self.moveTo(() => self.time.plus(integer(amount), fieldOf(which).unit)),
  set: (self, first, second, day?, hour?, minute?, seconds?) =>
    day === undefined
      ? self.set(fieldOf(first), integer(second))
      : self.setAll([first, second, day, hour, minute, seconds]),
  getTime: (self) => javaDate(millisOf(self.time)),
  getTimeInMillis: (self) => millisOf(self.time),
  setTime,
  setTimeInMillis: setTime,
  getTimeZone: (self) => self.time.zone().id(),
  setTimeZone: (self, zone) =>
    self.moveTo(() => self.time.withZoneSameInstant(zoneNamed(textArgument(zone)))),
  before: (self, other) => millisOf(self.time) < millisOf(moment(other)),
  after: (self, other) => millisOf(self.time) > millisOf(moment(other)),
  clone: (self) => new Calendar(self.time),
});
