import { isUtf8 } from 'node:buffer';
import { readData, toBinary, toText } from '../../formats/index.ts';
import { kindOf } from '../../formats/scalar-text.ts';
import { Binary } from '../../values/binary.ts';
import { Content } from '../../values/content.ts';
import { DataError } from '../../values/data-error.ts';
import { DataObject } from '../../values/data-object.ts';
import { type DwNumber, isNumber, parseNumber, toDouble } from '../../values/decimal.ts';
import { DwObject } from '../../values/object.ts';
import { isArray, itemsOf } from '../../values/sequence.ts';
import { untag } from '../../values/tagged.ts';
import { isMoment } from '../../values/time.ts';
import { type Data, Opaque, type Value } from '../../values/value.ts';
import { dateText } from './dates.ts';
import { JavaError, nullPointer } from './java-object.ts';

const TEXT_TYPES = /^text\/|[/+](json|xml|csv)$/;

/** As Java's `String.valueOf`. */
export function text(data: Data): string {
  if (typeof data === 'string') return data;
  if (typeof data !== 'object' || data === null) return toText(data ?? null);
  if (isArray(data)) return `[${itemsOf(data).map(text).join(', ')}]`;
  if (data instanceof DwObject) {
    const fields = fieldsOf(data);
    return `{${data.shape.names.map((name, index) => `${name}=${text(fields[index]!)}`).join(', ')}}`;
  }
  return isMoment(data) ? dateText(data) : toText(data);
}

/** An object's values, with content left unparsed. */
export function fieldsOf(object: DwObject): readonly Data[] {
  return object instanceof DataObject ? object.data : object.values;
}

/** What operators work on, and collections hold. Content is its text, as Mule 3 does not parse it unasked. */
export function plain(data: Data): Value {
  if (typeof data !== 'object' || data === null) return data ?? null;
  return data instanceof Content ? toText(data) : untag(data);
}

/** The same for data that is stored, where bytes have to stay bytes. */
export function storable(data: Data): Value {
  if (typeof data !== 'object' || !(data instanceof Content)) return data ?? null;
  const { body, mediaType } = data;
  if (typeof body === 'string' || !TEXT_TYPES.test(mediaType.essence)) return body;
  return mediaType.charset !== undefined || isUtf8(body.bytes()) ? toText(data) : body;
}

export function textArgument(data: Data | undefined): string {
  if (typeof data === 'string') return data;
  if (data === null || data === undefined) throw nullPointer('Expected text, but found null');
  return text(data);
}

export function bytesArgument(data: Data | undefined): Binary {
  if (data === null || data === undefined) throw nullPointer('Expected bytes, but found null');
  return toBinary(data);
}

export function tryNumber(value: Value): DwNumber | undefined {
  if (isNumber(value)) return value;
  return typeof value === 'string' ? parseNumber(value.trim()) : undefined;
}

export function number(data: Data): DwNumber {
  if (typeof data === 'number') return data;
  const value = plain(data);
  const result = tryNumber(value);
  if (result !== undefined) return result;
  if (value === null) throw nullPointer('Expected a number, but found null');
  throw typeof value === 'string' ? notANumber(value) : mismatch('a number', value);
}

export function notANumber(input: string): JavaError {
  return new JavaError('java.lang.NumberFormatException', `For input string: "${input.slice(0, 80)}"`);
}

export function integer(data: Data): number {
  return Math.trunc(typeof data === 'number' ? data : toDouble(number(data)));
}

export function truth(data: Data): boolean {
  if (typeof data === 'boolean') return data;
  const value = plain(data);
  if (value === null || typeof value === 'boolean') return value === true;
  if (typeof value === 'string' && /^(true|false)$/i.test(value)) return value.length === 4;
  throw mismatch('true or false', value);
}

export function list(data: Data): readonly Value[] {
  const value = untag(readData(data ?? null));
  if (isArray(value)) return itemsOf(value);
  throw mismatch('a list', value);
}

export function map(data: Data): DwObject {
  const value = untag(readData(data ?? null));
  if (value instanceof DwObject) return value;
  throw mismatch('a map', value);
}

export function describe(value: Value): string {
  if (value instanceof Opaque) return `a ${value.typeName}`;
  if (value instanceof DwObject) return 'a Map';
  if (value instanceof Binary) return 'a byte array';
  return isArray(value) ? 'a List' : kindOf(value);
}

export function mismatch(wanted: string, found: Value): DataError {
  const message = `Expected ${wanted}, but found ${describe(found)}`;
  return found === null ? nullPointer(message) : new JavaError('java.lang.ClassCastException', message);
}

export function finite(value: number): number {
  if (Number.isFinite(value)) return value;
  throw new DataError('The result is not a finite number');
}
