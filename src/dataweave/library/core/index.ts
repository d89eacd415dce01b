import { Tagged, untag } from '../../../values/tagged.ts';
import type { Value } from '../../../values/value.ts';
import { dateTimeAt } from '../../../values/zone.ts';
import { effect, type NativeModule, native, overload } from '../../runtime/native.ts';
import { DwType, typeOf } from '../../runtime/types.ts';
import { withLambdaParameters } from '../declare.ts';
import { ARRAYS } from './arrays.ts';
import { GROUPING } from './grouping.ts';
import { IO } from './io.ts';
import { NUMBERS } from './numbers.ts';
import { OBJECTS } from './objects.ts';
import { OPERATORS } from './operators.ts';
import { TEXT } from './text.ts';
import { READ_URL } from './urls.ts';

function typeWithMetadata(value: Value): DwType {
  const type = typeOf(value);
  return value instanceof Tagged && value.schema ? new DwType(type.form, value.schema) : type;
}

const LAMBDA_PARAMETERS = {
  onNull: 0,
  maxBy: 1,
  minBy: 1,
  map: 2,
  flatMap: 2,
  filter: 2,
  reduce: 2,
  with: 2,
  // biome-ignore lint/suspicious/noThenProperty: it is the name of a function
  then: 1,
};

export const CORE: NativeModule = withLambdaParameters(LAMBDA_PARAMETERS, {
  ...ARRAYS,
  ...GROUPING,
  ...IO,
  ...NUMBERS,
  ...OBJECTS,
  ...OPERATORS,
  ...TEXT,
  readUrl: READ_URL,
  daysBetween: native(overload(['Date', 'Date'], (from, to) => to.toEpochDay() - from.toEpochDay())),
  isLeapYear: native(overload(['Date'], (date) => date.isLeapYear())),
  now: native(effect([], () => dateTimeAt(Date.now()))),
  uuid: native(effect([], () => crypto.randomUUID())),
  typeOf: native(overload(['Raw'], typeWithMetadata)),
  // biome-ignore lint/suspicious/noThenProperty: DataWeave names it so, and a module is never awaited
  then: native(overload(['Raw', 'Function'], (value, next) => (untag(value) === null ? null : next(value)))),
  onNull: native(
    overload(['Raw', 'Function'], (value, fallback) => (untag(value) === null ? fallback() : value)),
  ),
});
