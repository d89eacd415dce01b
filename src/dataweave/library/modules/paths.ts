// The paths of dw::util::Tree and dw::util::Values, and the walks that make them.
import { Key, Namespace } from '../../../values/key.ts';
import { DwObject, ObjectBuilder } from '../../../values/object.ts';
import { isArray } from '../../../values/sequence.ts';
import { Shape } from '../../../values/shape.ts';
import { untag } from '../../../values/tagged.ts';
import type { Value } from '../../../values/value.ts';
import { coerce, toText } from '../../runtime/coerce.ts';
import { valueAt } from '../../runtime/fields.ts';
import { derive, flattened, mapItems } from '../../runtime/streams.ts';
import { requiredField } from '../declare.ts';

export type StepKind = 'Object' | 'Attribute' | 'Array';

export interface Step {
  readonly kind: StepKind;
  readonly selector: Value;
  readonly namespace: Namespace | undefined;
}

const PATH_ELEMENT = Shape.of(['kind', 'selector', 'namespace']);

export function pathElementOf({ kind, selector, namespace }: Step): DwObject {
  return new DwObject(PATH_ELEMENT, [kind, selector, namespace ?? null]);
}

export function stepOf(pathElement: Value): Step {
  const fields = coerce(pathElement, 'Object') as DwObject;
  const namespace = untag(fields.get('namespace') ?? null);
  return {
    kind: toText(requiredField(fields, 'kind')) as StepKind,
    selector: untag(requiredField(fields, 'selector')),
    namespace: namespace instanceof Namespace ? namespace : undefined,
  };
}

export function isLeaf(value: Value): boolean {
  const plain = untag(value);
  return !(plain instanceof DwObject || isArray(plain));
}

/** Gives a child's replacement, or `undefined` to drop it. */
export type ChildChange = (child: Value, step: Step) => Value | undefined;

/** Rebuilds one level: the items of an array, or the fields of an object and the attributes of their keys. */
export function changeChildren(value: Value, change: ChildChange): Value {
  const plain = untag(value);
  if (plain instanceof DwObject) return changeFields(plain, 'Object', change);
  if (!isArray(plain)) return value;
  const keptOfEach = mapItems(plain, (item, selector) => {
    const changed = change(item, { kind: 'Array', selector, namespace: undefined });
    return changed === undefined ? [] : [changed];
  });
  return derive(keptOfEach, flattened);
}

function changeFields(object: DwObject, kind: StepKind, change: ChildChange): DwObject {
  const result = new ObjectBuilder();
  object.shape.names.forEach((name, index) => {
    const key = object.keys?.[index];
    const child = valueAt(object, index);
    const changed = change(child, { kind, selector: name, namespace: key?.namespace });
    if (changed === undefined) return;
    const attributes = key?.attributes && changeFields(key.attributes, 'Attribute', change);
    const newKey = key ? new Key(name, key.namespace, attributes?.size ? attributes : undefined) : name;
    result.add(newKey, changed === child ? object.values[index]! : changed);
  });
  return result.build();
}

export type Visitor<T> = (value: Value, path: readonly Step[]) => T;

export function mapLeaves(value: Value, mapper: Visitor<Value>, path: readonly Step[] = []): Value {
  if (isLeaf(value)) return mapper(value, path);
  return changeChildren(value, (child, step) => mapLeaves(child, mapper, [...path, step]));
}
