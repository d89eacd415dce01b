// MEL is the one place where values change: Mule 3 apps rely on every holder of a map or list seeing an edit.
import { readData } from '../../formats/index.ts';
import { Content } from '../../values/content.ts';
import { DwObject, EMPTY_OBJECT } from '../../values/object.ts';
import { isArray, itemsOf, Sequence } from '../../values/sequence.ts';
import { Shape } from '../../values/shape.ts';
import { Tagged, untag } from '../../values/tagged.ts';
import type { Data, Value } from '../../values/value.ts';
import { fieldsOf, storable } from './convert.ts';

interface OpenObject {
  shape: Shape;
  values: Value[];
  keys: undefined;
}

/** Past this, a map is taken to be a lookup table, and a new key no longer copies the others. */
const MAX_COPIED_KEYS = 64;

/** The first `count` keys of a list that only ever grows, and that belongs to one map. */
class GrowingShape extends Shape {
  readonly owner: DwObject;
  private readonly all: Map<string, number>;
  private readonly count: number;

  constructor(owner: DwObject, all: Map<string, number>) {
    super([]);
    this.owner = owner;
    this.all = all;
    this.count = all.size;
    let names: string[] | undefined;
    Object.defineProperty(this, 'names', { get: () => (names ??= [...all.keys()].slice(0, this.count)) });
  }

  override indexOf(name: string): number {
    const index = this.all.get(name) ?? -1;
    return index < this.count ? index : -1;
  }

  with(name: string): GrowingShape {
    return new GrowingShape(this.owner, this.all.set(name, this.count));
  }
}

/** Rows of one shape tend to gain the same key, and should share a shape afterwards too. */
const lastExtensions = new WeakMap<Shape, Shape>();

function extended(object: DwObject, name: string): Shape {
  const { shape } = object;
  const last = lastExtensions.get(shape);
  if (last?.names.at(-1) === name) return last;
  const names = [...shape.names, name];
  if (names.length > MAX_COPIED_KEYS && !shape.caseless) {
    const positions = new Map(names.map((key, index) => [key, index]));
    if (positions.size === names.length) return new GrowingShape(object, positions);
  }
  const next = shapeLike(shape, names);
  lastExtensions.set(shape, next);
  return next;
}

function shapeLike({ caseless }: Shape, names: string[]): Shape {
  return caseless ? new Shape(names, true) : Shape.of(names);
}

/** Returns the value that was there. The object must have come from `editable`. */
export function put(object: DwObject, name: string, data: Data): Value {
  const open = object as unknown as OpenObject;
  const { shape } = object;
  const index = shape.indexOf(name);
  const old = object.values[index] ?? null;
  const isOwn = shape instanceof GrowingShape && shape.owner === object;
  if (!isOwn) open.values = object.values.slice();
  if (index < 0) open.shape = isOwn ? shape.with(name) : extended(object, name);
  open.values[index < 0 ? object.size : index] = storable(data);
  return old;
}

export function remove(object: DwObject, name: string): Value {
  const open = object as unknown as OpenObject;
  const index = object.shape.indexOf(name);
  if (index < 0) return null;
  const old = object.values[index]!;
  open.shape = shapeLike(object.shape, object.shape.names.toSpliced(index, 1));
  open.values = object.values.toSpliced(index, 1);
  open.keys = undefined;
  return old;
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
