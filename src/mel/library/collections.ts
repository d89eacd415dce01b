import { hashKey } from '../../dataweave/runtime/compare.ts';
import { countItems, hasNoItems } from '../../dataweave/runtime/streams.ts';
import { DwObject, objectOf } from '../../values/object.ts';
import { itemsOf } from '../../values/sequence.ts';
import type { Data, DwArray, Value } from '../../values/value.ts';
import type { MelEvent, MelHost, ScopeName } from '../host.ts';
import { fieldsOf, integer, list, map, storable, text } from '../runtime/convert.ts';
import { clear, put, remove } from '../runtime/edit.ts';
import { checkIndex, JavaError, JavaObject, type Methods, methods } from '../runtime/java-object.ts';
import { strictlyEqual } from '../runtime/operators.ts';

/** The methods that may change their target, which must therefore be reached through `editable`. */
export const EDITING_METHODS: ReadonlySet<string> = new Set(
  'add addAll set remove removeAll retainAll clear put putAll putIfAbsent iterator'.split(' '),
);

/** A list that stands for a set has the keys of its members under this. */
const MEMBERS = Symbol('members');

function membersOf(list: DwArray): Set<unknown> | undefined {
  return (list as { [MEMBERS]?: Set<unknown> })[MEMBERS];
}

export function newSet(items: readonly Value[]): Value[] {
  const set: Value[] = [];
  Object.defineProperty(set, MEMBERS, { value: new Set() });
  for (const item of items) append(set, item);
  return set;
}

function append(self: DwArray, item: Value): boolean {
  const members = membersOf(self);
  if (members?.has(hashKey(item))) return false;
  members?.add(hashKey(item));
  (self as Value[]).push(item);
  return true;
}

function splice(self: DwArray, index: number, count: number, ...items: Value[]): Value {
  const removed = (self as Value[]).splice(index, count, ...items);
  for (const item of removed) membersOf(self)?.delete(hashKey(item));
  return removed[0] ?? null;
}

function keepOnly(self: DwArray, wanted: (item: Value) => boolean): boolean {
  const items = self as Value[];
  const before = items.splice(0);
  membersOf(self)?.clear();
  for (const item of before) if (wanted(item)) append(self, item);
  return items.length < before.length;
}

function positionOf(self: DwArray, wanted: Data): number {
  return itemsOf(self).findIndex((item) => strictlyEqual(item, wanted));
}

function has(self: DwArray, wanted: Data): boolean {
  return membersOf(self)?.has(hashKey(storable(wanted))) ?? positionOf(self, wanted) >= 0;
}

class ListIterator extends JavaObject {
  readonly typeName = 'java.util.Iterator';
  readonly items: DwArray;
  position = 0;

  constructor(items: DwArray) {
    super();
    this.items = items;
  }

  get methods(): Methods<ListIterator> {
    return ITERATOR_METHODS;
  }

  toString(): string {
    return this.typeName;
  }
}

export const ITERATOR_METHODS: Methods<ListIterator> = methods<ListIterator>({
  hasNext: (self) => self.position < itemsOf(self.items).length,
  next(self) {
    const item = itemsOf(self.items)[self.position++];
    if (item === undefined) {
      throw new JavaError('java.util.NoSuchElementException', 'There are no more items');
    }
    return item;
  },
  remove: (self) => splice(itemsOf(self.items), checkIndex(--self.position, countItems(self.items)), 1),
});

/** Mule 3 gives the results of a paged query as an iterator, which an app asks for items one by one. */
const ITERATORS = new WeakMap<DwArray, ListIterator>();

function iterate(self: DwArray, method: string): Data {
  if (!ITERATORS.has(self)) ITERATORS.set(self, new ListIterator(self));
  return ITERATOR_METHODS.get(method)!(ITERATORS.get(self)!);
}

