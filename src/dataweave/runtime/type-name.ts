import { Binary } from '../../values/binary.ts';
import { Decimal } from '../../values/decimal.ts';
import { Key } from '../../values/key.ts';
import { DwObject } from '../../values/object.ts';
import { Sequence } from '../../values/sequence.ts';
import { Tagged } from '../../values/tagged.ts';
import { LocalDate, LocalDateTime, LocalTime, OffsetTime, ZonedDateTime, ZoneId } from '../../values/time.ts';
import { Opaque, type Value } from '../../values/value.ts';
import { Range } from './range.ts';

export const TYPE_NAMES = [
  'Null',
  'Boolean',
  'String',
  'Number',
  'Array',
  'Range',
  'Object',
  'Function',
  'Key',
  'Binary',
  'Date',
  'DateTime',
  'LocalDateTime',
  'LocalTime',
  'Time',
  'TimeZone',
  'Period',
  'Regex',
  'Namespace',
  'Type',
  'Uri',
] as const;

/** The types that a value can have. */
export type TypeName = (typeof TYPE_NAMES)[number];

export function typeNameOf(value: Value): TypeName {
  if (typeof value === 'string') return 'String';
  if (typeof value === 'number') return 'Number';
  if (typeof value === 'boolean') return 'Boolean';
  if (typeof value === 'function') return 'Function';
  if (value === null) return 'Null';
  if (value instanceof DwObject) return 'Object';
  if (Array.isArray(value)) return 'Array';
  if (value instanceof Decimal) return 'Number';
  if (value instanceof Tagged) return typeNameOf(value.value);
  if (value instanceof Key) return 'Key';
  if (value instanceof Sequence) return value instanceof Range ? 'Range' : 'Array';
  if (value instanceof LocalDate) return 'Date';
  if (value instanceof ZonedDateTime) return 'DateTime';
  if (value instanceof LocalDateTime) return 'LocalDateTime';
  if (value instanceof Binary) return 'Binary';
  if (value instanceof Opaque) return value.typeName as TypeName;
  if (value instanceof LocalTime) return 'LocalTime';
  if (value instanceof OffsetTime) return 'Time';
  return value instanceof ZoneId ? 'TimeZone' : 'Period';
}
