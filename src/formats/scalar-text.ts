import { Binary } from '../values/binary.ts';
import { decodeText } from '../values/charset.ts';
import { DataError } from '../values/data-error.ts';
import { isNumber, numberToText } from '../values/decimal.ts';
import { Key } from '../values/key.ts';
import { DwObject } from '../values/object.ts';
import { datePattern } from '../values/patterns/date-pattern.ts';
import { numberPattern } from '../values/patterns/number-pattern.ts';
import { isArray } from '../values/sequence.ts';
import { Tagged, untag } from '../values/tagged.ts';
import { isMoment, isTemporal, temporalToText } from '../values/time.ts';
import type { Value } from '../values/value.ts';

/** A simple value as writers spell it, honouring its `format`. `place` starts the message for any other value. */
export function scalarText(value: Value, place: string): string {
  if (typeof value === 'string') return value;
  if (isNumber(value)) return numberToText(value);
  if (value === null || typeof value === 'boolean') return `${value}`;
  if (value instanceof Tagged) return formatted(value) ?? scalarText(value.value, place);
  if (isTemporal(value)) return temporalToText(value);
  if (value instanceof Key) return value.name;
  if (value instanceof Binary) return value.bytes().toString();
  if (value instanceof DwObject || isArray(value) || typeof value === 'function') {
    throw new DataError(`${place} must be a simple value such as a String, not ${kindOf(value)}`);
  }
  return value.toString();
}

/** For messages: `an Object`, `an Array`. */
export function kindOf(value: Value): string {
  const plain = untag(value);
  if (plain === null) return 'null';
  if (plain instanceof DwObject) return 'an Object';
  if (isArray(plain)) return 'an Array';
  if (plain instanceof Binary) return 'a Binary';
  if (isNumber(plain)) return 'a Number';
  if (isTemporal(plain)) return 'a date or time';
  if (typeof plain === 'function') return 'a Function';
  return typeof plain === 'boolean' ? 'a Boolean' : 'a String';
}

/** One property of the schema in `as Type {…}`, as text. */
export function schemaText(value: Value, name: string): string | undefined {
  const property = value instanceof Tagged ? untag(value.schema?.get(name) ?? null) : null;
  return property === null ? undefined : scalarText(property, `The property ${name}`);
}

function formatted(tagged: Tagged): string | undefined {
  const { value } = tagged;
  if (value instanceof Binary) {
    const base = schemaText(tagged, 'base');
    if (base === '64') return value.bytes().toString('base64');
    if (base === '16') return value.bytes().toString('hex').toUpperCase();
    return decodeText(value.bytes(), schemaText(tagged, 'encoding'));
  }
  const format = schemaText(tagged, 'format');
  if (format === undefined) return undefined;
  const locale = schemaText(tagged, 'locale');
  if (isMoment(value)) return datePattern(format, locale).format(value);
  return isNumber(value) ? numberPattern(format, locale).format(value) : undefined;
}

/** Text as `\uXXXX` sequences. */
export function unicodeEscape(text: string): string {
  const units = text.split('');
  return units.map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`).join('');
}
