// MEL is the one place where values change: Mule 3 apps rely on every holder of a map or list seeing an edit.
import { readData } from '../../formats/index.ts';
import { Content } from '../../values/content.ts';
import { DwObject, EMPTY_OBJECT } from '../../values/object.ts';
import { isArray, itemsOf, Sequence } from '../../values/sequence.ts';
import { Shape } from '../../values/shape.ts';
import { Tagged, untag } from '../../values/tagged.ts';
import type { Data, Value } from '../../values/value.ts';
import { fieldsOf, storable } from './convert.ts';
import { OwnedShape } from './large-map.ts';

interface OpenObject {
  shape: Shape;
  values: Value[];
  keys: undefined;
}

/** Past this, a map is taken to be a look-up table rather than a row. */
const MAX_COPIED_KEYS = 128;

/** Rows of one shape tend to gain the same key, and should share a shape afterwards too. */
const lastExtensions = new WeakMap<Shape, Shape>();

function extended(shape: Shape, name: string): Shape {
  const last = lastExtensions.get(shape);
  if (last?.names.at(-1) === name) return last;
  const next = shapeLike(shape, [...shape.names, name]);
  lastExtensions.set(shape, next);
  return next;
}

function shapeLike({ caseless }: Shape, names: string[]): Shape {
  return caseless ? new Shape(names, true) : Shape.of(names);
}

/** Gives the object values that nothing shares. A large one keeps them for later edits, and has its shape returned. */
function takeOver(object: DwObject): OwnedShape | undefined {
  const open = object as unknown as OpenObject;
  const { shape } = object;
  if (shape instanceof OwnedShape && shape.owner === object) return shape;
  open.values = object.values.slice();
  if (object.size <= MAX_COPIED_KEYS || shape.caseless || shape.hasDuplicates) return undefined;
  return OwnedShape.for(object);
}

/** Returns the value that was there. The object must have come from `editable`. */
export function put(object: DwObject, name: string, data: Data): Value {
  const open = object as unknown as OpenObject;
  const value = storable(data);
  const index = object.shape.indexOf(name);
  const old = object.values[index] ?? null;
  const owned = takeOver(object);
  if (index < 0) open.shape = owned?.with(name) ?? extended(object.shape, name);
  else if (owned) open.shape = owned;
  open.values[index < 0 ? object.size : index] = value;
  return old;
}

export function remove(object: DwObject, name: string): Value {
  const open = object as unknown as OpenObject;
  const { shape } = object;
  const index = shape.indexOf(name);
  if (index < 0) return null;
  open.shape = takeOver(object)?.without(name) ?? shapeLike(shape, shape.names.toSpliced(index, 1));
  open.keys = undefined;
  return open.values.splice(index, 1)[0]!;
}

export function clear(object: DwObject): void {
  Object.assign(object, { shape: EMPTY_OBJECT.shape, values: [], keys: undefined });
}

export function newMap(): DwObject {
  return new DwObject(EMPTY_OBJECT.shape, []);
}

/** The same data, unless it is shared, lazy or unparsed: then a copy, which the caller puts in its place. */
export function editable(data: Data): Data {
  if (Array.isArray(data)) return data;
  if (data instanceof DwObject) {
    const isOpen = data.constructor === DwObject && data !== EMPTY_OBJECT;
    return isOpen ? data : new DwObject(data.shape, fieldsOf(data).map(storable));
  }
  if (data instanceof Sequence) return [...itemsOf(data)];
  if (!(data instanceof Content || data instanceof Tagged)) return data;
  const value = untag(readData(data));
  return isArray(value) || value instanceof DwObject ? editable(detached(value)) : data;
}

/** A copy that shares no map or list with the original. A lazy array is read afresh on each pass anyway. */
export function detached<T extends Data>(data: T): T {
  if (Array.isArray(data)) return data.map(detached) as Data as T;
  if (!(data instanceof DwObject) || data.constructor !== DwObject) return data;
  return new DwObject(data.shape, data.values.map(detached), data.keys) as T;
}
