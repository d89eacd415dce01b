// Adds, replaces and removes an object's fields. A record is copied; an accumulator is not.
import { DwObject, ObjectBuilder } from '../../values/object.ts';
import { Shape } from '../../values/shape.ts';
import { StreamedObject } from '../../values/streamed-object.ts';
import type { Value } from '../../values/value.ts';
import { filterFields } from './fields.ts';
import { GrowingObject } from './growing-object.ts';

/** Up to this size a copy is cheaper than sharing: for any object, and for one of many like records. */
const MAX_COPIED_FIELDS = 12;
const MAX_RECORD_FIELDS = 192;

/** A large object is taken for an accumulator once it is the result of so many edits in a row. */
const EDITS_BEFORE_SHARING = 4;

const editCounts = new WeakMap<DwObject, number>();
const extendedShapes = new WeakSet<Shape>();

export function isLarge(object: DwObject): boolean {
  return object.size > MAX_RECORD_FIELDS;
}

function isAccumulator(object: DwObject): boolean {
  if (object instanceof GrowingObject) return object.isLatest;
  return isLarge(object) && (editCounts.get(object) ?? 0) >= EDITS_BEFORE_SHARING;
}

/** Records share their shape, whereas an object that is growing has a new one at every step. */
function hasNewShape(object: DwObject): boolean {
  if (object.size <= MAX_COPIED_FIELDS || isLarge(object) || extendedShapes.has(object.shape)) return false;
  extendedShapes.add(object.shape);
  return true;
}

function countedAsEdit(original: DwObject, copy: DwObject): DwObject {
  if (isLarge(copy) && copy !== original) editCounts.set(copy, (editCounts.get(original) ?? 0) + 1);
  return copy;
}

export function concatObjects(left: DwObject, right: DwObject): DwObject {
  const streamed = StreamedObject.joined(left, right);
  if (streamed) return streamed;
  if (left.size < right.size && isAccumulator(right)) return GrowingObject.logOf(right).prepend(left);
  if (isAccumulator(left) || hasNewShape(left)) return GrowingObject.logOf(left).append(right);
  const copy = new ObjectBuilder().addAll(left).addAll(right).build();
  return countedAsEdit(left.size < right.size ? right : left, copy);
}

/** Whether a name can only match exactly, and no key has a namespace or attributes. */
export function hasPlainKeys(object: DwObject): boolean {
  return object instanceof GrowingObject ? object.hasPlainKeys : !object.keys && !object.shape.caseless;
}

/** Replaces the first value under the name, or adds one at the end. The keys must be plain. */
export function withField(object: DwObject, name: string, value: Value): DwObject {
  if (object.get(name) === undefined) return concatObjects(object, new DwObject(new Shape([name]), [value]));
  if (isAccumulator(object)) return GrowingObject.logOf(object).replace(name, value);
  const { shape, values } = object;
  return countedAsEdit(object, new DwObject(shape, values.with(shape.indexOf(name), value)));
}

export function withoutNames(object: DwObject, names: readonly string[]): DwObject {
  if (isAccumulator(object)) return GrowingObject.logOf(object).remove(names);
  const unwanted = new Set(names);
  const copy = filterFields(object, (index) => !unwanted.has(object.shape.names[index]!));
  return countedAsEdit(object, copy);
}
