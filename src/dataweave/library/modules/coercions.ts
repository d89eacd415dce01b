// dw::util::Coercions: `as`, with the properties as arguments.
import type { DwObject } from '../../../values/object.ts';
import { ROUNDING_MODES } from '../../../values/rounding.ts';
import { Tagged } from '../../../values/tagged.ts';
import type { Value } from '../../../values/value.ts';
import { coerce } from '../../runtime/coerce.ts';
import {
  type NativeModule,
  native,
  type Overload,
  overload,
  type ParameterKind,
} from '../../runtime/native.ts';
import type { TypeName } from '../../runtime/type-name.ts';
import { joinItems } from '../core/arrays.ts';
import { literalsType, namedTypes } from '../declare.ts';
import { objectOfPresent } from '../fields.ts';

const PATTERN = ['format', 'locale'];

/** As after `as`, these keep the properties that they were read with, and are written with them. */
const KEEP_PROPERTIES: readonly TypeName[] = ['Date', 'DateTime', 'LocalDateTime', 'LocalTime', 'Time'];

function schemaOf(names: readonly string[], values: readonly (Value | undefined)[]): DwObject | undefined {
  const schema = objectOfPresent(
    Object.fromEntries(names.map((name, index) => [name, values[index] ?? undefined])),
  );
  return schema.size > 0 ? schema : undefined;
}

function coercion(source: ParameterKind, target: TypeName, properties: readonly string[] = []): Overload {
  return overload([source, ...properties.map(() => 'Any?' as const)], (value, ...values) => {
    const schema = schemaOf(properties, values);
    const result = coerce(value, target, schema);
    return schema && KEEP_PROPERTIES.includes(target) ? new Tagged(result, schema) : result;
  });
}

export function coercionsModule(): NativeModule {
  return {
    toArray: native(overload(['String'], (text) => text.split(''))),
    toBinary: native(coercion('String', 'Binary', ['encoding'])),
    toBoolean: native(coercion('String', 'Boolean')),
    toDate: native(coercion('String', 'Date', PATTERN)),
    toDateTime: native(coercion('String', 'DateTime', PATTERN), coercion('Number', 'DateTime', ['unit'])),
    toLocalDateTime: native(coercion('String', 'LocalDateTime', PATTERN)),
    toLocalTime: native(coercion('String', 'LocalTime', PATTERN)),
    toTime: native(coercion('String', 'Time', PATTERN)),
    toNumber: native(
      coercion('String', 'Number', PATTERN),
      coercion('DateTime', 'Number', ['unit']),
      coercion('Period', 'Number', ['unit']),
    ),
    toPeriod: native(coercion('String', 'Period')),
    toRegex: native(coercion('String', 'Regex')),
    toTimeZone: native(coercion('String', 'TimeZone')),
    toUri: native(coercion('String', 'Uri')),
    toString: native(
      overload(['Array'], (characters) => joinItems(characters, '')),
      coercion('Binary', 'String', ['encoding']),
      coercion('Raw', 'String', [...PATTERN, 'roundMode']),
    ),
    ...namedTypes({
      MillisOrSecs: literalsType('milliseconds', 'seconds'),
      PeriodUnits: literalsType('hours', 'minutes', 'seconds', 'milliseconds', 'nanos'),
      RoundingMode: literalsType(...ROUNDING_MODES.filter((mode) => mode !== 'UNNECESSARY')),
    }),
  };
}
