// Adds, replaces and removes an object's fields, without copying an accumulator at each step.
import type { Key } from '../../values/key.ts';
import { DwObject, EMPTY_OBJECT, ObjectBuilder } from '../../values/object.ts';
import { Shape } from '../../values/shape.ts';
import type { Value } from '../../values/value.ts';
import { filterFields } from '../library/fields.ts';

/** Up to this size a copy is cheaper than sharing: for any object, and for one of many like records. */
const MAX_COPIED_FIELDS = 12;
const MAX_COPIED_RECORD_FIELDS = 192;

interface Revision {
  readonly version: number;
  readonly value: Value;
  readonly earlier: Revision | undefined;
}

/** The fields of one name, from when it was added until it was taken away. */
interface Lifetime {
  readonly first: number;
  readonly earlier: Lifetime | undefined;
  count: number;
  /** The first version that lacks them. */
  end: number;
  /** The latest replacement for the value of the first of them. */
  revision: Revision | undefined;
}

/** Every field that any version of an object has had. */
class FieldLog {
  readonly keys: (string | Key)[] = [];
  readonly values: Value[] = [];
  readonly lifetimes: Lifetime[] = [];
  readonly latest = new Map<string, Lifetime>();
  hasPlainKeys = true;
  version = 0;
  /** Of the latest version. */
  size = 0;

  add({ shape, keys, values }: DwObject): this {
    this.version++;
    shape.names.forEach((name, index) => {
      let lifetime = this.latest.get(name);
      if (lifetime === undefined || lifetime.end <= this.version) {
        lifetime = {
          first: this.values.length,
          earlier: lifetime,
          count: 0,
          end: Infinity,
          revision: undefined,
        };
        this.latest.set(name, lifetime);
      }
      lifetime.count++;
      this.lifetimes.push(lifetime);
      this.keys.push(keys?.[index] ?? name);
      this.values.push(values[index]!);
    });
    this.hasPlainKeys &&= keys === undefined;
    this.size += values.length;
    return this;
  }

  /** The name must be present. */
  replace(name: string, value: Value): this {
    const lifetime = this.latest.get(name)!;
    lifetime.revision = { version: ++this.version, value, earlier: lifetime.revision };
    return this;
  }

  valueAt(index: number, version: number): Value {
    const lifetime = this.lifetimes[index]!;
    let revision = index === lifetime.first ? lifetime.revision : undefined;
    while (revision !== undefined && revision.version > version) revision = revision.earlier;
    return revision === undefined ? this.values[index]! : revision.value;
  }

  remove(names: readonly string[]): this {
    this.version++;
    for (const name of names) {
      const lifetime = this.latest.get(name);
      if (lifetime === undefined || lifetime.end <= this.version) continue;
      lifetime.end = this.version;
      this.size -= lifetime.count;
    }
    return this;
  }
}

/** An object whose fields are those of its `copied()`, which is called only when they are first needed. */
abstract class DeferredObject extends DwObject {
  private readonly length: number;

  static {
    for (const name of ['shape', 'values', 'keys'] as const) {
      Object.defineProperty(DeferredObject.prototype, name, {
        get(this: DeferredObject) {
          return this.copied()[name];
        },
        set() {},
      });
    }
  }

  constructor(length: number) {
    super(EMPTY_OBJECT.shape, EMPTY_OBJECT.values);
    this.length = length;
  }

  override get size(): number {
    return this.length;
  }

  protected abstract copied(): DwObject;
}

/** One version of a log. Lookups by name use the log; anything else takes a copy, once. */
export class GrowingObject extends DeferredObject {
  private readonly log: FieldLog;
  private readonly version: number;
  private readonly logLength: number;
  private copy: DwObject | undefined = undefined;

  constructor(log: FieldLog) {
    super(log.size);
    this.log = log;
    this.version = log.version;
    this.logLength = log.values.length;
  }

