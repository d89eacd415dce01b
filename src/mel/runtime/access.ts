import { countItems } from '../../dataweave/runtime/streams.ts';
import { readData, toText } from '../../formats/index.ts';
import { Binary } from '../../values/binary.ts';
import { Content } from '../../values/content.ts';
import { DataError } from '../../values/data-error.ts';
import { DataObject } from '../../values/data-object.ts';
import { isNumber } from '../../values/decimal.ts';
import { DwObject } from '../../values/object.ts';
import { type Cursor, cursorOf, isArray, itemsOf } from '../../values/sequence.ts';
import type { Shape } from '../../values/shape.ts';
import { Tagged, untag } from '../../values/tagged.ts';
import type { Data, Value } from '../../values/value.ts';
import { ATTACHMENT_METHODS, Attachment } from '../library/attachment.ts';
import { EDITING_METHODS, entriesOf, ScopeView } from '../library/collections.ts';
import { findMethod } from '../library/methods.ts';
import { describe, integer, list, plain, storable, text } from './convert.ts';
import { editable, put } from './edit.ts';
import { checkIndex, JavaObject, nullPointer } from './java-object.ts';

/** One `.name` in an expression. Compiled code reads the value directly while the shape stays the same. */
export class MemberSite {
  shape: Shape | null = null;
  index = 0;
  private readonly name: string;
  private readonly nullSafe: boolean;

  constructor(name: string, nullSafe: boolean) {
    this.name = name;
    this.nullSafe = nullSafe;
  }

  read(target: Data): Data {
    if (target instanceof DwObject && !(target instanceof DataObject)) {
      const index = target.shape.indexOf(this.name);
      if (index >= 0) {
        this.shape = target.shape;
        this.index = index;
        return target.values[index]!;
      }
    }
    if (!this.nullSafe) return member(target, this.name);
    return target === null ? null : (findMember(target, this.name) ?? null);
  }
}

function member(target: Data, name: string): Data {
  if (target === null) throw nullPointer(`"${name}" cannot be read from null`);
  const found = findMember(target, name);
  if (found !== undefined) return found;
  throw new DataError(`${describe(plain(target))} has no property "${name}"`.replace(/^a/, 'A'));
}

export function findMember(target: Data, name: string): Data | undefined {
  if (target instanceof ScopeView) return target.get(name) ?? null;
  if (target instanceof DwObject) {
    const field = target instanceof DataObject ? target.dataOf(name) : target.get(name);
    if (field !== undefined) return field;
    return name === 'class' ? getter(target, name)! : null;
  }
  if (name === 'length' && isArray(target)) return countItems(target);
  const body = target instanceof Content ? target.body : target;
  if (name === 'length' && body instanceof Binary) return body.length;
  if (target instanceof Tagged) return findMember(target.value, name);
  if (!(target instanceof Content)) return getter(target, name);
  const ofAttachment = target instanceof Attachment && ATTACHMENT_METHODS.get(`get${capitalise(name)}`);
  if (ofAttachment && ofAttachment.length === 1) return ofAttachment(target);
  const ofText = findMethod('', ...getterNames(name)) ? getter(toText(target), name) : undefined;
  return ofText ?? findMember(readData(target), name);
}

function getter(target: Value, name: string): Data | undefined {
  const method = EDITING_METHODS.has(name) ? undefined : findMethod(target, ...getterNames(name));
  return method && method.length <= 1 ? method(target as never) : undefined;
}

function getterNames(name: string): string[] {
  const capitalised = capitalise(name);
  return [`get${capitalised}`, `is${capitalised}`, name];
}

function capitalise(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1);
}

export function item(target: Data, key: Data): Data {
  if (Array.isArray(target) && typeof key === 'number') {
    return target[checkIndex(Math.trunc(key), target.length)]!;
  }
  if (target instanceof DwObject && !(target instanceof DataObject)) return target.get(text(key)) ?? null;
  if (target instanceof ScopeView || !isNumber(plain(key))) return member(target, text(key));
  const value = untag(readData(target));
  if (isArray(value)) return item(itemsOf(value), integer(key));
  if (typeof value === 'string') return value[checkIndex(integer(key), value.length)]!;
  if (!(value instanceof Binary)) return member(value, text(key));
  const index = checkIndex(integer(key), value.length);
  return value.bytes(index, index + 1).readInt8();
}

/** `target[key] = data` and `target.key = data`, on a target that came from `editable`. */
export function setItem(target: Data, key: Data, data: Data): Data {
  if (target instanceof ScopeView) target.set(text(key), data);
  else if (target instanceof DwObject) put(target, text(key), data);
  else if (Array.isArray(target))
    (target as Value[])[checkIndex(integer(key), target.length)] = storable(data);
  else {
    if (target === null) throw nullPointer(`"${text(key)}" cannot be set on null`);
    const setter = target instanceof JavaObject && findMethod(target, `set${capitalise(text(key))}`);
    if (!setter) throw new DataError(`"${text(key)}" cannot be set on ${describe(plain(target))}`);
    setter(target as never, data);
  }
  return data;
}

/** `target[key]`, in a form that can be edited in place. */
export function editableItem(target: Data, key: Data): Data {
  const found = item(target, key);
  const open = editable(found);
  return open === found ? found : setItem(target, key, open);
}

/** What `for (x : source)` and projections walk. */
export function walk(source: Data): Cursor {
  const value = untag(readData(source));
  if (isNumber(value)) {
    const last = integer(value);
    let count = 0;
    return { next: () => (count < last ? ++count : undefined) };
  }
  if (typeof value === 'string') return cursorOf([...value]);
  if (value instanceof DwObject) return cursorOf(entriesOf(value));
  return cursorOf(isArray(value) ? value : list(value));
}
