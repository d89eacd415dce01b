import type { Key } from '../../values/key.ts';
import { DwObject, EMPTY_OBJECT, ObjectBuilder } from '../../values/object.ts';
import { type Cursor, cursorOf, itemsOf, Sequence } from '../../values/sequence.ts';
import { Shape } from '../../values/shape.ts';
import type { DwArray, Value } from '../../values/value.ts';

/** Below this size, a copy is cheaper than sharing. */
const MAX_COPIED = 48;
const MAX_CHAINED = 16;

/** Where a growing array's items are kept. */
export interface SharedItems {
  readonly back: Value[];
  /** Items put in front, the latest last. */
  readonly front: Value[];
}

/**
 * A view of buffers that later arrays extend in place, so that adding to either end of an
 * accumulator does not copy it.
 */
export class GrowingArray extends Sequence {
  readonly shared: SharedItems;
  readonly frontLength: number;
  readonly backLength: number;

  constructor(shared: SharedItems) {
    super();
    this.shared = shared;
    this.frontLength = shared.front.length;
    this.backLength = shared.back.length;
  }

  override get knownLength(): number {
    return this.frontLength + this.backLength;
  }

  at(index: number): Value {
    const { front, back } = this.shared;
    return index < this.frontLength ? front[this.frontLength - 1 - index]! : back[index - this.frontLength]!;
  }

  plus(items: readonly Value[]): GrowingArray {
    const shared = this.extensible();
    for (const item of items) shared.back.push(item);
    return new GrowingArray(shared);
  }

  after(items: readonly Value[]): GrowingArray {
    const shared = this.extensible();
    for (const item of items.toReversed()) shared.front.push(item);
    return new GrowingArray(shared);
  }

  /** A copy, if another array has already extended the buffers. */
  private extensible(): SharedItems {
    const { front, back } = this.shared;
    if (front.length + back.length === this.knownLength) return this.shared;
    return { front: front.slice(0, this.frontLength), back: back.slice(0, this.backLength) };
  }

  protected start(): Cursor {
    const length = this.knownLength;
    let index = 0;
    return { next: () => (index < length ? this.at(index++) : undefined) };
  }
}

export function concatArrays(left: DwArray, right: DwArray): DwArray {
  if (left instanceof GrowingArray) return left.plus(itemsOf(right));
  if (right instanceof GrowingArray && Array.isArray(left)) return right.after(left);
  const isStreamed =
    left instanceof Sequence || (right instanceof Sequence && right.knownLength === undefined);
  const parts = isStreamed
    ? [left, right].flatMap((array) => (array instanceof Chained ? array.parts : [array]))
    : [];
  if (isStreamed && parts.length <= MAX_CHAINED) return new Chained(parts);
  const items = itemsOf(left);
  if (items.length === 0) return right;
  const joined = items.concat(itemsOf(right));
  return joined.length > MAX_COPIED ? new GrowingArray({ front: [], back: joined }) : joined;
}

/** A few arrays, one after another, of which some are streams. None of them is itself a chain. */
class Chained extends Sequence {
  readonly parts: readonly DwArray[];

  constructor(parts: readonly DwArray[]) {
    super();
    this.parts = parts;
  }

  protected start(): Cursor {
    let next = 0;
    return concatenated(() => this.parts[next++]);
  }
}

/** One pass over each of the arrays that `nextPart` gives. */
export function concatenated(nextPart: () => DwArray | undefined): Cursor {
  let part = cursorOf([]);
  return {
    next() {
      for (;;) {
        const item = part.next();
        if (item !== undefined) return item;
        const following = nextPart();
        if (following === undefined) return undefined;
        part = cursorOf(following);
      }
    },
  };
}

interface Fields {
  readonly names: string[];
  readonly values: Value[];
  readonly keys: (Key | undefined)[];
  readonly firstPositions: Map<string, number>;
}

/** Makes an object's fields those of its `copied()`. */
const COPIED_ON_DEMAND: PropertyDescriptorMap = Object.fromEntries(
  (['shape', 'values', 'keys'] as const).map((name) => [
    name,
    {
      get(this: { copied(): DwObject }): unknown {
        return this.copied()[name];
      },
    },
  ]),
);

/** The same for objects. Lookups by name use the shared fields; anything else takes a copy, once. */
export class GrowingObject extends DwObject {
  private readonly fields: Fields;
  private readonly length: number;
  private copy: DwObject | undefined = undefined;

  constructor(fields: Fields) {
    super(EMPTY_OBJECT.shape, EMPTY_OBJECT.values);
    this.fields = fields;
    this.length = fields.names.length;
    Object.defineProperties(this, COPIED_ON_DEMAND);
  }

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

  copied(): DwObject {
    const { names, values, keys } = this.fields;
    this.copy ??= new DwObject(
      Shape.of(names.slice(0, this.length)),
      values.slice(0, this.length),
      keys.length > 0 ? keys.slice(0, this.length) : undefined,
    );
    return this.copy;
  }
}

/** A few fields in front of a large object. A chain of these is copied once, when it is first read. */
class PrefixedObject extends DwObject {
  private readonly length: number;
  private head: DwObject;
  /** Let go of after the copy. */
  private tail: DwObject | undefined;

  constructor(head: DwObject, tail: DwObject) {
    super(EMPTY_OBJECT.shape, EMPTY_OBJECT.values);
    this.head = head;
    this.tail = tail;
    this.length = head.size + tail.size;
    Object.defineProperties(this, COPIED_ON_DEMAND);
  }

  override get size(): number {
    return this.length;
  }

  copied(): DwObject {
    if (this.tail === undefined) return this.head;
    const all = new ObjectBuilder().addAll(this.head);
    let rest = this.tail;
    for (; rest instanceof PrefixedObject && rest.tail; rest = rest.tail) all.addAll(rest.head);
    this.head = all.addAll(rest).build();
    this.tail = undefined;
    return this.head;
  }
}

export function concatObjects(left: DwObject, right: DwObject): DwObject {
  if (left.size > MAX_COPIED * 4) return GrowingObject.from(left).plus(right);
  if (right.size > MAX_COPIED * 4) return new PrefixedObject(left, right);
  return new ObjectBuilder().addAll(left).addAll(right).build();
}
