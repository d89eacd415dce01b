import { DataError } from './data-error.ts';
import { MixedPeriod } from './period.ts';
import {
  Duration,
  LocalDate,
  LocalDateTime,
  LocalTime,
  OffsetTime,
  Period,
  type Temporal,
  ZonedDateTime,
  type ZoneId,
  ZoneOffset,
} from './time.ts';
import { findZone } from './zone.ts';

/** These numbers are stored, so they never change. */
const Kind = {
  date: 0,
  localTime: 1,
  localDateTime: 2,
  dateTime: 3,
  time: 4,
  zone: 5,
  period: 6,
  duration: 7,
  mixedPeriod: 8,
};

type Fields = (number | string)[];

/** The codec's form of a time: its kind, then its fields, which are quicker to read back than its text. */
export function temporalFields(value: Temporal): Fields {
  if (value instanceof LocalDate) return [Kind.date, dayNumber(value)];
  if (value instanceof LocalDateTime) return [Kind.localDateTime, ...dateTimeFields(value)];
  if (value instanceof ZonedDateTime) {
    const local = dateTimeFields(value.toLocalDateTime());
    return [Kind.dateTime, ...local, value.offset().totalSeconds(), value.zone().id()];
  }
  if (value instanceof LocalTime) return [Kind.localTime, value.toNanoOfDay()];
  if (value instanceof OffsetTime) {
    return [Kind.time, value.toLocalTime().toNanoOfDay(), value.offset().totalSeconds()];
  }
  if (value instanceof Period) return [Kind.period, value.years(), value.months(), value.days()];
  if (value instanceof Duration) return [Kind.duration, value.seconds(), value.nano()];
  if (value instanceof MixedPeriod) {
    return [
      Kind.mixedPeriod,
      ...temporalFields(value.calendar).slice(1),
      ...temporalFields(value.clock).slice(1),
    ];
  }
  return [Kind.zone, value.id()];
}

export function temporalOfFields(fields: Fields): Temporal {
  const [kind, first, second, third] = fields as [number, number, number, number];
  switch (kind) {
    case Kind.date:
      return dateOf(first);
    case Kind.localTime:
      return LocalTime.ofNanoOfDay(first);
    case Kind.localDateTime:
      return dateTimeOf(first, second);
    case Kind.dateTime: {
      const offset = ZoneOffset.ofTotalSeconds(third);
      const zone = fields[4] === offset.id() ? offset : zoneOf(fields[4] as string);
      return ZonedDateTime.ofLocal(dateTimeOf(first, second), zone, offset);
    }
    case Kind.time:
      return OffsetTime.of(LocalTime.ofNanoOfDay(first), ZoneOffset.ofTotalSeconds(second));
    case Kind.period:
      return Period.of(first, second, third);
    case Kind.duration:
      return Duration.ofSeconds(first, second);
    case Kind.mixedPeriod: {
      const clock = Duration.ofSeconds(fields[4] as number, fields[5] as number);
      return new MixedPeriod(Period.of(first, second, third), clock);
    }
    default:
      return zoneOf(fields[1] as string);
  }
}

function zoneOf(id: string): ZoneId {
  const zone = findZone(id);
  if (zone === undefined) throw new DataError(`Stored data names the time zone ${id}, which is not known`);
  return zone;
}

function dateTimeFields(value: LocalDateTime): Fields {
  return [dayNumber(value.toLocalDate()), value.toLocalTime().toNanoOfDay()];
}

function dateTimeOf(day: number, nanoOfDay: number): LocalDateTime {
  return LocalDateTime.of(dateOf(day), LocalTime.ofNanoOfDay(nanoOfDay));
}

/** The year, then four bits of month and five of day. */
function dayNumber(date: LocalDate): number {
  return (date.year() << 9) | (date.monthValue() << 5) | date.dayOfMonth();
}

function dateOf(day: number): LocalDate {
  return LocalDate.of(day >> 9, (day >> 5) & 15, day & 31);
}
