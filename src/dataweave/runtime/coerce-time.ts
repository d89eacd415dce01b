// Coercions among dates, times and periods, and between them and numbers.
import { multiply } from '../../values/arithmetic.ts';
import { DataError } from '../../values/data-error.ts';
import { type DwNumber, fromBigInt } from '../../values/decimal.ts';
import { datePattern, type MomentType } from '../../values/patterns/date-pattern.ts';
import { RESOLVER_MODES } from '../../values/patterns/date-resolve.ts';
import { calendarPartOf, clockPartOf, type DwPeriod } from '../../values/period.ts';
import { toBigInt } from '../../values/rounding.ts';
import {
  Duration,
  datePartOf,
  Instant,
  LocalDate,
  LocalDateTime,
  LocalTime,
  type Moment,
  OffsetTime,
  offsetPartOf,
  timePartOf,
  ZonedDateTime,
  ZoneOffset,
} from '../../values/time.ts';
import { checkedTime, epochSecondsOf } from '../../values/time-arithmetic.ts';
import { parseMoment } from '../../values/time-parse.ts';
import { choice, property, type Schema } from './coerce-schema.ts';

export const NANOS_IN = {
  nanos: 1,
  milliseconds: 1e6,
  seconds: 1e9,
  minutes: 60e9,
  hours: 3_600e9,
  days: 86_400e9,
} as const;

const EPOCH_UNITS = ['seconds', 'milliseconds'] as const;
const PERIOD_UNITS = [...(Object.keys(NANOS_IN) as (keyof typeof NANOS_IN)[]), 'months', 'years'] as const;
const SECOND = 1_000_000_000n;

/** Keeps the parts that the target has. A missing offset is UTC, and a date starts at midnight. */
export function momentAs(moment: Moment, target: MomentType): Moment | undefined {
  if (target === 'Date') return datePartOf(moment);
  const time = timePartOf(moment);
  if (target === 'LocalTime') return time;
  if (target === 'Time') return time && OffsetTime.of(time, offsetPartOf(moment) ?? ZoneOffset.UTC);
  if (target === 'DateTime' && moment instanceof ZonedDateTime) return moment;
  const date = datePartOf(moment);
  const local = date && LocalDateTime.of(date, time ?? LocalTime.MIDNIGHT);
  return target === 'LocalDateTime' ? local : local?.atZone(ZoneOffset.UTC);
}

export function textToMoment(text: string, target: MomentType, schema: Schema): Moment | undefined {
  const format = property(schema, 'format');
  if (format === undefined) {
    const moment = parseMoment(text);
    // Scripts tell a date from a date-time by whether this fails.
    if (moment instanceof LocalDate && target !== 'Date') return undefined;
    return moment && momentAs(moment, target);
  }
  const mode = choice(schema, 'mode', RESOLVER_MODES);
  return datePattern(format, property(schema, 'locale')).parse(text, target, true, mode);
}

export function durationOfNanos(nanos: DwNumber): Duration {
  const whole = toBigInt(nanos);
  return checkedTime(() => Duration.ofSeconds(Number(whole / SECOND), Number(whole % SECOND)));
}

export function numberToDateTime(number: DwNumber, schema: Schema): ZonedDateTime {
  const unit = choice(schema, 'unit', EPOCH_UNITS) ?? 'seconds';
  const since = durationOfNanos(multiply(number, NANOS_IN[unit]));
  return checkedTime(() =>
    ZonedDateTime.ofInstant(Instant.ofEpochSecond(since.seconds(), since.nano()), ZoneOffset.UTC),
  );
}

export function dateTimeToNumber(dateTime: ZonedDateTime, schema: Schema): number {
  const seconds = epochSecondsOf(dateTime);
  const inMillis = choice(schema, 'unit', EPOCH_UNITS) === 'milliseconds';
  return inMillis ? seconds * 1000 + Math.floor(dateTime.nano() / 1e6) : seconds;
}

/** Whole units. With none named, a period of years and months counts months, and any other counts seconds. */
export function periodToNumber(period: DwPeriod, schema: Schema): DwNumber {
  const calendar = calendarPartOf(period);
  const months = calendar.toTotalMonths();
  const unit = choice(schema, 'unit', PERIOD_UNITS) ?? (months === 0 ? 'seconds' : 'months');
  if (unit === 'months' || unit === 'years') return Math.trunc(months / (unit === 'years' ? 12 : 1)) + 0;
  if (months !== 0) throw new DataError(`months and years have no fixed number of ${unit}`);
  const clock = clockPartOf(period).plusDays(calendar.days());
  return fromBigInt((BigInt(clock.seconds()) * SECOND + BigInt(clock.nano())) / BigInt(NANOS_IN[unit]));
}
