// dw::util::Coercions: `as`, with the properties as arguments.
import type { DwObject } from '../../../values/object.ts';
import { ROUNDING_MODES } from '../../../values/rounding.ts';
import { Tagged } from '../../../values/tagged.ts';
import type { Value } from '../../../values/value.ts';
import { coerce, tryCoerce } from '../../runtime/coerce.ts';
import { objectOfPresent } from '../../runtime/fields.ts';
import {
  type NativeModule,
  native,
  type Overload,
  overload,
  type ParameterKind,
} from '../../runtime/native.ts';
import type { TypeName } from '../../runtime/type-name.ts';
import { joinItems } from '../core/arrays.ts';
import { invalidArgument, literalsType, namedTypes } from '../declare.ts';

const PATTERN = ['format', 'locale'];

/** As after `as`, these keep the properties that they were read with, and are written with them. */
const KEEP_PROPERTIES: readonly TypeName[] = ['Date', 'DateTime', 'LocalDateTime', 'LocalTime', 'Time'];

function schemaOf(names: readonly string[], values: readonly (Value | undefined)[]): DwObject | undefined {
  const schema = objectOfPresent(
    Object.fromEntries(names.map((name, index) => [name, values[index] ?? undefined])),
  );
  return schema.size > 0 ? schema : undefined;
}

function withProperties(value: Value, target: TypeName, schema: DwObject | undefined): Value {
  return schema?.size && KEEP_PROPERTIES.includes(target) ? new Tagged(value, schema) : value;
}

function coercion(source: ParameterKind, target: TypeName, properties: readonly string[] = []): Overload {
  return overload([source, ...properties.map(() => 'Any?' as const)], (value, ...values) => {
    const schema = schemaOf(properties, values);
    return withProperties(coerce(value, target, schema), target, schema);
  });
}

/** The text, read with the first of these formats and locales that fits it. */
function readWithAny(text: string, target: TypeName, formatters: readonly Value[]): Value | undefined {
  for (const formatter of formatters) {
    const schema = coerce(formatter, 'Object') as DwObject;
    const result = tryCoerce(text, target, schema);
    if (result !== undefined) return withProperties(result, target, schema);
  }
  return undefined;
}

/** Such as `toDate` and `toDateOrNull`. */
function parsers(target: TypeName, ...others: Overload[]): NativeModule {
  const fromFormatters = overload(['String', 'Items'], (text, formatters) => {
    const result = readWithAny(text, target, formatters);
    if (result === undefined) throw invalidArgument(`Could not find a valid formatter for '${text}'`);
    return result;
  });
  return {
    [`to${target}`]: native(fromFormatters, coercion('String', target, PATTERN), ...others),
    [`to${target}OrNull`]: native(
      overload(['String', 'Items'], (text, formatters) => readWithAny(text, target, formatters) ?? null),
    ),
  };
}

export function coercionsModule(): NativeModule {
  return {
    toArray: native(overload(['String'], (text) => text.split(''))),
    toBinary: native(coercion('String', 'Binary', ['encoding'])),
    toBoolean: native(coercion('String', 'Boolean')),
    ...parsers('Date'),
    ...parsers('DateTime', coercion('Number', 'DateTime', ['unit'])),
    ...parsers('LocalDateTime'),
    ...parsers('LocalTime'),
    ...parsers('Time'),
    ...parsers('Number', coercion('DateTime', 'Number', ['unit']), coercion('Period', 'Number', ['unit'])),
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
