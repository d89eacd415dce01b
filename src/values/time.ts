import {
  Duration,
  LocalDate,
  LocalDateTime,
  LocalTime,
  OffsetTime,
  Period,
  ZonedDateTime,
  ZoneId,
} from '@js-joda/core';

export { Duration, LocalDate, LocalDateTime, LocalTime, OffsetTime, Period, ZonedDateTime, ZoneId };

/** DataWeave's Date, LocalDateTime, DateTime, LocalTime, Time, TimeZone and Period (the last two here). */
export type Temporal =
  LocalDate | LocalDateTime | ZonedDateTime | LocalTime | OffsetTime | ZoneId | Period | Duration;

const CLASSES = [LocalDate, LocalDateTime, ZonedDateTime, LocalTime, OffsetTime, ZoneId, Period, Duration];

export function isTemporal(value: unknown): value is Temporal {
  return CLASSES.some((type) => value instanceof type);
}

/** The ISO text that DataWeave writes. */
export function temporalToText(value: Temporal): string {
  return value.toString();
}
