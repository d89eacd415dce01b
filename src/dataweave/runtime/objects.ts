// What object literals and patterns need.
import { Key, Namespace } from '../../values/key.ts';
import { DwObject, ObjectBuilder } from '../../values/object.ts';
import { isArray } from '../../values/sequence.ts';
import { Shape } from '../../values/shape.ts';
import { StreamedObject } from '../../values/streamed-object.ts';
import { untag } from '../../values/tagged.ts';
import type { Value } from '../../values/value.ts';
import { coerce, toText } from './coerce.ts';
import { concatObjects, isLarge } from './edit-object.ts';
import { filterFields, valueAt } from './fields.ts';
import { RuntimeError } from './runtime-error.ts';
import { forEachItem, isStream, mapItems } from './streams.ts';
import { typeNameOf } from './type-name.ts';

const MAX_SHAPES_OF_ONE_PLACE = 256;

/** `(name): value` */
export function keyOf(name: Value): string | Key {
  if (typeof name === 'string') return name;
  const plain = untag(name);
  return plain instanceof Key ? plain : toText(name);
}

/** `prefix#name @(attributes): value`. A key from data keeps whichever of the two is not given. */
export function qualifiedKey(name: Value, namespace: Value, attributes?: DwObject): Key {
  const key = keyOf(name);
  const base = typeof key === 'string' ? new Key(key) : key;
  const given = namespace === null ? base.namespace : namespaceOf(namespace);
  return new Key(base.name, given, attributes ?? base.attributes);
}

function namespaceOf(value: Value): Namespace {
  const plain = untag(value);
  if (!(plain instanceof DwObject)) return coerce(plain, 'Namespace') as Namespace;
  return new Namespace(toText(plain.get('prefix') ?? ''), toText(plain.get('uri') ?? null));
}

/** Makes `{ (key): value }` for one place in a script. Where the keys are ids, sharing shapes would only cost. */
export function singleFieldMaker(): (key: string | Key, value: Value) => DwObject {
  const shapes = new Map<string, Shape>();
  return (key, value) => {
    const name = typeof key === 'string' ? key : key.name;
    const keys = typeof key === 'string' || key.isPlain ? undefined : [key];
    if (shapes.size < MAX_SHAPES_OF_ONE_PLACE && !shapes.has(name)) shapes.set(name, Shape.of([name]));
    return new DwObject(shapes.get(name) ?? new Shape([name]), [value], keys);
  };
}

/**
 * For a literal with `(value)` in it. In `{ (all), (key): value }`, a large `all` is extended, not copied.
 * A stream is left unread.
 */
export class SpreadingBuilder {
  private earlier: DwObject | undefined = undefined;
  private latest = new ObjectBuilder();

  add(key: string | Key, value: Value): void {
    this.latest.add(key, value);
  }

  /** `objectFor` spreads an item of a stream, later, so it is what names the place of a failure. */
  spread(value: Value, objectFor: (item: Value) => Value = spreadObject): void {
    const plain = untag(value);
    if (plain instanceof DwObject) this.addAll(plain);
    else if (isStream(plain)) this.append(new StreamedObject([mapItems(plain, objectFor)]));
    else if (isArray(plain)) forEachItem(plain, (item) => this.spread(item, objectFor));
    else if (plain !== null) {
      const message = `Expected an object or an array of objects in the brackets, but got ${typeNameOf(plain)}`;
      throw new RuntimeError(message, 'TypeMismatchException');
    }
  }

  build(): DwObject {
    const latest = this.latest.build();
    return this.earlier ? concatObjects(this.earlier, latest) : latest;
  }

  private addAll(object: DwObject): void {
    if (StreamedObject.isUnread(object) || (!this.earlier && isLarge(object))) this.append(object);
    else this.latest.addAll(object);
  }

  private append(object: DwObject): void {
    const head = this.build();
    this.earlier = !this.earlier && head.size === 0 ? object : concatObjects(head, object);
    this.latest = new ObjectBuilder();
  }
}

/** `{ (value) }` */
export function spreadObject(value: Value): DwObject {
  if (value instanceof DwObject) return value;
  const builder = new SpreadingBuilder();
  builder.spread(value);
  return builder.build();
}

/** For `case {key: value ~ rest}`. */
export function firstAndRest(object: DwObject): Value[] | undefined {
  if (object.size === 0) return undefined;
  return [object.keyAt(0), valueAt(object, 0), filterFields(object, (index) => index > 0)];
}
