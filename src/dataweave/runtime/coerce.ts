// The `as` operator, and the coercions that operators and functions apply to their arguments.
import { stripTrailingZeros } from '../../values/arithmetic.ts';
import { Binary } from '../../values/binary.ts';
import { DataError } from '../../values/data-error.ts';
import { type DwNumber, isNumber, numberToText, parseNumber, toDouble } from '../../values/decimal.ts';
import { Key, Namespace } from '../../values/key.ts';
import { DwObject } from '../../values/object.ts';
import { datePattern, type MomentType } from '../../values/patterns/date-pattern.ts';
import { numberPattern } from '../../values/patterns/number-pattern.ts';
import { isPeriod } from '../../values/period.ts';
import { ROUNDING_MODES } from '../../values/rounding.ts';
import { Tagged, untag } from '../../values/tagged.ts';
import { isMoment, isTemporal, OffsetTime, temporalToText, ZonedDateTime } from '../../values/time.ts';
import { parsePeriod } from '../../values/time-parse.ts';
import { type DwFunction, Opaque, type Value } from '../../values/value.ts';
import { findZone } from '../../values/zone.ts';
import { binaryToText, numberToBinary, textToBinary } from './coerce-binary.ts';
import { choice, property, type Schema } from './coerce-schema.ts';
import { dateTimeToNumber, momentAs, numberToDateTime, periodToNumber, textToMoment } from './coerce-time.ts';
import { Range } from './range.ts';
import { Regex } from './regex.ts';
import { RuntimeError } from './runtime-error.ts';
import { type TypeName, typeNameOf } from './type-name.ts';
import { Uri } from './uri.ts';

const MAX_SHOWN_LENGTH = 80;

/** Java's pattern for a number that has a locale and no format. */
const LOCALE_NUMBER_FORMAT = '#,##0.###';

/** The value as the named type, untagged, or `undefined` if it cannot be. `schema` holds `format` and the like. */
export function tryCoerce(value: Value, target: TypeName, schema?: DwObject): Value | undefined {
  try {
    return convert(value, target, schema);
  } catch (error) {
    if (error instanceof DataError && !(error instanceof RuntimeError)) return undefined;
    throw error;
  }
}

export function coerce(value: Value, target: TypeName, schema?: DwObject): Value {
  let result: Value | undefined;
  try {
    result = convert(value, target, schema);
  } catch (error) {
    throw error instanceof DataError ? cannotCoerce(value, target, error.message) : error;
  }
  if (result === undefined) throw cannotCoerce(value, target);
  return result;
}

function cannotCoerce(value: Value, target: string, cause?: string): RuntimeError {
  const reason = cause === undefined ? '' : `, caused by: ${cause}`;
  const message = `Cannot coerce ${described(untag(value))} to ${target}${reason}`;
  return new RuntimeError(message, 'UnsupportedTypeCoercionException', true);
}

function described(value: Value): string {
  const text = value instanceof Binary || value instanceof Range ? undefined : asText(value);
  if (text === undefined) return value === null ? 'Null (null)' : typeNameOf(value);
  const shown = text.length > MAX_SHOWN_LENGTH ? `${text.slice(0, MAX_SHOWN_LENGTH)}…` : text;
  return `${typeNameOf(value)} (${shown})`;
}

