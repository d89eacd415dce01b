// Selectors that go by key. Each gives `undefined` where nothing matches.
import { Key, Namespace } from '../../values/key.ts';
import { DwObject, ObjectBuilder } from '../../values/object.ts';
import { PagedObject } from '../../values/paged-object.ts';
import { type Cursor, type FieldNames, isArray, sequenceOf } from '../../values/sequence.ts';
import { Tagged, untag } from '../../values/tagged.ts';
import { isTemporal } from '../../values/time.ts';
import { parseMoment } from '../../values/time-parse.ts';
import type { DwArray, Value } from '../../values/value.ts';
import { toText } from './coerce.ts';
import { concatenated } from './concat.ts';
import { positionsOf, underKey, valueAt } from './fields.ts';
import { GrowingObject } from './growing-object.ts';
import { RuntimeError } from './runtime-error.ts';
import { derive, forEachItem, hasNoItems, isStream } from './streams.ts';
import { timeField } from './time-fields.ts';
import { typeNameOf } from './type-name.ts';

/** A name, or a `Key` where the namespace counts. `undefined` matches every key. */
export type Wanted = string | Key | undefined;

export type Selection = (target: Value, wanted: Wanted) => Value | undefined;

export function wantedOf(value: Value): string | Key {
  if (!(value instanceof Key)) return toText(value);
  return value.namespace ? value : value.name;
}

export function positionsMatching(object: DwObject, wanted: Wanted): number[] {
  if (wanted === undefined) return positionsOf(object);
  const { names } = object.shape;
  const first = object.shape.indexOf(typeof wanted === 'string' ? wanted : wanted.name);
  const uri = typeof wanted === 'string' ? undefined : wanted.namespace?.uri;
  const positions: number[] = [];
  if (first < 0) return positions;
  const name = names[first];
  for (let index = first; index < names.length; index++) {
    if (names[index] !== name) continue;
    if (uri === undefined || object.keys?.[index]?.namespace?.uri === uri) positions.push(index);
  }
  return positions;
}

function firstValue(object: DwObject, wanted: Wanted): Value | undefined {
  if (typeof wanted !== 'string') {
    const index = wanted ? object.shape.indexOf(wanted.name) : -1;
    const isFirstOfName = index >= 0 && object.keys?.[index]?.namespace?.uri === wanted!.namespace?.uri;
    const first = isFirstOfName ? index : positionsMatching(object, wanted)[0];
    return first === undefined ? undefined : valueAt(object, first);
  }
  if (object instanceof GrowingObject) {
    const value = object.get(wanted);
    return value === undefined || object.hasPlainKeys ? value : underKey(value, object.qualifiedKey(wanted));
  }
  const index = object.shape.indexOf(wanted);
  return index < 0 ? undefined : valueAt(object, index);
}

function allValues(object: DwObject, wanted: Wanted): DwArray {
  if (!(object instanceof PagedObject)) {
    return positionsMatching(object, wanted).map((index) => valueAt(object, index));
  }
  return sequenceOf(() => {
    let next = 0;
    return concatenated(() => {
      const page = object.pages[next++];
      return page && allValues(page.load(), wanted);
    });
  });
}

export function unlessEmpty(array: DwArray): DwArray | undefined {
  return hasNoItems(array) ? undefined : array;
}

/** What `select` finds in each item, leaving out the items in which it finds nothing. */
function fromEach(
  array: DwArray,
  select: (item: Value) => Value | undefined,
  fields?: FieldNames,
): DwArray | undefined {
  const selected = (cursor: Cursor): Cursor => ({
    next() {
      for (let item = cursor.next(); item !== undefined; item = cursor.next()) {
        const value = select(item);
        if (value !== undefined) return value;
      }
      return undefined;
    },
  });
  return unlessEmpty(derive(array, selected, fields));
}

function allFromEach(array: DwArray, select: (item: Value) => Value | undefined): DwArray | undefined {
  const found = derive(array, (cursor) =>
    concatenated(() => {
      const item = cursor.next();
      return item === undefined ? undefined : ((select(item) ?? []) as DwArray);
    }),
  );
  return unlessEmpty(found);
}

function isContainer(value: Value): boolean {
  const plain = untag(value);
  return plain instanceof DwObject || isArray(plain);
}

export function refusedSelection(target: Value, what: string): RuntimeError {
  const hint = typeof untag(target) === 'string' ? '. If the text is JSON or XML, give it its MIME type' : '';
  const message = `Unable to select ${what} from a value of type ${typeNameOf(target)}${hint}`;
  return new RuntimeError(message, 'UnexpectedFunctionCallTypesException', true);
}

function describeWanted(wanted: Wanted): string {
  return `\`${wanted instanceof Key ? wanted.name : (wanted ?? '*')}\``;
}

