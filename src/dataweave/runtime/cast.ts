// `as`, and the coercion of an argument to its parameter's type.
import { parseNumber } from '../../values/decimal.ts';
import { DwObject } from '../../values/object.ts';
import { isArray } from '../../values/sequence.ts';
import { Tagged, untag } from '../../values/tagged.ts';
import type { Value } from '../../values/value.ts';
import { coerce, tryCoerce } from './coerce.ts';
import { equals } from './compare.ts';
import { RuntimeError } from './runtime-error.ts';
import { type TypeName, typeNameOf } from './type-name.ts';
import type { DwType } from './types.ts';

/** Once a value is a string, these have done their work. */
const FORMATTING = new Set(['format', 'locale', 'roundMode', 'encoding', 'unit', 'mode']);

/** Whether the value is of the right kind, without looking inside it. */
export function isOfKind(value: Value, type: DwType): boolean {
  const { form } = type;
  switch (form.kind) {
    case 'basic':
      return (
        form.name === 'Any' ||
        form.name === typeNameOf(value) ||
        (form.name === 'Array' && isArray(untag(value)))
      );
    case 'array':
      return isArray(untag(value));
    case 'object':
      return untag(value) instanceof DwObject;
    case 'union':
      return form.members.some((member) => isOfKind(value, member));
    case 'intersection':
      return form.members.every((member) => isOfKind(value, member));
    case 'reference':
      return isOfKind(value, form.target());
    case 'function':
      return typeof untag(value) === 'function';
    case 'literal':
      return equals(value, form.value);
  }
}

/** The basic type that a value must be coerced to, where there is just one. */
export function targetOf({ form }: DwType): TypeName | undefined {
  if (form.kind === 'basic') return form.name === 'Any' || form.name === 'Nothing' ? undefined : form.name;
  if (form.kind === 'intersection') return targetOf(form.members[0]!.resolved());
  if (form.kind === 'array') return 'Array';
  return form.kind === 'object' ? 'Object' : undefined;
}

export function tryCast(value: Value, declared: DwType): Value | undefined {
  const type = declared.resolved();
  const target = targetOf(type);
  if (target) return tryCoerce(value, target, type.schema);
  const { form } = type;
  if (isOfKind(value, type)) return value;
  if (form.kind === 'literal') {
    return equals(tryCoerce(value, typeNameOf(form.value)) ?? null, form.value) ? form.value : undefined;
  }
  for (const member of form.kind === 'union' ? form.members : []) {
    const result = tryCast(value, member);
    if (result !== undefined) return result;
  }
  return undefined;
}

/** `value as type`, made once for each type. */
export function castTo(declared: DwType): (value: Value) => Value {
  const type = declared.resolved();
  const target = targetOf(type);
  const schema = type.schema?.size ? type.schema : undefined;
  const convert = (value: Value): Value => {
    if (target) return coerce(value, target, schema);
    const result = tryCast(value, type);
    if (result !== undefined) return result;
    const message = `Cannot coerce ${typeNameOf(value)} to ${declared}`;
    throw new RuntimeError(message, 'UnsupportedTypeCoercionException', true);
  };
  if (schema && !(target === 'String' && schema.shape.names.every((name) => FORMATTING.has(name)))) {
    return (value) => new Tagged(convert(value), schema);
  }
  if (target === 'String') return (value) => (typeof value === 'string' && !schema ? value : convert(value));
  if (target !== 'Number') return convert;
  return (value) => (typeof value === 'string' ? parseNumber(value) : undefined) ?? convert(value);
}
