// From an app's objects to the records that the REST and Bulk APIs take.
import { readData, scalarText } from '../../../formats/index.ts';
import { kindOf } from '../../../formats/scalar-text.ts';
import { Binary } from '../../../values/binary.ts';
import { isNumber } from '../../../values/decimal.ts';
import { DwObject, EMPTY_OBJECT, ObjectBuilder, objectOf } from '../../../values/object.ts';
import { cursorOf, isArray, itemsOf, Sequence } from '../../../values/sequence.ts';
import { untag } from '../../../values/tagged.ts';
import { LocalDateTime, LocalTime, ZonedDateTime } from '../../../values/time.ts';
import { type Data, type DwArray, Opaque, type Value } from '../../../values/value.ts';
import { systemZone } from '../../../values/zone.ts';
import { invalidInput } from '../errors.ts';
import type { FieldType } from './schema.ts';

/** A single item counts as a list of one. */
export function listOf(data: Data, what: string): DwArray {
  const value = untag(readData(data));
  if (value === null) throw invalidInput(`The ${what} are null, where a list is needed`);
  return isArray(value) ? value : [value];
}

export function mapIn(data: Data, what: string): DwObject {
  const value = untag(readData(data)) ?? EMPTY_OBJECT;
  if (value instanceof DwObject) return value;
  throw invalidInput(`The ${what} must be an Object, not ${kindOf(value)}`);
}

export function lengthOf(items: DwArray): number {
  if (!(items instanceof Sequence)) return items.length;
  if (items.knownLength !== undefined) return items.knownLength;
  let length = 0;
  for (const cursor = cursorOf(items); cursor.next() !== undefined; ) length++;
  return length;
}

export function* chunksOf(items: DwArray, size: number): Generator<Value[], void> {
  const cursor = cursorOf(items);
  let chunk: Value[] = [];
  for (let item = cursor.next(); item !== undefined; item = cursor.next()) {
    if (chunk.push(item) < size) continue;
    yield chunk;
    chunk = [];
  }
  if (chunk.length > 0) yield chunk;
}

/** Field names are not case-sensitive in Salesforce. */
export function fieldOf(record: DwObject, name: string): Value {
  const wanted = name.toLowerCase();
  const position = record.shape.names.findIndex((field) => field.toLowerCase() === wanted);
  return untag(record.values[position] ?? null);
}

/** An id, or a record that has one. */
export function idOf(item: Value): string {
  const plain = untag(item);
  const id = plain instanceof DwObject ? fieldOf(plain, 'Id') : plain;
  if (id === null) throw invalidInput('One of the ids is null');
  return scalarText(id, 'An id').trim();
}

/** The point in time that a value names, if it does. MEL's Calendar holds one. */
export function timeIn(value: Value): ZonedDateTime | LocalDateTime | undefined {
  const time = value instanceof Opaque && 'time' in value ? value.time : value;
  return time instanceof ZonedDateTime || time instanceof LocalDateTime ? time : undefined;
}

/** In UTC, to the millisecond. A time with no zone is in this machine's, as in Java. */
export function instantText(time: ZonedDateTime | LocalDateTime): string {
  const zoned = time instanceof LocalDateTime ? time.atZone(systemZone()) : time;
  return new Date(zoned.toInstant().toEpochMilli()).toISOString();
}

export function objectIn(item: Value): DwObject {
  const value = untag(item);
  if (value instanceof DwObject) return value;
  const isDocument = value instanceof Binary || typeof value === 'string';
  const hint = isDocument
    ? ' Give it as application/java, or set preserveMimeTypes="true" on its aggregator.'
    : '';
  throw invalidInput(`A record must be an Object, not ${kindOf(value)}.${hint}`);
}

/**
 * As with Mule, which uses the SOAP API, a null or empty value leaves its field alone, and `fieldsToNull`
 * clears fields. In the REST API a null would clear it.
 */
export function fieldsOf(
  item: Value,
  type: string | undefined,
  typeOf: FieldType,
  record = new ObjectBuilder(),
): DwObject {
  const source = objectIn(item);
  const cleared = itemsOf(listOf(source.get('fieldsToNull') ?? [], 'fields to null'))
    .filter((name) => name !== null)
    .map((name) => scalarText(name, 'A name in fieldsToNull'));
  for (const name of cleared) record.add(name, null);
  source.shape.names.forEach((name, index) => {
    const value = untag(source.values[index]!);
    if (value === null || value === '' || name === 'fieldsToNull' || cleared.includes(name)) return;
    // A row from a query names its object in `type`.
    if (name === 'type' && typeof value === 'string' && value.toLowerCase() === type?.toLowerCase()) return;
    record.add(name, sendable(value, type, name, typeOf));
  });
  return record.build();
}

/** The same, with the name of its object, as the REST API wants. */
export function recordOf(item: Value, type: string | undefined, typeOf: FieldType): DwObject {
  const record = new ObjectBuilder();
  if (type) record.add('attributes', objectOf({ type }));
  return fieldsOf(item, type, typeOf, record);
}

function sendable(value: Value, object: string | undefined, field: string, typeOf: FieldType): Value {
  const fieldIs = (type: string): boolean => object !== undefined && typeOf(object, field) === type;
  if (value === 'true' || value === 'false') return fieldIs('boolean') ? value === 'true' : value;
  if (typeof value === 'string' || typeof value === 'boolean' || isNumber(value)) return value;
  const time = timeIn(value);
  if (time) return fieldIs('date') ? time.toLocalDate().toString() : instantText(time);
  if (value instanceof LocalTime) return new Date(value.toNanoOfDay() / 1e6).toISOString().slice(11);
  if (value instanceof Binary) return value.bytes().toString('base64');
  if (!(value instanceof DwObject)) return scalarText(value, `The field ${field}`);
  // A reference to a parent, by one of its external ids.
  const parentType = untag(value.get('type') ?? null);
  return recordOf(value, typeof parentType === 'string' ? parentType : undefined, typeOf);
}