/** `undefined` where there is no such coercion; a `DataError` where there is more to say. */
function convert(value: Value, target: TypeName, schema: Schema): Value | undefined {
  if (typeof value === 'string') return fromText(value, target, schema);
  const plain = untag(value);
  if (target === 'String') return asText(plain, schema, value instanceof Tagged ? value.schema : undefined);
  if (typeNameOf(plain) === target) return plain;
  if (typeof plain === 'string') return fromText(plain, target, schema);
  if (plain instanceof Key) return fromText(plain.name, target, schema);
  switch (target) {
    case 'Number':
      if (plain instanceof ZonedDateTime) return dateTimeToNumber(plain, schema);
      return isPeriod(plain) ? periodToNumber(plain, schema) : undefined;
    case 'Array':
      return plain instanceof Range ? plain.toArray() : undefined;
    case 'Binary':
      return isNumber(plain) ? numberToBinary(plain) : undefined;
    case 'TimeZone':
      if (plain instanceof ZonedDateTime) return plain.zone();
      return plain instanceof OffsetTime ? plain.offset() : undefined;
    case 'Namespace': {
      const [prefix, uri] = plain instanceof DwObject ? [plain.get('prefix'), plain.get('uri')] : [];
      return prefix === undefined || uri === undefined
        ? undefined
        : new Namespace(toText(prefix), toText(uri));
    }
    case 'Key': {
      const name = convert(value, 'String', schema);
      return typeof name === 'string' ? new Key(name) : undefined;
    }
    default:
      if (target === 'DateTime' && isNumber(plain)) return numberToDateTime(plain, schema);
      return isMoment(plain) && isMomentType(target) ? momentAs(plain, target) : undefined;
  }
}

function isMomentType(type: TypeName): type is MomentType {
  return (
    type === 'Date' ||
    type === 'DateTime' ||
    type === 'LocalDateTime' ||
    type === 'LocalTime' ||
    type === 'Time'
  );
}

function fromText(text: string, target: TypeName, schema: Schema): Value | undefined {
  switch (target) {
    case 'String':
      return text;
    case 'Number': {
      const format = schema && numberFormatOf(schema);
      return format ? numberPattern(format, property(schema, 'locale')).parse(text) : parseNumber(text);
    }
    case 'Boolean':
      return /^(true|false)$/i.test(text) ? text.length === 'true'.length : undefined;
    case 'Binary':
      return textToBinary(text, schema);
    case 'Key':
      return new Key(text);
    case 'Regex':
      return new Regex(text);
    case 'Uri':
      return new Uri(text);
    case 'Period':
      return parsePeriod(text);
    case 'TimeZone':
      return findZone(text);
    default:
      return isMomentType(target) ? textToMoment(text, target, schema) : undefined;
  }
}

function numberFormatOf(schema: Schema): string | undefined {
  return property(schema, 'format') ?? (property(schema, 'locale') && LOCALE_NUMBER_FORMAT);
}

/** A value keeps the format that it was given, `own`, unless the coercion names another. */
function asText(value: Value, schema?: Schema, own?: Schema): string | undefined {
  if (typeof value === 'string') return value;
  const style = property(schema, 'format') === undefined && property(own, 'format') ? own : schema;
  const format = property(style, 'format');
  if (isNumber(value)) {
    if (format === undefined) return numberToText(stripTrailingZeros(value));
    const rounding = choice(style, 'roundMode', ROUNDING_MODES);
    return numberPattern(format, property(style, 'locale')).format(value, rounding);
  }
  if (value instanceof Key) return value.name;
  if (format && isMoment(value)) return datePattern(format, property(style, 'locale')).format(value);
  if (isTemporal(value)) return temporalToText(value);
  if (value instanceof Binary) return binaryToText(value, schema, own);
  if (value instanceof Range) return value.toArray().join(',');
  return typeof value === 'boolean' || value instanceof Opaque ? value.toString() : undefined;
}

export function toText(value: Value): string {
  return typeof value === 'string' ? value : (coerce(value, 'String') as string);
}

export function toNumber(value: Value): DwNumber {
  return typeof value === 'number' ? value : (coerce(value, 'Number') as DwNumber);
}

/** For conditions, and for what a predicate returns. */
export function toBoolean(value: Value): boolean {
  return typeof value === 'boolean' ? value : (coerce(value, 'Boolean') as boolean);
}

/** A count or a position. A fraction is dropped. */
export function whole(number: DwNumber): number {
  return Math.trunc(toDouble(number)) + 0;
}

export type Predicate = (item: Value, index: number) => boolean;

export function predicate(condition: DwFunction): Predicate {
  return (item, index) => toBoolean(condition(item, index));
}
