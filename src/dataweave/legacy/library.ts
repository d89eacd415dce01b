// DataWeave 1.0's operators and types. Most are 2.x functions; these are the ones that differ.
import { cursorOf, isArray, itemsOf } from '../../values/sequence.ts';
import { untag } from '../../values/tagged.ts';
import type { DwArray, Value } from '../../values/value.ts';
import { LIBRARY } from '../library/index.ts';
import { inflectionFunctions } from '../library/modules/inflection.ts';
import { toBoolean } from '../runtime/coerce.ts';
import { callOnField, filterFields } from '../runtime/fields.ts';
import { NativeFunction, type NativeModule, native, type Overload, overload } from '../runtime/native.ts';
import { derive, mapItems } from '../runtime/streams.ts';
import { typeNameOf } from '../runtime/type-name.ts';
import { CORE_TYPES, type DwType, namedType } from '../runtime/types.ts';
import { asObject, valuesOf } from './operators.ts';

const CORE = LIBRARY.get('dw::Core')!;

const legacyName = (name: string): string => `:${name.toLowerCase()}`;

const TYPES: Readonly<Record<string, DwType>> = Object.fromEntries(
  [...CORE_TYPES].map(([name, type]) => [legacyName(name), namedType(legacyName(name), type)]),
);

function extended(name: string, ...overloads: Overload[]): NativeFunction {
  return new NativeFunction([...(CORE[name] as NativeFunction).overloads, ...overloads]);
}

/** The function, which also takes a first argument of the other kind, once that is converted. */
function alsoOn(kind: 'Object' | 'Array', name: string): [string, NativeFunction] {
  const { overloads } = CORE[name] as NativeFunction;
  const own = overloads.find(({ kinds }) =>
    (kind === 'Array' ? ['Object'] : ['Array', 'Items']).includes(kinds[0]!),
  )!;
  const convert = (kind === 'Object' ? valuesOf : asObject) as (value: unknown) => Value;
  const body: Overload['body'] = (first, ...rest) => own.body(convert(first), ...rest);
  return [name, extended(name, { ...own, kinds: [kind, ...own.kinds.slice(1)], body })];
}

/** A partner that is not an array goes with every item. */
function zipped(array: DwArray, partner: Value, join: (item: Value, other: Value) => Value): DwArray {
  const others = untag(partner);
  if (!isArray(others)) return mapItems(array, (item) => join(item, partner));
  return derive(array, (items) => {
    const partners = cursorOf(others);
    return {
      next() {
        const [item, other] = [items.next(), partners.next()];
        return item === undefined || other === undefined ? undefined : join(item, other);
      },
    };
  });
}

let library: NativeModule | undefined;

export function legacyLibrary(): NativeModule {
  library ??= buildLibrary();
  return library;
}

function buildLibrary(): NativeModule {
  return {
    ...CORE,
    ...inflectionFunctions(),
    ...TYPES,
    ':localdate': TYPES[':date']!,
    ...Object.fromEntries(
      ['map', 'reduce', 'max', 'min', 'sum', 'avg', 'flatten', 'joinBy'].map((name) =>
        alsoOn('Object', name),
      ),
    ),
    ...Object.fromEntries(['mapObject', 'pluck'].map((name) => alsoOn('Array', name))),
    filter: extended(
      'filter',
      overload(['Object', 'Function'], (object, keeps) =>
        filterFields(object, (index) => toBoolean(callOnField(keeps, object, index))),
      ),
    ),
    zip: native(
      overload(['Array', 'Raw'], (array, partner) => zipped(array, partner, (item, other) => [item, other])),
    ),
    'zip again': native(
      overload(['Array', 'Raw'], (array, partner) =>
        zipped(array, partner, (tuple, other) => [...itemsOf(tuple as DwArray), other]),
      ),
    ),
    typeOf: native(overload(['Raw'], (value) => TYPES[legacyName(typeNameOf(value))]!)),
  };
}
