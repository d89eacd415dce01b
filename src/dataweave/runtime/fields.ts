// Walks the fields of an object as lambdas see them: value, key and index.
import type { Key } from '../../values/key.ts';
import { type DwObject, ObjectBuilder } from '../../values/object.ts';
import { Tagged } from '../../values/tagged.ts';
import type { DwFunction, Value } from '../../values/value.ts';

/** A field's value, on which `.@name` and `.#` still reach its key's attributes and namespace. */
export function valueAt(object: DwObject, index: number): Value {
  return underKey(object.values[index]!, object.keys?.[index]);
}

export function underKey(value: Value, key: Key | undefined): Value {
  return key ? new Tagged(value, value instanceof Tagged ? value.schema : undefined, key) : value;
}

export function callOnField(lambda: DwFunction, object: DwObject, index: number): Value {
  return lambda(valueAt(object, index), object.keyAt(index), index);
}

export function positionsOf(object: DwObject): number[] {
  const positions: number[] = [];
  for (let index = 0; index < object.size; index++) positions.push(index);
  return positions;
}

export function fieldsAt(object: DwObject, positions: readonly number[]): DwObject {
  const result = new ObjectBuilder();
  for (const index of positions) result.addField(object, index);
  return result.build();
}

export function filterFields(object: DwObject, keeps: (index: number) => boolean): DwObject {
  const kept = positionsOf(object).filter(keeps);
  return kept.length === object.size ? object : fieldsAt(object, kept);
}

/** An object without the fields that are `undefined`. */
export function objectOfPresent(fields: Readonly<Record<string, Value | undefined>>): DwObject {
  const result = new ObjectBuilder();
  for (const [name, value] of Object.entries(fields)) if (value !== undefined) result.add(name, value);
  return result.build();
}
