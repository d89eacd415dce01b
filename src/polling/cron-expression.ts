import { DataError } from '../values/data-error.ts';
import { daysInMonth } from '../values/time-parse.ts';

/** Whether a day is chosen. Months count from 1. */
export type DayRule = (year: number, month: number, day: number) => boolean;

/** The values that each field allows, ascending. */
export interface CronExpression {
  readonly seconds: readonly number[];
  readonly minutes: readonly number[];
  readonly hours: readonly number[];
  readonly months: readonly number[];
  readonly years: readonly number[];
  readonly isDay: DayRule;
}

interface Unit {
  readonly label: string;
  readonly first: number;
  readonly last: number;
  readonly names?: readonly string[];
}

const SECOND: Unit = { label: 'second', first: 0, last: 59 };
const MINUTE: Unit = { label: 'minute', first: 0, last: 59 };
const HOUR: Unit = { label: 'hour', first: 0, last: 23 };
const DAY: Unit = { label: 'day of the month', first: 1, last: 31 };
const MONTH: Unit = {
  label: 'month',
  first: 1,
  last: 12,
  names: 'JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC'.split(' '),
};
const WEEKDAY: Unit = {
  label: 'day of the week',
  first: 1,
  last: 7,
  names: 'SUN MON TUE WED THU FRI SAT'.split(' '),
};
const YEAR: Unit = { label: 'year', first: 1970, last: 2199 };

const SUNDAY = 1;
const SATURDAY = 7;
const RANGE = /^(\*|\d+|[A-Z]{3,})?(?:-(\d+|[A-Z]{3,}))?(?:\/(\d+))?$/;

/** Quartz's syntax: `second minute hour day-of-month month day-of-week [year]`. */
export function parseCron(text: string): CronExpression {
  const fields = text.trim().toUpperCase().split(/\s+/);
  try {
    if (fields.length < 6) throw new DataError('it needs six or seven fields, and the first is the second');
    const [seconds, minutes, hours, days, months, weekdays, years = '*'] = fields as SixFields;
    if ((days === '?') === (weekdays === '?')) {
      throw new DataError('exactly one of the day of the month and the day of the week must be "?"');
    }
    return {
      seconds: valuesOf(seconds, SECOND),
      minutes: valuesOf(minutes, MINUTE),
      hours: valuesOf(hours, HOUR),
      months: valuesOf(months, MONTH),
      years: valuesOf(years, YEAR),
      isDay: days === '?' ? weekdayRule(weekdays) : dayOfMonthRule(days),
    };
  } catch (error) {
    if (!(error instanceof DataError)) throw error;
    throw new DataError(`"${text}" is not a Quartz cron expression: ${error.message}`);
  }
}

type SixFields = [string, string, string, string, string, string, ...string[]];

function valuesOf(field: string, unit: Unit): number[] {
  const values = field
    .split(',')
    .filter(Boolean)
    .flatMap((range) => rangeOf(range, unit));
  if (values.length === 0) throw new DataError(`"${field}" is not a valid ${unit.label}`);
  return [...new Set(values)].sort((a, b) => a - b);
}

function rangeOf(range: string, unit: Unit): number[] {
  const match = RANGE.exec(range);
  if (!match) throw new DataError(`"${range}" is not a valid ${unit.label}`);
  const [, from = '*', to, stepText] = match;
  if (from === '*' && to !== undefined) throw new DataError(`the range "${range}" has no start`);
  // Quartz reads no further than a name, or a range of names.
  const step = stepText === undefined || /^[A-Z]/.test(from) ? undefined : Number(stepText);
  if (step !== undefined && step > unit.last) {
    throw new DataError(`the step in "${range}" is above ${unit.last}`);
  }

  // Many apps write "0/1" for every day or month, which Quartz counts from just before the first.
  const countsFromZero = step && /^0+$/.test(from) && to === undefined && unit.first === 1;
  if (countsFromZero) return rangeOf(`${step}/${step}`, unit);
  const start = from === '*' ? unit.first : numberOf(from, unit);
  const impliedEnd = from === '*' || step ? unit.last : start;
  const end = to === undefined ? impliedEnd : numberOf(to, unit);
  if (end < start && unit === YEAR) throw new DataError(`the years in "${range}" run backwards`);

  const size = unit.last - unit.first + 1;
  const values: number[] = [];
  for (let value = start; value <= (end < start ? end + size : end); value += step || 1) {
    values.push(((value - unit.first) % size) + unit.first);
  }
  return values;
}

function numberOf(word: string, { label, first, last, names = [] }: Unit): number {
  const value = /^\d+$/.test(word) ? Number(word) : names.indexOf(word.slice(0, 3)) + 1 || Number.NaN;
  if (value >= first && value <= last) return value;
  throw new DataError(`"${word}" is not a valid ${label} (${first} to ${last})`);
}

function dayOfMonthRule(field: string): DayRule {
  const special = /^(?:L(?:-(\d+))?|(\d+)(?=W))(W)?$/.exec(field);
  if (!special) {
    const days = valuesOf(field, DAY);
    return (_year, _month, day) => days.includes(day);
  }
  const [, offset = '0', fixed, wantsWorkingDay] = special;
  if (Number(offset) > 30) throw new DataError(`"${field}" goes back more than 30 days`);
  const fixedDay = fixed === undefined ? undefined : numberOf(fixed, DAY);
  return (year, month, day) => {
    const last = daysInMonth(year, month);
    const target = fixedDay ?? last - Number(offset);
    if (target < 1 || target > last) return false;
    return day === (wantsWorkingDay ? nearestWorkingDay(year, month, target) : target);
  };
}

/** It stays within the month. */
function nearestWorkingDay(year: number, month: number, day: number): number {
  const weekday = weekdayOf(year, month, day);
  if (weekday === SATURDAY) return day === 1 ? 3 : day - 1;
  if (weekday === SUNDAY) return day === daysInMonth(year, month) ? day - 2 : day + 1;
  return day;
}

function weekdayRule(field: string): DayRule {
  const [, name, nth] = /^(\d|[A-Z]{3})(?:L|#(\d+))$/.exec(field) ?? [];
  const weekdays = field === 'L' ? [SATURDAY] : valuesOf(name ?? field, WEEKDAY);
  const isWeekday: DayRule = (year, month, day) => weekdays.includes(weekdayOf(year, month, day));
  if (name === undefined) return isWeekday;
  if (nth === undefined) {
    return (year, month, day) => day + 7 > daysInMonth(year, month) && isWeekday(year, month, day);
  }
  if (!/^[1-5]$/.test(nth)) throw new DataError(`the number after "#" in "${field}" is not from 1 to 5`);
  return (year, month, day) => Math.ceil(day / 7) === Number(nth) && isWeekday(year, month, day);
}

function weekdayOf(year: number, month: number, day: number): number {
  return new Date(Date.UTC(year, month - 1, day)).getUTCDay() + SUNDAY;
}
