// dw::core::Objects.
import type { DwObject } from '../../../values/object.ts';
import type { DwFunction } from '../../../values/value.ts';
import { toBoolean } from '../../runtime/coerce.ts';
import { concatObjects, withoutNames } from '../../runtime/edit-object.ts';
import { callOnField, fieldsAt, filterFields, positionsOf } from '../../runtime/fields.ts';
import { type NativeModule, native, overload } from '../../runtime/native.ts';
import { OBJECTS } from '../core/objects.ts';
import { onNullGives, piecesOf } from '../declare.ts';

/** The position of the first field for which the condition gives `outcome`, or the object's size. */
function firstGiving(outcome: boolean, object: DwObject, condition: DwFunction): number {
  let index = 0;
  while (index < object.size && toBoolean(callOnField(condition, object, index)) !== outcome) index++;
  return index;
}

function mergeWith(source: DwObject, target: DwObject): DwObject {
  const { names } = target.shape;
  const overlaps = names.some((name) => source.get(name) !== undefined);
  return concatObjects(overlaps ? withoutNames(source, names) : source, target);
}

export function objectsModule(): NativeModule {
  return {
    entrySet: OBJECTS.entriesOf,
    keySet: OBJECTS.keysOf,
    nameSet: OBJECTS.namesOf,
    valueSet: OBJECTS.valuesOf,
    divideBy: native(
      overload(['Object', 'Number'], (object, size) =>
        piecesOf('divideBy', positionsOf(object), size).map((positions) => fieldsAt(object, positions)),
      ),
    ),
    everyEntry: onNullGives(
      true,
      overload(['Object', 'Function'], (object, holds) => firstGiving(false, object, holds) === object.size),
    ),
    someEntry: onNullGives(
      false,
      overload(['Object', 'Function'], (object, holds) => firstGiving(true, object, holds) < object.size),
    ),
    takeWhile: native(
      overload(['Object', 'Function'], (object, holds) => {
        const end = firstGiving(false, object, holds);
        return filterFields(object, (index) => index < end);
      }),
    ),
    mergeWith: native(
      overload(['Object', 'Object'], mergeWith),
      overload(['Null', 'Object'], (_, object) => object),
      overload(['Object', 'Null'], (object) => object),
      overload(['Null', 'Null'], () => null),
    ),
  };
}