/** `.name` */
export const selectField: Selection = (target, wanted) => {
  const plain = untag(target);
  if (plain instanceof DwObject) return firstValue(plain, wanted);
  if (plain === null) return undefined;
  if (isArray(plain)) {
    const fields = typeof wanted === 'string' && isStream(plain) ? new Set([wanted]) : undefined;
    return fromEach(plain, (item) => (isContainer(item) ? selectField(item, wanted) : undefined), fields);
  }
  if (isTemporal(plain) && typeof wanted === 'string') return timeField(plain, wanted);
  if (plain instanceof Namespace) return wanted === 'uri' || wanted === 'prefix' ? plain[wanted] : undefined;
  // An XML element with no children, read with `nullValueOn="none"`, or an empty body.
  if (plain === '') return undefined;
  const part =
    typeof plain === 'string' && typeof wanted === 'string' ? partOfDateText(plain, wanted) : undefined;
  if (part !== undefined) return part;
  throw refusedSelection(plain, describeWanted(wanted));
};

/** `"2024-03-09".day` */
function partOfDateText(text: string, name: string): Value | undefined {
  const moment = parseMoment(text);
  return moment && timeField(moment, name);
}

/** `.*name` */
export const selectFields: Selection = (target, wanted) => {
  const plain = untag(target);
  if (plain instanceof DwObject) return unlessEmpty(allValues(plain, wanted));
  if (plain === null || plain === '') return undefined;
  if (!isArray(plain)) throw refusedSelection(plain, describeWanted(wanted));
  return allFromEach(plain, (item) => (isContainer(item) ? selectFields(item, wanted) : undefined));
};

/** `.&name` */
export const selectPairs: Selection = (target, wanted) => {
  const plain = untag(target);
  if (plain === null) return undefined;
  if (isArray(plain))
    return fromEach(plain, (item) => (isContainer(item) ? selectPairs(item, wanted) : undefined));
  if (!(plain instanceof DwObject)) throw refusedSelection(plain, describeWanted(wanted));
  const pairs = new ObjectBuilder();
  for (const index of positionsMatching(plain, wanted)) pairs.addField(plain, index);
  const result = pairs.build();
  return result.size > 0 ? result : undefined;
};

export function keyBehind(value: Value): Key | undefined {
  const plain = untag(value);
  if (plain instanceof Key) return plain;
  return value instanceof Tagged ? value.key : undefined;
}

/** `.@name`, or `.@` for all of them. */
export const selectAttribute: Selection = (target, wanted) => {
  const attributes = keyBehind(target)?.attributes;
  if (attributes?.size) return wanted === undefined ? attributes : firstValue(attributes, wanted);
  const plain = untag(target);
  return isArray(plain) ? fromEach(plain, (item) => selectAttribute(item, wanted)) : undefined;
};

/** `.*@name` */
export const selectAttributes: Selection = (target, wanted) => {
  const attributes = keyBehind(target)?.attributes;
  if (attributes) return unlessEmpty(allValues(attributes, wanted));
  const plain = untag(target);
  return isArray(plain) ? allFromEach(plain, (item) => selectAttributes(item, wanted)) : undefined;
};

/** `.#` */
export function selectNamespace(target: Value): Value | undefined {
  return keyBehind(target)?.namespace;
}

/** `..`: each value below the target, parents first. */
export function selectDescendants(target: Value): Value[] | undefined {
  const found: Value[] = [];
  const visit = (value: Value): void => {
    found.push(value);
    forEachChild(value, visit);
  };
  forEachChild(target, visit);
  return untag(target) === null ? undefined : found;
}

function forEachChild(value: Value, visit: (child: Value) => void): void {
  const plain = untag(value);
  if (isArray(plain)) forEachItem(plain, visit);
  else if (plain instanceof DwObject)
    for (let index = 0; index < plain.size; index++) visit(valueAt(plain, index));
}

/** `..name`, `..*name`, `..@name` and so on: the selection, made at the target and everywhere below it. */
export function deep(select: Selection): Selection {
  const isForAttributes = select === selectAttribute || select === selectAttributes;
  const givesMany = select === selectFields || select === selectAttributes;
  return (target, wanted) => {
    const found: Value[] = [];
    const visit = (value: Value): void => {
      const applies = isForAttributes ? keyBehind(value)?.attributes : untag(value) instanceof DwObject;
      const result = applies ? select(value, wanted) : undefined;
      if (result !== undefined)
        forEachItem(givesMany ? (result as DwArray) : [result], (item) => found.push(item));
      forEachChild(value, visit);
    };
    visit(target);
    return unlessEmpty(found);
  };
}

/** The `!` after a selector. */
export function required(value: Value | undefined, name: string): Value {
  if (value !== undefined) return value;
  throw new RuntimeError(`There is no key named '${name}'`, 'KeyNotFoundException', true);
}
