// The successive values of an accumulator share one log of fields, so that a step does not copy them.
import { DeferredObject } from '../../values/deferred-object.ts';
import type { Key } from '../../values/key.ts';
import { type DwObject, ObjectBuilder } from '../../values/object.ts';
import type { Value } from '../../values/value.ts';
import { RuntimeError } from './runtime-error.ts';

/** Stops a recursion that adds to an object without end, before it takes all memory. */
const MAX_FIELDS = 2_000_000;

/** Later than any version. Unlike `Infinity`, it is stored without a box. */
const NEVER = 2 ** 30;

interface Revision {
  readonly version: number;
  readonly value: Value;
  readonly earlier: Revision | undefined;
}

class Field {
  readonly key: string | Key;
  /** The first version that has it. */
  readonly start: number;
  /** The first version that lacks it. */
  end = NEVER;
  /** The field that was the first of this name before this one was. */
  earlier: Field | undefined = undefined;
  /** Links the fields that were added behind one of the same name. */
  duplicate: Field | undefined = undefined;
  private readonly original: Value;
  private revision: Revision | undefined = undefined;

  constructor(key: string | Key, value: Value, start: number) {
    this.key = key;
    this.original = value;
    this.start = start;
  }

  valueIn(version: number): Value {
    let { revision } = this;
    while (revision !== undefined && revision.version > version) revision = revision.earlier;
    return revision === undefined ? this.original : revision.value;
  }

  revise(value: Value, version: number): void {
    this.revision = { version, value, earlier: this.revision };
  }
}

/** Every field that any version of an object has had. Each edit makes a version. */
class FieldLog {
  /** Fields put in front, the latest last. */
  readonly front: Field[] = [];
  readonly back: Field[] = [];
  hasPlainKeys = true;
  version = 0;
  /** Of the latest version. */
  size = 0;
  private readonly firstByName = new Map<string, Field>();

  append(object: DwObject): GrowingObject {
    this.makeRoomFor(object);
    object.shape.names.forEach((name, index) => {
      const field = this.fieldOf(object, index);
      const first = this.firstByName.get(name);
      if (first?.end === NEVER) {
        field.duplicate = first.duplicate;
        first.duplicate = field;
      } else {
        field.earlier = first;
        this.firstByName.set(name, field);
      }
      this.back.push(field);
    });
    return new GrowingObject(this);
  }

  prepend(object: DwObject): GrowingObject {
    this.makeRoomFor(object);
    for (let index = object.size - 1; index >= 0; index--) {
      const name = object.shape.names[index]!;
      const field = this.fieldOf(object, index);
      field.earlier = this.firstByName.get(name);
      this.firstByName.set(name, field);
      this.front.push(field);
    }
    return new GrowingObject(this);
  }

  /** The name must be present. */
  replace(name: string, value: Value): GrowingObject {
    this.firstByName.get(name)!.revise(value, ++this.version);
    return new GrowingObject(this);
  }

  remove(names: readonly string[]): GrowingObject {
    this.version++;
    for (const name of names) {
      for (let first = this.firstByName.get(name); first?.end === NEVER; first = first.earlier) {
        for (let field: Field | undefined = first; field; field = field.duplicate) {
          field.end = this.version;
          this.size--;
        }
      }
    }
    return new GrowingObject(this);
  }

  firstNamed(name: string, version: number): Field | undefined {
    let field = this.firstByName.get(name);
    while (field !== undefined && field.start > version) field = field.earlier;
    return field !== undefined && field.end > version ? field : undefined;
  }

  /** Whether most of it is about fields and values that have gone. */
  get isStale(): boolean {
    return Math.max(this.version, this.front.length + this.back.length) > this.size * 16 + 256;
  }

  private makeRoomFor({ size, keys }: DwObject): void {
    if (this.size + size > MAX_FIELDS) {
      throw new RuntimeError(`An object that is built by adding to it may have at most ${MAX_FIELDS} fields`);
    }
    this.version++;
    this.size += size;
    this.hasPlainKeys &&= keys === undefined;
  }

  private fieldOf({ shape, keys, values }: DwObject, index: number): Field {
    return new Field(keys?.[index] ?? shape.names[index]!, values[index]!, this.version);
  }
}

/** One version of a log. Look-ups by name use the log; anything else takes a copy, once. */
export class GrowingObject extends DeferredObject {
  private readonly log: FieldLog;
  private readonly version: number;
  private readonly length: number;
  private readonly frontLength: number;
  private readonly backLength: number;

  constructor(log: FieldLog) {
    super();
    this.log = log;
    this.version = log.version;
    this.length = log.size;
    this.frontLength = log.front.length;
    this.backLength = log.back.length;
  }

  /** A log whose latest version is the object: its own, unless another object has already gone on from it. */
  static logOf(object: DwObject): FieldLog {
    if (object instanceof GrowingObject && object.isLatest && !object.log.isStale) return object.log;
    const log = new FieldLog();
    log.append(object);
    return log;
  }

  override get size(): number {
    return this.length;
  }

  get isLatest(): boolean {
    return this.version === this.log.version;
  }

  get hasPlainKeys(): boolean {
    return this.log.hasPlainKeys;
  }

  override get(name: string): Value | undefined {
    return this.log.firstNamed(name, this.version)?.valueIn(this.version);
  }

  /** The key of the first field with this name, if it has a namespace or attributes. */
  qualifiedKey(name: string): Key | undefined {
    const key = this.log.firstNamed(name, this.version)?.key;
    return typeof key === 'string' ? undefined : key;
  }

  protected copied(): DwObject {
    const { log, version } = this;
    const builder = new ObjectBuilder();
    const add = (field: Field): void => {
      if (version < field.end) builder.add(field.key, field.valueIn(version));
    };
    for (let index = this.frontLength - 1; index >= 0; index--) add(log.front[index]!);
    for (let index = 0; index < this.backLength; index++) add(log.back[index]!);
    return builder.build();
  }
}