  /** A new one, if another object has already gone on from this version, or most of the log is dead. */
  static logOf(object: DwObject): FieldLog {
    const canGoOn = object instanceof GrowingObject && object.isLatest;
    return canGoOn && Math.max(object.version, object.logLength) <= object.size * 16 + 256
      ? object.log
      : new FieldLog().add(object);
  }

  get isLatest(): boolean {
    return this.version === this.log.version;
  }

  get hasPlainKeys(): boolean {
    return this.log.hasPlainKeys;
  }

  override get(name: string): Value | undefined {
    let lifetime = this.log.latest.get(name);
    while (lifetime !== undefined && lifetime.first >= this.logLength) lifetime = lifetime.earlier;
    return lifetime !== undefined && lifetime.end > this.version
      ? this.log.valueAt(lifetime.first, this.version)
      : undefined;
  }

  protected copied(): DwObject {
    if (this.copy !== undefined) return this.copy;
    const { keys, lifetimes } = this.log;
    const fields = new ObjectBuilder();
    for (let index = 0; index < this.logLength; index++) {
      if (lifetimes[index]!.end > this.version)
        fields.add(keys[index]!, this.log.valueAt(index, this.version));
    }
    this.copy = fields.build();
    return this.copy;
  }
}

/** A few fields in front of a large object. A chain of these is copied once, when it is first read. */
class PrefixedObject extends DeferredObject {
  private head: DwObject;
  /** Let go of after the copy. */
  private tail: DwObject | undefined;

  constructor(head: DwObject, tail: DwObject) {
    super(head.size + tail.size);
    this.head = head;
    this.tail = tail;
  }

  protected copied(): DwObject {
    if (this.tail === undefined) return this.head;
    const all = new ObjectBuilder().addAll(this.head);
    let rest = this.tail;
    for (; rest instanceof PrefixedObject && rest.tail; rest = rest.tail) all.addAll(rest.head);
    this.head = all.addAll(rest).build();
    this.tail = undefined;
    return this.head;
  }
}

const editedShapes = new WeakSet<Shape>();

/** Records share their shape, whereas an accumulator has a new one at every step. */
function isAccumulator(object: DwObject): boolean {
  if ((object instanceof GrowingObject && object.isLatest) || object.size > MAX_COPIED_RECORD_FIELDS)
    return true;
  if (object.size <= MAX_COPIED_FIELDS || editedShapes.has(object.shape)) return false;
  editedShapes.add(object.shape);
  return true;
}

export function concatObjects(left: DwObject, right: DwObject): DwObject {
  if (right.size > MAX_COPIED_RECORD_FIELDS && left.size <= MAX_COPIED_RECORD_FIELDS) {
    return new PrefixedObject(left, right);
  }
  if (isAccumulator(left)) return new GrowingObject(GrowingObject.logOf(left).add(right));
  return new ObjectBuilder().addAll(left).addAll(right).build();
}

/** Whether a name can only match exactly, and no key has a namespace or attributes. */
export function hasPlainKeys(object: DwObject): boolean {
  return object instanceof GrowingObject ? object.hasPlainKeys : !object.keys && !object.shape.caseless;
}

/** Replaces the first value under the name, or adds one at the end. The keys must be plain. */
export function withField(object: DwObject, name: string, value: Value): DwObject {
  if (object.get(name) === undefined) return concatObjects(object, new DwObject(new Shape([name]), [value]));
  if (object instanceof GrowingObject && object.isLatest) {
    return new GrowingObject(GrowingObject.logOf(object).replace(name, value));
  }
  return new DwObject(object.shape, object.values.with(object.shape.indexOf(name), value));
}

export function withoutNames(object: DwObject, names: readonly string[]): DwObject {
  if (object instanceof GrowingObject && object.isLatest)
    return new GrowingObject(GrowingObject.logOf(object).remove(names));
  const [own, unwanted] = [object.shape.names, new Set(names)];
  return filterFields(object, (index) => !unwanted.has(own[index]!));
}