export const LIST_METHODS: Methods<DwArray> = methods<DwArray>({
  size: countItems,
  isEmpty: hasNoItems,
  get: (self, index) => itemsOf(self)[checkIndex(integer(index), countItems(self))]!,
  getFirst: (self) => itemsOf(self)[checkIndex(0, countItems(self))]!,
  getLast: (self) => itemsOf(self)[checkIndex(countItems(self) - 1, countItems(self))]!,
  contains: has,
  containsAll: (self, others) => list(others).every((item) => has(self, item)),
  indexOf: positionOf,
  lastIndexOf: (self, wanted) => itemsOf(self).findLastIndex((item) => strictlyEqual(item, wanted)),
  subList: (self, from, to) =>
    itemsOf(self).slice(
      checkIndex(integer(from), integer(to) + 1),
      checkIndex(integer(to), countItems(self) + 1),
    ),
  toArray: (self, _type?) => [...itemsOf(self)],
  clone: (self) => [...itemsOf(self)],
  iterator: (self) => new ListIterator(self),
  hasNext: (self) => iterate(self, 'hasNext'),
  next: (self) => iterate(self, 'next'),
  add: (self, first, item?) =>
    item === undefined
      ? append(self, storable(first))
      : splice(self, checkIndex(integer(first), countItems(self) + 1), 0, storable(item)),
  addAll: (self, others) => [...list(others)].filter((item) => append(self, item)).length > 0,
  set: (self, index, item) => splice(self, checkIndex(integer(index), countItems(self)), 1, storable(item)),
  remove(self, which) {
    if (typeof which === 'number' && !membersOf(self)) {
      return splice(self, checkIndex(which, countItems(self)), 1);
    }
    const index = positionOf(self, which);
    if (index >= 0) splice(self, index, 1);
    return index >= 0;
  },
  removeAll: (self, others) => keepOnly(self, notIn(list(others))),
  retainAll: (self, others) => keepOnly(self, has.bind(null, newSet(list(others)))),
  clear: (self) => nothing(keepOnly(self, () => false)),
});

function notIn(items: readonly Value[]): (item: Value) => boolean {
  const unwanted = newSet(items);
  return (item) => !has(unwanted, item);
}

/** The result of a method that Java declares `void`. */
export function nothing(_effect: unknown): null {
  return null;
}

export function entriesOf(object: DwObject): DwObject[] {
  const fields = fieldsOf(object);
  return object.shape.names.map((key, index) => objectOf({ key, value: storable(fields[index]!) }));
}

export function copyOf(object: DwObject): DwObject {
  return new DwObject(object.shape, fieldsOf(object).map(storable));
}

export const MAP_METHODS: Methods<DwObject> = methods<DwObject>({
  size: (self) => self.size,
  isEmpty: (self) => self.size === 0,
  get: (self, key) => fieldsOf(self)[self.shape.indexOf(text(key))] ?? null,
  getOrDefault: (self, key, fallback) => self.get(text(key)) ?? fallback ?? null,
  /** Of HTTP's parameter maps, where a name may be repeated. */
  getAll: (self, key) => self.entries().flatMap(([name, value]) => (name === text(key) ? value : [])),
  containsKey: (self, key) => self.shape.indexOf(text(key)) >= 0,
  containsValue: (self, wanted) => has(self.values, wanted),
  keySet: (self) => [...self.shape.names],
  values: (self) => fieldsOf(self).map(storable),
  entrySet: entriesOf,
  clone: copyOf,
  put: (self, key, data) => put(self, text(key), data),
  putIfAbsent: (self, key, data) => self.get(text(key)) ?? put(self, text(key), data),
  putAll(self, other) {
    for (const [name, value] of map(other).entries()) put(self, name, value);
    return null;
  },
  remove: (self, key) => remove(self, text(key)),
  clear: (self) => nothing(clear(self)),
});

/** `flowVars` and its like, while an expression reads or writes through it. */
export class ScopeView extends JavaObject {
  readonly typeName = 'java.util.Map';
  private readonly host: MelHost;
  private readonly event: MelEvent;
  private readonly scope: ScopeName;

  constructor(host: MelHost, event: MelEvent, scope: ScopeName) {
    super();
    this.host = host;
    this.event = event;
    this.scope = scope;
  }

  get methods(): Methods<ScopeView> {
    return SCOPE_METHODS;
  }

  get(name: string): Data | undefined {
    return this.host.get(this.event, this.scope, name);
  }

  /** Returns what was there. `undefined` removes the name. */
  set(name: string, data: Data | undefined): Data {
    const old = this.get(name) ?? null;
    this.host.set(this.event, this.scope, name, data);
    return old;
  }

  snapshot(): DwObject {
    return this.host.all(this.event, this.scope);
  }

  toString(): string {
    return text(this.snapshot());
  }
}

const SCOPE_METHODS: Methods<ScopeView> = methods<ScopeView>({
  ...Object.fromEntries(
    ['size', 'isEmpty', 'keySet', 'values', 'entrySet'].map((name) => [
      name,
      (self: ScopeView) => MAP_METHODS.get(name)!(self.snapshot()),
    ]),
  ),
  get: (self, key) => self.get(text(key)) ?? null,
  getOrDefault: (self, key, fallback) => self.get(text(key)) ?? fallback ?? null,
  containsKey: (self, key) => self.get(text(key)) !== undefined,
  containsValue: (self, wanted) => has(fieldsOf(self.snapshot()).map(storable), wanted),
  put: (self, key, data) => self.set(text(key), data ?? null),
  putAll(self, other) {
    for (const [name, value] of map(other).entries()) self.set(name, value);
    return null;
  },
  remove: (self, key) => self.set(text(key), undefined),
  clear: (self) => nothing(self.snapshot().shape.names.map((name) => self.set(name, undefined))),
});
