// dw::util::Timer.
import { objectOf } from '../../../values/object.ts';
import type { DwFunction, Value } from '../../../values/value.ts';
import { dateTimeAt } from '../../../values/zone.ts';
import { force } from '../../runtime/force.ts';
import { effect, type NativeFunction, type NativeModule, native, overload } from '../../runtime/native.ts';
import { BASIC_TYPES, objectTypeOf } from '../../runtime/types.ts';
import { namedTypes } from '../declare.ts';

function measuring(report: (start: number, result: Value, end: number) => Value): NativeFunction {
  return native(effect(['Function'], (_, work: DwFunction) => report(Date.now(), force(work()), Date.now())));
}

export function timerModule(): NativeModule {
  const { Any: result, DateTime: moment, Number: time } = BASIC_TYPES;
  return {
    currentMilliseconds: native(effect([], () => Date.now())),
    toMilliseconds: native(overload(['DateTime'], (dateTime) => dateTime.toInstant().toEpochMilli())),
    duration: measuring((start, value, end) => objectOf({ time: end - start, result: value })),
    time: measuring((start, value, end) =>
      objectOf({ start: dateTimeAt(start), result: value, end: dateTimeAt(end) }),
    ),
    ...namedTypes({
      DurationMeasurement: objectTypeOf({ time, result }),
      TimeMeasurement: objectTypeOf({ start: moment, result, end: moment }),
    }),
  };
}
