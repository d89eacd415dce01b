// dw::Core: objects.
import { Key, Namespace } from '../../../values/key.ts';
import { DwObject, EMPTY_OBJECT, ObjectBuilder } from '../../../values/object.ts';
import { Shape } from '../../../values/shape.ts';
import { Tagged } from '../../../values/tagged.ts';
import type { DwFunction, Value } from '../../../values/value.ts';
import { coerce, toBoolean } from '../../runtime/coerce.ts';
import { callOnField, filterFields, positionsOf, valueAt } from '../../runtime/fields.ts';
import { type NativeModule, native, overload } from '../../runtime/native.ts';
import { nullable } from '../declare.ts';

const ENTRY = Shape.of(['key', 'value', 'attributes']);
const XSI = new Namespace('xsi', 'http://www.w3.org/2001/XMLSchema-instance');

function mapObject(object: DwObject, mapper: DwFunction): DwObject {
  const result = new ObjectBuilder();
  for (let index = 0; index < object.size; index++) {
    const fields = callOnField(mapper, object, index);
    result.addAll(fields instanceof DwObject ? fields : (coerce(fields, 'Object') as DwObject));
  }
  return result.build();
}

function entryAt(object: DwObject, index: number): DwObject {
  const key = object.keyAt(index);
  return new DwObject(ENTRY, [key, object.values[index]!, key.attributes ?? EMPTY_OBJECT]);
}

/** The value carries its namespace, so that the XML writer declares the prefix. */
function xsiType(name: string, namespace: Namespace): DwObject {
  const value = new Tagged(`${namespace.prefix}:${name}`, undefined, new Key(name, namespace));
  return new ObjectBuilder().add(new Key('type', XSI), value).build();
}

function eachField(pick: (object: DwObject, index: number) => Value): NativeModule[string] {
  return nullable(overload(['Object'], (object) => positionsOf(object).map((index) => pick(object, index))));
}

export const OBJECTS = {
  mapObject: nullable(overload(['Object', 'Function'], mapObject)),
  filterObject: nullable(
    overload(['Object', 'Function'], (object, keeps) =>
      filterFields(object, (index) => toBoolean(callOnField(keeps, object, index))),
    ),
  ),
  pluck: nullable(
    overload(['Object', 'Function'], (object, mapper) =>
      positionsOf(object).map((index) => callOnField(mapper, object, index)),
    ),
  ),
  entriesOf: eachField(entryAt),
  keysOf: eachField((object, index) => object.keyAt(index)),
  namesOf: eachField((object, index) => object.shape.names[index]!),
  valuesOf: eachField(valueAt),
  xsi: XSI,
  xsiType: native(overload(['String', 'Namespace'], xsiType)),
} satisfies NativeModule;
