// Where `as` and `-` mean something else in DataWeave 1.0.
import { DwObject, ObjectBuilder } from '../../values/object.ts';
import { isArray, itemsOf } from '../../values/sequence.ts';
import { untag } from '../../values/tagged.ts';
import { isMoment, LocalDate, Period } from '../../values/time.ts';
import type { Value } from '../../values/value.ts';
import { castTo, targetOf } from '../runtime/cast.ts';
import { positionsOf, valueAt } from '../runtime/fields.ts';
import { spreadObject } from '../runtime/objects.ts';
import { minus } from '../runtime/operators.ts';
import { keyBehind } from '../runtime/select.ts';
import type { DwType } from '../runtime/types.ts';
import { shortTime } from './output.ts';

/** The selector that a value came from. */
export interface Origin {
  readonly name: string;
  readonly isMany: boolean;
}

export function valuesOf(object: DwObject): Value[] {
  return positionsOf(object).map((index) => valueAt(object, index));
}

/** Selected values get their keys back, and any other array of objects is merged. */
export function asObject(value: Value, origin?: Origin): Value {
  const plain = untag(value);
  if (plain instanceof DwObject) return value;
  if (isArray(plain) && !origin?.isMany) return spreadObject(plain);
  if (!origin || (plain === null && !origin.isMany)) return value;
  const items = isArray(plain) ? itemsOf(plain) : [value].filter((item) => item !== null);
  const builder = new ObjectBuilder();
  for (const item of items) builder.add(keyBehind(item) ?? origin.name, item);
  return builder.build();
}

export function legacyCastTo(type: DwType, origin: Origin | undefined): (value: Value) => Value {
  const cast = castTo(type);
  const resolved = type.resolved();
  switch (targetOf(resolved)) {
    case 'Object':
      return (value) => cast(asObject(value, origin));
    case 'Array':
      return (value) => cast(untag(value) instanceof DwObject ? valuesOf(untag(value) as DwObject) : value);
    case 'String':
      return resolved.schema ? cast : (value) => cast(shortTime(value));
    case 'Number':
      // A number's format serves to read it, and is not kept for writing.
      return resolved.schema?.get('format') === undefined ? cast : (value) => untag(cast(value));
    default:
      return cast;
  }
}

/** One date less another is the time from the left one to the right one. */
export function legacyMinus(left: Value, right: Value): Value {
  const from = untag(left);
  const to = untag(right);
  if (from instanceof LocalDate && to instanceof LocalDate) return Period.between(from, to);
  return isMoment(from) && isMoment(to) ? minus(to, from) : minus(left, right);
}
