// Java's Date, Calendar and Timestamp, and Mule's DateTime, are all the common temporal values.
import { DataError } from '../../values/data-error.ts';
import { datePattern } from '../../values/patterns/date-pattern.ts';
import {
  datePartOf,
  LocalDate,
  LocalDateTime,
  LocalTime,
  type Moment,
  temporalToText,
  timePartOf,
  ZonedDateTime,
  type ZoneId,
} from '../../values/time.ts';
import { dateTimeAt, findZone, systemZone } from '../../values/zone.ts';

const EPOCH_DAY = LocalDate.of(1970, 1, 1);

/** Those that stand for a `java.util.Date`, which differs only in how it prints and counts its fields. */
const JAVA_DATES = new WeakSet<Moment>();

export function javaDate(epochMillis: number): ZonedDateTime {
  const date = dateTimeAt(epochMillis);
  JAVA_DATES.add(date);
  return date;
}

export function isJavaDate(moment: Moment): boolean {
  return !(moment instanceof ZonedDateTime) || JAVA_DATES.has(moment);
}

export function zoned(moment: Moment, zone: ZoneId = systemZone()): ZonedDateTime {
  if (moment instanceof ZonedDateTime) return moment;
  return ZonedDateTime.of(datePartOf(moment) ?? EPOCH_DAY, timePartOf(moment) ?? LocalTime.MIDNIGHT, zone);
}

export function millisOf(moment: Moment): number {
  return zoned(moment).toInstant().toEpochMilli();
}

export function zoneNamed(id: string): ZoneId {
  const zone = findZone(id);
  if (zone) return zone;
  throw new DataError(`"${id}" is not a time zone`);
}

export function dateText(moment: Moment): string {
  if (moment instanceof LocalDateTime) {
    return temporalToText(moment).replace('T', ' ') + (moment.nano() === 0 ? '.0' : '');
  }
  if (!(moment instanceof ZonedDateTime)) return temporalToText(moment);
  if (JAVA_DATES.has(moment)) {
    return datePattern('EEE MMM dd HH:mm:ss zzz yyyy').format(moment).replace(' Z ', ' UTC ');
  }
  const hasMicros = moment.nano() % 1e6 !== 0;
  return hasMicros ? temporalToText(moment) : datePattern("yyyy-MM-dd'T'HH:mm:ss.SSSXXX").format(moment);
}
