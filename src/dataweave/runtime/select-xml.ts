// `.prefix#name` and `.@name` for one place in a script. Like elements share their shapes and namespaces, so
// what was found in the last one is tried first.
import type { Key, Namespace } from '../../values/key.ts';
import { DwObject } from '../../values/object.ts';
import type { Shape } from '../../values/shape.ts';
import { Tagged } from '../../values/tagged.ts';
import type { Value } from '../../values/value.ts';
import { valueAt } from './fields.ts';
import { selectAttribute, selectField } from './select.ts';

export type XmlSelector = (target: Value) => Value | undefined;

export function qualifiedSelector(wanted: Key): XmlSelector {
  let shape: Shape | undefined;
  let index = -1;
  let matching: Namespace | undefined;
  return (target) => {
    const object = target instanceof Tagged ? target.value : target;
    if (object?.constructor !== DwObject) return selectField(target, wanted);
    const { shape: own, keys } = object as DwObject;
    if (own !== shape) {
      shape = own;
      index = own.indexOf(wanted.name);
    }
    const namespace = index < 0 ? undefined : keys?.[index]?.namespace;
    if (namespace === undefined || (namespace !== matching && namespace.uri !== wanted.namespace!.uri)) {
      return selectField(target, wanted);
    }
    matching = namespace;
    return valueAt(object as DwObject, index);
  };
}

export function attributeSelector(name: string): XmlSelector {
  let shape: Shape | undefined;
  let index = -1;
  return (target) => {
    const attributes = target instanceof Tagged ? target.key?.attributes : undefined;
    if (attributes === undefined) return selectAttribute(target, name);
    if (attributes.shape !== shape) {
      shape = attributes.shape;
      index = shape.indexOf(name);
    }
    return index < 0 ? selectAttribute(target, name) : valueAt(attributes, index);
  };
}
