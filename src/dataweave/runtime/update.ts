// The `update` operator.
import { isNumber } from '../../values/decimal.ts';
import { Key } from '../../values/key.ts';
import { DwObject, EMPTY_OBJECT, ObjectBuilder } from '../../values/object.ts';
import { isArray, itemsOf } from '../../values/sequence.ts';
import { Tagged, untag } from '../../values/tagged.ts';
import type { Value } from '../../values/value.ts';
import { whole } from './coerce.ts';
import { hasPlainKeys, withField } from './edit-object.ts';
import { valueAt } from './fields.ts';
import { positionsMatching, wantedOf } from './select.ts';
import { positionIn } from './select-index.ts';

export interface UpdateStep {
  readonly kind: 'field' | 'fields' | 'attribute' | 'index';
  readonly name: Value;
}

export interface Update {
  readonly path: readonly UpdateStep[];
  readonly upsert: boolean;
  /** Gives `undefined` when the case's condition does not hold. */
  readonly change: (value: Value, index: number) => Value | undefined;
}

/** An update on its way down: `index` counts the matches of its last step. */
interface Visit extends Update {
  readonly index: number;
}

type Field = [key: Key, value: Value];

export function updated(target: Value, updates: readonly Update[]): Value {
  const visits = updates.map(({ path, upsert, change }) => ({ path, upsert, change, index: 0 }));
  return visitValue(target, visits) ?? target;
}

/** The new value, or `undefined` if nothing changed. Of the cases that end here, the first that holds wins. */
function visitValue(value: Value, visits: readonly Visit[]): Value | undefined {
  let result: Value | undefined;
  for (const { path, change, index } of visits) {
    if (path.length === 0 && result === undefined) result = change(value, index);
  }
  const deeper = visits.filter(({ path }) => path.length > 0 && path[0]!.kind !== 'attribute');
  if (deeper.length === 0) return result;
  return visitChildren(untag(result === undefined ? value : result), deeper) ?? result;
}

function visitChildren(container: Value, visits: readonly Visit[]): Value | undefined {
  if (isArray(container)) return visitItems(itemsOf(container), visits);
  if (container instanceof DwObject) return visitFields(container, visits);
  const upserts = visits.filter(({ upsert }) => upsert);
  if (upserts.length === 0) return undefined;
  return isPosition(upserts[0]!.path[0]!) ? visitItems([], upserts) : visitFields(EMPTY_OBJECT, upserts);
}

function isPosition({ kind, name }: UpdateStep): boolean {
  return kind === 'index' && isNumber(untag(name));
}

function positionOf({ name }: UpdateStep, length: number): number | undefined {
  return positionIn(length, whole(untag(name) as number));
}

function addVisit<Place>(places: Map<Place, Visit[]>, place: Place, visit: Visit): void {
  const visits = places.get(place);
  if (visits) visits.push(visit);
  else places.set(place, [visit]);
}

function descended({ path, upsert, change }: Visit, index: number): Visit {
  return { path: path.slice(1), upsert, change, index };
}

function visitItems(items: readonly Value[], visits: readonly Visit[]): Value | undefined {
  const places = new Map<number, Visit[]>();
  for (const visit of visits) {
    const step = visit.path[0]!;
    if (!isPosition(step)) {
      for (let index = 0; index < items.length; index++) addVisit(places, index, visit);
      continue;
    }
    const position = positionOf(step, items.length) ?? (visit.upsert ? items.length : undefined);
    if (position !== undefined) addVisit(places, position, descended(visit, position));
  }
  let result: Value[] | undefined;
  for (const [position, here] of places) {
    const item = visitValue(items[position] ?? null, here);
    if (item === undefined) continue;
    result ??= [...items];
    result[position] = item;
  }
  return result;
}

function matchesOf(object: DwObject, step: UpdateStep): number[] {
  if (isPosition(step)) return [positionOf(step, object.size)].filter((position) => position !== undefined);
  const positions = positionsMatching(object, wantedOf(untag(step.name)));
  return step.kind === 'fields' ? positions : positions.slice(0, 1);
}

function isByName({ path: [step, next] }: Visit): boolean {
  return typeof step!.name === 'string' && step!.kind !== 'fields' && next?.kind !== 'attribute';
}

/** The usual update, of fields by their names, which an accumulator takes without being copied. */
function visitNamedFields(object: DwObject, visits: readonly Visit[]): DwObject | undefined {
  const places = new Map<string, Visit[]>();
  for (const visit of visits) {
    const name = visit.path[0]!.name as string;
    if (visit.upsert || object.get(name) !== undefined) addVisit(places, name, descended(visit, 0));
  }
  let result: DwObject | undefined;
  for (const [name, here] of places) {
    const field = visitField(new Key(name), object.get(name) ?? null, here);
    if (field) result = withField(result ?? object, name, field[1]);
  }
  return result;
}

function visitFields(object: DwObject, visits: readonly Visit[]): DwObject | undefined {
  if (hasPlainKeys(object) && visits.every(isByName)) return visitNamedFields(object, visits);
  const places = new Map<number | string, Visit[]>();
  const added = new Map<string, Key>();
  for (const visit of visits) {
    const step = visit.path[0]!;
    const positions = matchesOf(object, step);
    for (const [index, position] of positions.entries()) addVisit(places, position, descended(visit, index));
    if (positions.length > 0 || !visit.upsert || isPosition(step)) continue;
    const wanted = wantedOf(untag(step.name));
    const key = typeof wanted === 'string' ? new Key(wanted) : wanted;
    added.set(key.name, key);
    addVisit(places, key.name, descended(visit, 0));
  }
  const changes = new Map<number, Field>();
  let size = object.size;
  for (const [place, here] of places) {
    const isNew = typeof place === 'string';
    const field = isNew
      ? visitField(added.get(place)!, null, here)
      : visitField(object.keyAt(place), valueAt(object, place), here);
    if (field) changes.set(isNew ? size++ : place, field);
  }
  return changes.size > 0 ? withChanges(object, changes, size) : undefined;
}

/** `changes` is by position, and may run past the object's end, up to `size`. */
function withChanges(object: DwObject, changes: ReadonlyMap<number, Field>, size: number): DwObject {
  const result = new ObjectBuilder();
  for (let position = 0; position < size; position++) {
    const field = changes.get(position);
    if (field) result.add(...field);
    else result.addField(object, position);
  }
  return result.build();
}

function visitField(key: Key, value: Value, visits: readonly Visit[]): Field | undefined {
  const onAttributes = visits.filter(({ path }) => path[0]?.kind === 'attribute');
  const attributes =
    onAttributes.length > 0 ? visitFields(key.attributes ?? EMPTY_OBJECT, onAttributes) : undefined;
  const changed = visitValue(value, visits);
  if (changed === undefined && !attributes) return undefined;
  const result = changed === undefined ? value : changed;
  const plain = result instanceof Tagged && !result.schema ? result.value : result;
  return [attributes ? new Key(key.name, key.namespace, attributes) : key, plain];
}
