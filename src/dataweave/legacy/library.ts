// DataWeave 1.0's operators and types. Most are 2.x functions; these are the ones that differ.
import type { DwObject } from '../../values/object.ts';
import { untag } from '../../values/tagged.ts';
import type { Value } from '../../values/value.ts';
import { callOnField, filterFields, positionsOf, valueAt } from '../library/fields.ts';
import { LIBRARY } from '../library/index.ts';
import { mapItems } from '../library/streams.ts';
import { toBoolean } from '../runtime/coerce.ts';
import { NativeFunction, type NativeModule, native, type Overload, overload } from '../runtime/native.ts';
import { typeNameOf } from '../runtime/type-name.ts';
import { CORE_TYPES, type DwType, namedType } from '../runtime/types.ts';

const CORE = LIBRARY.get('dw::Core')!;
const STRINGS = LIBRARY.get('dw::core::Strings') ?? {};
const STRING_OPERATORS = [
  'camelize',
  'capitalize',
  'dasherize',
  'ordinalize',
  'pluralize',
  'singularize',
  'underscore',
];

const legacyName = (name: string): string => `:${name.toLowerCase()}`;

const TYPES: Readonly<Record<string, DwType>> = Object.fromEntries(
  [...CORE_TYPES].map(([name, type]) => [legacyName(name), namedType(legacyName(name), type)]),
);

function extended(name: string, ...overloads: Overload[]): NativeFunction {
  return new NativeFunction([...(CORE[name] as NativeFunction).overloads, ...overloads]);
}

function valuesOf(object: DwObject): Value[] {
  return positionsOf(object).map((index) => valueAt(object, index));
}

/** The function, which also takes an object as the array of its values. */
function alsoOnValues(name: string, takesLambda: boolean): NativeFunction {
  const call = (object: DwObject, ...rest: Value[]): Value =>
    (CORE[name] as NativeFunction).call(name, NO_CONTEXT, [valuesOf(object), ...rest]) as Value;
  return extended(name, takesLambda ? overload(['Object', 'Function'], call) : overload(['Object'], call));
}

const NO_CONTEXT = { host: undefined };

export const LEGACY_LIBRARY: NativeModule = {
  ...CORE,
  ...Object.fromEntries(Object.entries(STRINGS).filter(([name]) => STRING_OPERATORS.includes(name))),
  ...TYPES,
  map: alsoOnValues('map', true),
  reduce: alsoOnValues('reduce', true),
  max: alsoOnValues('max', false),
  min: alsoOnValues('min', false),
  filter: extended(
    'filter',
    overload(['Object', 'Function'], (object, keeps) =>
      filterFields(object, (index) => toBoolean(callOnField(keeps, object, index))),
    ),
  ),
  zip: extended(
    'zip',
    overload(['Array', 'Raw'], (array, partner) => mapItems(array, (item) => [item, partner])),
  ),
  typeOf: native(overload(['Raw'], (value) => TYPES[legacyName(typeNameOf(untag(value)))]!)),
};
