// What object literals and patterns need.
import { Key, Namespace } from '../../values/key.ts';
import { DwObject, type ObjectBuilder } from '../../values/object.ts';
import { isArray } from '../../values/sequence.ts';
import { untag } from '../../values/tagged.ts';
import type { Value } from '../../values/value.ts';
import { filterFields, valueAt } from '../library/fields.ts';
import { forEachItem } from '../library/streams.ts';
import { coerce, toText } from './coerce.ts';
import { RuntimeError } from './runtime-error.ts';
import { typeNameOf } from './type-name.ts';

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

/** `{ (value) }` */
export function spreadInto(builder: ObjectBuilder, value: Value): ObjectBuilder {
  const plain = untag(value);
  if (plain instanceof DwObject) builder.addAll(plain);
  else if (isArray(plain)) forEachItem(plain, (item) => spreadInto(builder, item));
  else if (plain !== null) {
    const message = `Expected an object or an array of objects in the brackets, but got ${typeNameOf(plain)}`;
    throw new RuntimeError(message, 'TypeMismatchException');
  }
  return builder;
}

/** For `case {key: value ~ rest}`. */
export function firstAndRest(object: DwObject): Value[] | undefined {
  if (object.size === 0) return undefined;
  return [object.keyAt(0), valueAt(object, 0), filterFields(object, (index) => index > 0)];
}
