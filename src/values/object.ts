import { Key } from './key.ts';
import { Shape } from './shape.ts';
import type { Value } from './value.ts';

/** An ordered multimap: a shared shape, and one value for each of its names. */
export class DwObject {
  // With `declare`, each is set once and not twice, and a subclass can compute it on demand.
  declare readonly shape: Shape;
  declare readonly values: readonly Value[];
  /** Present only where some key has a namespace or attributes; plain keys leave a gap. */
  declare readonly keys: readonly (Key | undefined)[] | undefined;

  constructor(shape: Shape, values: readonly Value[], keys?: readonly (Key | undefined)[]) {
    this.shape = shape;
    this.values = values;
    this.keys = keys;
  }

  get size(): number {
    return this.values.length;
  }

  /** The first value under this name. */
  get(name: string): Value | undefined {
    const index = this.shape.indexOf(name);
    return index < 0 ? undefined : this.values[index];
  }

  keyAt(index: number): Key {
    return this.keys?.[index] ?? new Key(this.shape.names[index]!);
  }

  entries(): [name: string, value: Value][] {
    return this.shape.names.map((name, index) => [name, this.values[index]!]);
  }
}

export const EMPTY_OBJECT: DwObject = new DwObject(Shape.of([]), []);

/** An object with keys known in advance. Where speed matters, keep the `Shape` and call the constructor. */
export function objectOf(fields: Readonly<Record<string, Value>>): DwObject {
  return new DwObject(Shape.of(Object.keys(fields)), Object.values(fields));
}

/** Builds an object whose keys come from data. */
export class ObjectBuilder {
  private readonly names: string[] = [];
  private readonly values: Value[] = [];
  private keys: (Key | undefined)[] | undefined = undefined;

  add(key: string | Key, value: Value): this {
    if (typeof key !== 'string' && !key.isPlain) {
      this.keys ??= [];
      this.keys[this.names.length] = key;
    }
    this.names.push(typeof key === 'string' ? key : key.name);
    this.values.push(value);
    return this;
  }

  /** Copies one field of another object, with its key's namespace and attributes. */
  addField(from: DwObject, index: number, value: Value = from.values[index]!): this {
    return this.add(from.keys?.[index] ?? from.shape.names[index]!, value);
  }

  addAll(from: DwObject): this {
    for (let index = 0; index < from.size; index++) this.addField(from, index);
    return this;
  }

  build(): DwObject {
    return new DwObject(Shape.of(this.names), this.values, this.keys);
  }
}
