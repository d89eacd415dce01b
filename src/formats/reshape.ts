/** Changes to an object that several writers offer as options. */
import { DataError } from '../values/data-error.ts';
import { DwObject, ObjectBuilder } from '../values/object.ts';
import { PagedObject } from '../values/paged-object.ts';
import { cursorOf, Sequence } from '../values/sequence.ts';
import { Shape } from '../values/shape.ts';
import { StreamedObject } from '../values/streamed-object.ts';
import { untag } from '../values/tagged.ts';
import type { DwArray, Value } from '../values/value.ts';
import { ITEMS_PER_STEP } from './limits.ts';
import type { Options } from './options.ts';
import { kindOf } from './scalar-text.ts';

const MAX_SEARCHED_DEPTH = 6;

/** One field for each name, where the name first came. `merge` gives the value of a repeated one. */
export function mergeDuplicates(object: DwObject, merge: (values: Value[]) => Value): DwObject {
  if (!object.shape.hasDuplicates) return object;
  const groups = new Map<string, Value[]>();
  object.shape.names.forEach((name, index) => {
    if (!groups.has(name)) groups.set(name, []);
    groups.get(name)!.push(object.values[index]!);
  });
  const values = [...groups.values()].map((group) => (group.length === 1 ? group[0]! : merge(group)));
  return new DwObject(Shape.of([...groups.keys()], object.shape.caseless), values);
}

/** `writeAttributes`: attributes become `@name` fields of the value, and a simple value moves to `__text`. */
export function attributesAsFields(object: DwObject): DwObject {
  const { keys } = object;
  if (keys === undefined) return object;
  const values = object.values.map((value, index) => {
    const attributes = keys[index]?.attributes;
    if (!attributes?.size) return value;
    const fields = new ObjectBuilder();
    for (const [name, attribute] of attributes.entries()) fields.add(`@${name}`, attribute);
    const plain = untag(value);
    return (plain instanceof DwObject ? fields.addAll(plain) : fields.add('__text', value)).build();
  });
  return new DwObject(object.shape, values);
}

export interface NullSkipping {
  readonly inArrays: boolean;
  readonly inObjects: boolean;
}

/** `skipNullOn`. DataWeave 1.0 also calls an array's items elements, and an object's fields attributes. */
export function nullSkipping(options: Options): NullSkipping {
  const where = options.choice('skipNullOn', ['arrays', 'objects', 'everywhere', 'elements', 'attributes']);
  return {
    inArrays: where === 'arrays' || where === 'elements' || where === 'everywhere',
    inObjects: where === 'objects' || where === 'attributes' || where === 'everywhere',
  };
}

/** Whether the value may take long enough to write that the writer should pause inside it. */
export function isLong(value: Value, depth = 0): boolean {
  if (typeof value !== 'object' || value === null || depth > MAX_SEARCHED_DEPTH) return false;
  const plain = untag(value);
  if (plain instanceof Sequence || plain instanceof PagedObject || plain instanceof StreamedObject)
    return true;
  if (Array.isArray(plain)) return plain.length > ITEMS_PER_STEP;
  if (!(plain instanceof DwObject)) return false;
  return plain.size > ITEMS_PER_STEP || plain.values.some((field) => isLong(field, depth + 1));
}

/** For writers that are not on a hot path. */
export function* eachItem(array: DwArray): Generator<Value, void> {
  const cursor = cursorOf(array);
  for (let item = cursor.next(); item !== undefined; item = cursor.next()) yield item;
}

/** `what` starts the message for any other value. */
export function requireObject(value: Value, what: string): DwObject {
  const plain = untag(value);
  if (plain instanceof DwObject) return plain;
  throw new DataError(`${what} must be an Object, not ${kindOf(plain)}`);
}
