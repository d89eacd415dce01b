// `date.year`, `period.hours` and the like.
import { divide } from '../../values/arithmetic.ts';
import { calendarPartOf, clockPartOf, type DwPeriod, isPeriod } from '../../values/period.ts';
import {
  Duration,
  datePartOf,
  isMoment,
  type Moment,
  offsetPartOf,
  type Temporal,
  timePartOf,
  ZonedDateTime,
} from '../../values/time.ts';
import type { Value } from '../../values/value.ts';

const NANOS_IN_MILLI = 1_000_000;

function momentField(moment: Moment, name: string): Value | undefined {
  const date = datePartOf(moment);
  const time = timePartOf(moment);
  switch (name) {
    case 'year':
      return date?.year();
    case 'quarter':
      return date && Math.ceil(date.monthValue() / 3);
    case 'month':
      return date?.monthValue();
    case 'day':
      return date?.dayOfMonth();
    case 'dayOfWeek':
      return date?.dayOfWeek().value();
    case 'dayOfYear':
      return date?.dayOfYear();
    case 'hour':
      return time?.hour();
    case 'minutes':
      return time?.minute();
    case 'seconds':
      return time?.second();
    case 'milliseconds':
      return time && Math.floor(time.nano() / NANOS_IN_MILLI);
    case 'nanoseconds':
      return time?.nano();
    case 'offsetSeconds':
      return offsetPartOf(moment)?.totalSeconds();
    case 'timezone':
      return moment instanceof ZonedDateTime ? moment.zone() : offsetPartOf(moment);
    default:
      return undefined;
  }
}

function periodField(period: DwPeriod, name: string): Value | undefined {
  const calendar = calendarPartOf(period);
  const clock = clockPartOf(period);
  switch (name) {
    case 'years':
      return calendar.years();
    case 'months':
      return calendar.months();
    case 'days':
      return period instanceof Duration ? clock.toDays() : calendar.days();
    case 'hours':
      return clock.toHours() % 24;
    case 'minutes':
      return clock.toMinutes() % 60;
    case 'seconds':
      return clock.seconds();
    case 'secs':
      return divide(clock.toMillis() % 60_000, 1000);
    default:
      return undefined;
  }
}

export function timeField(value: Temporal, name: string): Value | undefined {
  if (isMoment(value)) return momentField(value, name);
  return isPeriod(value) ? periodField(value, name) : undefined;
}
