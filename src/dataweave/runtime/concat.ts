import type { Key } from '../../values/key.ts';
import { DwObject, EMPTY_OBJECT, ObjectBuilder } from '../../values/object.ts';
import { type Cursor, cursorOf, itemsOf, Sequence } from '../../values/sequence.ts';
import { Shape } from '../../values/shape.ts';
import type { DwArray, Value } from '../../values/value.ts';

/** Below this size, a copy is cheaper than sharing. */
const MAX_COPIED = 48;

/**
 * The first `length` items of a buffer that later arrays extend in place, so that adding to an
 * accumulator does not copy it.
 */
export class GrowingArray extends Sequence {
  private readonly buffer: Value[];
  private readonly length: number;

  constructor(buffer: Value[]) {
    super();
    this.buffer = buffer;
    this.length = buffer.length;
  }

  override get knownLength(): number {
    return this.length;
  }

  at(index: number): Value {
    return this.buffer[index]!;
  }

  plus(items: readonly Value[]): GrowingArray {
    const buffer = this.buffer.length === this.length ? this.buffer : this.buffer.slice(0, this.length);
    for (const item of items) buffer.push(item);
    return new GrowingArray(buffer);
  }

  protected start(): Cursor {
    let index = 0;
    return { next: () => (index < this.length ? this.buffer[index++] : undefined) };
  }
}

export function concatArrays(left: DwArray, right: DwArray): DwArray {
  if (left instanceof GrowingArray) return left.plus(itemsOf(right));
  if (left instanceof Sequence && !(left instanceof Chained)) return new Chained(left, right);
  const items = itemsOf(left);
  if (items.length === 0) return right;
  const joined = items.concat(itemsOf(right));
  return joined.length > MAX_COPIED ? new GrowingArray(joined) : joined;
}

/** A stream with more after it. It is never itself extended, so chains cannot grow deep. */
class Chained extends Sequence {
  private readonly parts: readonly [DwArray, DwArray];

  constructor(first: DwArray, second: DwArray) {
    super();
    this.parts = [first, second];
  }

  protected start(): Cursor {
    const first = cursorOf(this.parts[0]);
    let second: Cursor | undefined;
    return {
      next: () => {
        const item = second ? undefined : first.next();
        if (item !== undefined) return item;
        second ??= cursorOf(this.parts[1]);
        return second.next();
      },
    };
  }
}

interface Fields {
  readonly names: string[];
  readonly values: Value[];
  readonly keys: (Key | undefined)[];
  readonly firstPositions: Map<string, number>;
}

/** The same for objects. Lookups by name use the shared fields; anything else takes a copy, once. */
export class GrowingObject extends DwObject {
  private readonly fields: Fields;
  private readonly length: number;
  private copy: DwObject | undefined = undefined;

  constructor(fields: Fields) {
    super(EMPTY_OBJECT.shape, EMPTY_OBJECT.values);
    this.fields = fields;
    this.length = fields.names.length;
    Object.defineProperties(this, GrowingObject.COPIED_ON_DEMAND);
  }

  private static readonly COPIED_ON_DEMAND: PropertyDescriptorMap = Object.fromEntries(
    (['shape', 'values', 'keys'] as const).map((name) => [
      name,
      {
        get(this: GrowingObject): unknown {
          return this.copied()[name];
        },
      },
    ]),
  );

  static from(object: DwObject): GrowingObject {
    if (object instanceof GrowingObject && object.fields.names.length === object.length) return object;
    return new GrowingObject({ names: [], values: [], keys: [], firstPositions: new Map() }).plus(object);
  }

  override get size(): number {
    return this.length;
  }

  get hasPlainKeys(): boolean {
    return this.fields.keys.length === 0;
  }

  override get(name: string): Value | undefined {
    const index = this.fields.firstPositions.get(name);
    return index !== undefined && index < this.length ? this.fields.values[index] : undefined;
  }

  plus(other: DwObject): GrowingObject {
    const { names, values, keys, firstPositions } = this.fields;
    other.shape.names.forEach((name, index) => {
      if (!firstPositions.has(name)) firstPositions.set(name, names.length);
      if (other.keys?.[index]) keys[names.length] = other.keys[index];
      names.push(name);
      values.push(other.values[index]!);
    });
    return new GrowingObject(this.fields);
  }

  private copied(): DwObject {
    const { names, values, keys } = this.fields;
    this.copy ??= new DwObject(
      Shape.of(names.slice(0, this.length)),
      values.slice(0, this.length),
      keys.length > 0 ? keys.slice(0, this.length) : undefined,
    );
    return this.copy;
  }
}

export function concatObjects(left: DwObject, right: DwObject): DwObject {
  if (left.size > MAX_COPIED * 4) return GrowingObject.from(left).plus(right);
  return new ObjectBuilder().addAll(left).addAll(right).build();
}
