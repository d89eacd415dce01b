// dw::core::Dates.
import { multiply } from '../../../values/arithmetic.ts';
import type { DwNumber } from '../../../values/decimal.ts';
import { type DwObject, objectOf } from '../../../values/object.ts';
import { Tagged } from '../../../values/tagged.ts';
import { LocalDate, LocalTime, OffsetTime, ZonedDateTime, type ZoneId } from '../../../values/time.ts';
import { checkedTime } from '../../../values/time-arithmetic.ts';
import type { Value } from '../../../values/value.ts';
import { dateTimeAt } from '../../../values/zone.ts';
import { coerce, toNumber, whole } from '../../runtime/coerce.ts';
import { durationOfNanos, NANOS_IN } from '../../runtime/coerce-time.ts';
import { effect, type NativeFunction, type NativeModule, native, overload } from '../../runtime/native.ts';
import { BASIC_TYPES, objectTypeOf } from '../../runtime/types.ts';
import { timeInZone } from '../core/operators.ts';
import { namedTypes, requiredField } from '../declare.ts';

/** The reference shows the start of a `DateTime`'s year with milliseconds. */
const YEAR_START_SCHEMA = objectOf({ format: "uuuu-MM-dd'T'HH:mm:ss.SSSXXX" });

function beginning(firstDay: (date: LocalDate) => LocalDate, dateTimeSchema?: DwObject): NativeFunction {
  return native(
    overload(['DateTime'], (moment) => {
      const start = firstDay(moment.toLocalDate()).atStartOfDay(moment.zone());
      return dateTimeSchema ? new Tagged(start, dateTimeSchema) : start;
    }),
    overload(['LocalDateTime'], (moment) => firstDay(moment.toLocalDate()).atStartOfDay()),
    overload(['Date'], firstDay),
  );
}

function onTheHour(time: { hour(): number }): LocalTime {
  return LocalTime.of(time.hour(), 0);
}

function numberPart(parts: DwObject, name: string): DwNumber {
  return toNumber(requiredField(parts, name));
}

function dateOf(parts: DwObject): LocalDate {
  const [year, month, day] = ['year', 'month', 'day'].map((name) => whole(numberPart(parts, name)));
  return LocalDate.of(year!, month!, day!);
}

function timeOf(parts: DwObject): LocalTime {
  const seconds = durationOfNanos(multiply(numberPart(parts, 'seconds'), NANOS_IN.seconds));
  const [hour, minutes] = ['hour', 'minutes'].map((name) => whole(numberPart(parts, name)));
  return LocalTime.of(hour, minutes, seconds.seconds(), seconds.nano());
}

function zoneOf(parts: DwObject): ZoneId {
  return coerce(requiredField(parts, 'timeZone'), 'TimeZone') as ZoneId;
}

function factory(build: (parts: DwObject) => Value): NativeFunction {
  return native(overload(['Object'], (parts) => checkedTime(() => build(parts))));
}

function daysFromToday(days: number): NativeFunction {
  return native(effect([], () => dateTimeAt(Date.now()).toLocalDate().plusDays(days)));
}

export function datesModule(): NativeModule {
  const { Number: number, TimeZone: timeZone } = BASIC_TYPES;
  const dateParts = { day: number, month: number, year: number };
  const timeParts = { hour: number, minutes: number, seconds: number };
  return {
    atBeginningOfHour: native(
      overload(['DateTime'], (moment) => moment.withMinute(0).withSecond(0).withNano(0)),
      overload(['LocalDateTime'], (moment) => moment.toLocalDate().atTime(onTheHour(moment))),
      overload(['Time'], (time) => OffsetTime.of(onTheHour(time), time.offset())),
      overload(['LocalTime'], onTheHour),
    ),
    atBeginningOfDay: native(
      overload(['DateTime'], (moment) => moment.toLocalDate().atStartOfDay(moment.zone())),
      overload(['LocalDateTime'], (moment) => moment.toLocalDate().atStartOfDay()),
    ),
    atBeginningOfWeek: beginning((date) => date.minusDays(date.dayOfWeek().value() % 7)),
    atBeginningOfMonth: beginning((date) => date.withDayOfMonth(1)),
    atBeginningOfYear: beginning((date) => date.withDayOfYear(1), YEAR_START_SCHEMA),
    date: factory(dateOf),
    dateTime: factory((parts) => ZonedDateTime.of(dateOf(parts), timeOf(parts), zoneOf(parts))),
    localDateTime: factory((parts) => dateOf(parts).atTime(timeOf(parts))),
    localTime: factory(timeOf),
    time: factory((parts) => timeInZone(timeOf(parts), zoneOf(parts))),
    today: daysFromToday(0),
    tomorrow: daysFromToday(1),
    yesterday: daysFromToday(-1),
    ...namedTypes({
      DateFactory: objectTypeOf(dateParts),
      DateTimeFactory: objectTypeOf({ ...dateParts, ...timeParts, timeZone }),
      LocalDateTimeFactory: objectTypeOf({ ...dateParts, ...timeParts }),
      LocalTimeFactory: objectTypeOf(timeParts),
      TimeFactory: objectTypeOf({ ...timeParts, timeZone }),
      Zoned: objectTypeOf({ timeZone }),
    }),
  };
}
