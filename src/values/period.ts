import { Duration, Period } from '@js-joda/core';

/** A period with both calendar and clock parts, such as P1Y2MT3H. Java has no class for one. */
export class MixedPeriod {
  readonly calendar: Period;
  readonly clock: Duration;

  constructor(calendar: Period, clock: Duration) {
    this.calendar = calendar;
    this.clock = clock;
  }

  toString(): string {
    return this.calendar.toString() + this.clock.toString().slice(1);
  }
}

/** DataWeave's Period. */
export type DwPeriod = Period | Duration | MixedPeriod;

export function isPeriod(value: unknown): value is DwPeriod {
  return value instanceof Period || value instanceof Duration || value instanceof MixedPeriod;
}

export function calendarPartOf(period: DwPeriod): Period {
  if (period instanceof MixedPeriod) return period.calendar;
  return period instanceof Period ? period : Period.ZERO;
}

export function clockPartOf(period: DwPeriod): Duration {
  if (period instanceof MixedPeriod) return period.clock;
  return period instanceof Duration ? period : Duration.ZERO;
}

/** Days beside a clock part count as 24 hours each, as in DataWeave: P1DT12H is PT36H. */
export function periodOf(calendar: Period, clock: Duration): DwPeriod {
  if (calendar.years() === 0 && calendar.months() === 0) return clock.plusDays(calendar.days());
  return clock.isZero() ? calendar : new MixedPeriod(calendar, clock);
}

export function negatePeriod(period: DwPeriod): DwPeriod {
  if (period instanceof MixedPeriod)
    return new MixedPeriod(period.calendar.negated(), period.clock.negated());
  return period.negated();
}
