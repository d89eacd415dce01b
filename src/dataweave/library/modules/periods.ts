// dw::core::Periods.
import { add, isInteger, multiply } from '../../../values/arithmetic.ts';
import type { DwNumber } from '../../../values/decimal.ts';
import type { DwObject } from '../../../values/object.ts';
import { untag } from '../../../values/tagged.ts';
import { type Duration, Period } from '../../../values/time.ts';
import { checkedTime } from '../../../values/time-arithmetic.ts';
import { toNumber, whole } from '../../runtime/coerce.ts';
import { durationOfNanos, NANOS_IN } from '../../runtime/coerce-time.ts';
import { type NativeModule, native, overload } from '../../runtime/native.ts';
import { invalidArgument } from '../declare.ts';

const CLOCK_UNITS = ['days', 'hours', 'minutes', 'seconds'] as const;

function amountOf(parts: DwObject, unit: string): DwNumber {
  return toNumber(untag(parts.get(unit) ?? null) ?? 0);
}

function calendarPeriod(years: DwNumber, months: DwNumber, days: DwNumber): Period {
  const fraction = [years, months, days].find((amount) => !isInteger(amount));
  if (fraction) throw invalidArgument(`A period needs whole years, months and days, not ${fraction}`);
  return checkedTime(() => Period.of(whole(years), whole(months), whole(days)));
}

function clockPeriod(amount: DwNumber, unit: keyof typeof NANOS_IN): Duration {
  return durationOfNanos(multiply(amount, NANOS_IN[unit]));
}

function duration(parts: DwObject): Duration {
  return durationOfNanos(
    CLOCK_UNITS.map((unit) => multiply(amountOf(parts, unit), NANOS_IN[unit])).reduce(add),
  );
}

export function periodsModule(): NativeModule {
  return {
    between: native(overload(['Date', 'Date'], (end, start) => Period.between(start, end))),
    years: native(overload(['Number'], (years) => calendarPeriod(years, 0, 0))),
    months: native(overload(['Number'], (months) => calendarPeriod(0, months, 0))),
    days: native(
      overload(['Number'], (days) =>
        isInteger(days) ? calendarPeriod(0, 0, days) : clockPeriod(days, 'days'),
      ),
    ),
    hours: native(overload(['Number'], (amount) => clockPeriod(amount, 'hours'))),
    minutes: native(overload(['Number'], (amount) => clockPeriod(amount, 'minutes'))),
    seconds: native(overload(['Number'], (amount) => clockPeriod(amount, 'seconds'))),
    duration: native(overload(['Object'], duration)),
    period: native(
      overload(['Object'], (parts) =>
        calendarPeriod(amountOf(parts, 'years'), amountOf(parts, 'months'), amountOf(parts, 'days')),
      ),
    ),
  };
}
