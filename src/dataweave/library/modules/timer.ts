// dw::util::Timer.
import { andThen } from '../../../values/maybe-promise.ts';
import { objectOf } from '../../../values/object.ts';
import type { Value } from '../../../values/value.ts';
import { dateTimeAt } from '../../../values/zone.ts';
import { force } from '../../runtime/force.ts';
import {
  effect,
  type NativeFunction,
  type NativeModule,
  native,
  overload,
  waiting,
} from '../../runtime/native.ts';
import { BASIC_TYPES, objectTypeOf } from '../../runtime/types.ts';
import { namedTypes } from '../declare.ts';

/** The work may itself wait, and that time counts. */
function measuring(report: (start: number, result: Value, end: number) => Value): NativeFunction {
  return native(
    waiting(['Function'], (_, work) => {
      const start = Date.now();
      return andThen(work(), (result) => report(start, force(result), Date.now()));
    }),
  );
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
