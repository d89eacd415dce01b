import { randomUUID } from 'node:crypto';
import { untag } from '../../../values/tagged.ts';
import { dateTimeAt } from '../../../values/zone.ts';
import { effect, type NativeModule, native, overload } from '../../runtime/native.ts';
import { typeOf } from '../../runtime/types.ts';
import { ARRAYS } from './arrays.ts';
import { GROUPING } from './grouping.ts';
import { NUMBERS } from './numbers.ts';
import { OBJECTS } from './objects.ts';
import { OPERATORS } from './operators.ts';
import { TEXT } from './text.ts';

export const CORE: NativeModule = {
  ...ARRAYS,
  ...GROUPING,
  ...NUMBERS,
  ...OBJECTS,
  ...OPERATORS,
  ...TEXT,
  daysBetween: native(overload(['Date', 'Date'], (from, to) => to.toEpochDay() - from.toEpochDay())),
  isLeapYear: native(overload(['Date'], (date) => date.isLeapYear())),
  now: native(effect([], () => dateTimeAt(Date.now()))),
  uuid: native(effect([], () => randomUUID())),
  typeOf: native(overload(['Raw'], typeOf)),
  // biome-ignore lint/suspicious/noThenProperty: DataWeave names it so, and a module is never awaited
  then: native(overload(['Raw', 'Function'], (value, next) => (untag(value) === null ? null : next(value)))),
  onNull: native(
    overload(['Raw', 'Function'], (value, fallback) => (untag(value) === null ? fallback() : value)),
  ),
};
