import { DataError } from './data-error.ts';
import { calendarPartOf, clockPartOf, type DwPeriod, isPeriod, negatePeriod } from './period.ts';
import {
  Duration,
  datePartOf,
  isMoment,
  LocalDate,
  LocalTime,
  type Moment,
  OffsetTime,
  offsetPartOf,
  type Temporal,
  temporalTypeOf,
  timePartOf,
} from './time.ts';

const SECONDS_PER_DAY = 86_400;

/** js-joda's errors about a date that cannot exist, or is out of range, are faults in the data. */
export function checkedTime<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    const isTimeFault =
      error instanceof Error && /^(DateTime|Arithmetic|Unsupported\w+)Exception$/.test(error.name);
    throw isTimeFault ? new DataError(error.message) : error;
  }
}

/** A date moves by the whole days of a clock period, and a time of day ignores days. */
export function plusPeriod(moment: Moment, period: DwPeriod): Moment {
  const calendar = calendarPartOf(period);
  const clock = clockPartOf(period);
  return checkedTime(() => {
    if (moment instanceof LocalTime || moment instanceof OffsetTime) {
      return moment.plusSeconds(clock.seconds()).plusNanos(clock.nano());
    }
    if (moment instanceof LocalDate) return moment.plus(calendar).plusDays(clock.toDays());
    const moved = calendar.isZero() ? moment : moment.plus(calendar);
    return clock.isZero() ? moved : moved.plus(clock);
  });
}

export function minusPeriod(moment: Moment, period: DwPeriod): Moment {
  return plusPeriod(moment, negatePeriod(period));
}

/** Seconds since 1970, or since midnight for a time of day. What has no offset is taken as UTC. */
export function epochSecondsOf(moment: Moment): number {
  const days = datePartOf(moment)?.toEpochDay() ?? 0;
  const seconds = timePartOf(moment)?.toSecondOfDay() ?? 0;
  return days * SECONDS_PER_DAY + seconds - (offsetPartOf(moment)?.totalSeconds() ?? 0);
}

export function nanoOf(moment: Moment): number {
  return timePartOf(moment)?.nano() ?? 0;
}

/** `left - right`, which DataWeave gives in hours, minutes and seconds even for dates. */
export function momentDifference(left: Moment, right: Moment): Duration {
  return Duration.ofSeconds(epochSecondsOf(left) - epochSecondsOf(right), nanoOf(left) - nanoOf(right));
}

/** Negative, zero or positive, for two values of one type. Values with an offset compare as instants. */
export function compareTemporals(left: Temporal, right: Temporal): number {
  if (isMoment(left) && isMoment(right)) {
    return epochSecondsOf(left) - epochSecondsOf(right) || nanoOf(left) - nanoOf(right);
  }
  if (isPeriod(left) && isPeriod(right)) {
    const months = calendarPartOf(left).toTotalMonths() - calendarPartOf(right).toTotalMonths();
    return months || withoutMonths(left).compareTo(withoutMonths(right));
  }
  const [a, b] = [left.toString(), right.toString()];
  if (a === b) return 0;
  return a < b ? -1 : 1;
}

function withoutMonths(period: DwPeriod): Duration {
  return clockPartOf(period).plusDays(calendarPartOf(period).days());
}

/** A `Map` key that is the same for values of one type that compare as equal. */
export function temporalKey(value: Temporal): string {
  const type = temporalTypeOf(value);
  if (isMoment(value)) return `${type} ${epochSecondsOf(value)} ${nanoOf(value)}`;
  if (isPeriod(value)) return `${type} ${calendarPartOf(value).toTotalMonths()} ${withoutMonths(value)}`;
  return `${type} ${value}`;
}
