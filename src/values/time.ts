import {
  Duration,
  Instant,
  LocalDate,
  LocalDateTime,
  LocalTime,
  OffsetTime,
  Period,
  ZonedDateTime,
  ZoneId,
  ZoneOffset,
} from '@js-joda/core';
import { type DwPeriod, isPeriod } from './period.ts';

export {
  Duration,
  Instant,
  LocalDate,
  LocalDateTime,
  LocalTime,
  OffsetTime,
  Period,
  ZonedDateTime,
  ZoneId,
  ZoneOffset,
};

/** The class behind each of DataWeave's temporal types. */
export interface TemporalTypes {
  Date: LocalDate;
  LocalDateTime: LocalDateTime;
  DateTime: ZonedDateTime;
  LocalTime: LocalTime;
  Time: OffsetTime;
  TimeZone: ZoneId;
  Period: DwPeriod;
}

export type TemporalType = keyof TemporalTypes;
export type Temporal = TemporalTypes[TemporalType];

/** A point on the calendar or the clock: neither a zone nor a period. */
export type Moment = LocalDate | LocalDateTime | ZonedDateTime | LocalTime | OffsetTime;

export function temporalTypeOf(value: Temporal): TemporalType;
export function temporalTypeOf(value: unknown): TemporalType | undefined;
export function temporalTypeOf(value: unknown): TemporalType | undefined {
  if (value instanceof ZonedDateTime) return 'DateTime';
  if (value instanceof LocalDateTime) return 'LocalDateTime';
  if (value instanceof LocalDate) return 'Date';
  if (value instanceof LocalTime) return 'LocalTime';
  if (value instanceof OffsetTime) return 'Time';
  if (value instanceof ZoneId) return 'TimeZone';
  return isPeriod(value) ? 'Period' : undefined;
}

export function isTemporal(value: unknown): value is Temporal {
  return typeof value === 'object' && temporalTypeOf(value) !== undefined;
}

export function isMoment(value: unknown): value is Moment {
  const type = temporalTypeOf(value);
  return type !== undefined && type !== 'TimeZone' && type !== 'Period';
}

export function datePartOf(moment: Moment): LocalDate | undefined {
  if (moment instanceof LocalDate) return moment;
  return moment instanceof LocalTime || moment instanceof OffsetTime ? undefined : moment.toLocalDate();
}

export function timePartOf(moment: Moment): LocalTime | undefined {
  if (moment instanceof LocalTime) return moment;
  return moment instanceof LocalDate ? undefined : moment.toLocalTime();
}

export function offsetPartOf(moment: Moment): ZoneOffset | undefined {
  return moment instanceof ZonedDateTime || moment instanceof OffsetTime ? moment.offset() : undefined;
}

const TWO_DIGITS = Array.from({ length: 60 }, (_, n) => `${n}`.padStart(2, '0'));

/**
 * The ISO text that DataWeave writes: seconds always, no trailing zeros in the fraction, and no region name.
 * `toString()` keeps the region, and `parseTemporal` reads either.
 */
export function temporalToText(value: Temporal): string {
  if (value instanceof ZonedDateTime) return dateTimeText(value.toLocalDateTime()) + value.offset().id();
  if (value instanceof LocalDateTime) return dateTimeText(value);
  if (value instanceof LocalDate) return dateText(value);
  if (value instanceof LocalTime) return timeText(value);
  if (value instanceof OffsetTime) return timeText(value.toLocalTime()) + value.offset().id();
  return value.toString();
}

function dateTimeText(value: LocalDateTime): string {
  return `${dateText(value.toLocalDate())}T${timeText(value.toLocalTime())}`;
}

function dateText(date: LocalDate): string {
  const year = date.year();
  if (year < 1000 || year > 9999) return date.toString();
  return `${year}-${TWO_DIGITS[date.monthValue()]}-${TWO_DIGITS[date.dayOfMonth()]}`;
}

function timeText(time: LocalTime): string {
  const text = `${TWO_DIGITS[time.hour()]}:${TWO_DIGITS[time.minute()]}:${TWO_DIGITS[time.second()]}`;
  let fraction = time.nano();
  if (fraction === 0) return text;
  let width = 9;
  for (; fraction % 10 === 0; width--) fraction /= 10;
  return `${text}.${`${fraction}`.padStart(width, '0')}`;
}
