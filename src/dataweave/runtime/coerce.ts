import { Binary } from '../../values/binary.ts';
import { type DwNumber, isNumber, numberToText, parseNumber } from '../../values/decimal.ts';
import { Key } from '../../values/key.ts';
import type { DwObject } from '../../values/object.ts';
import { untag } from '../../values/tagged.ts';
import { isTemporal, temporalToText } from '../../values/time.ts';
import { Opaque, type Value } from '../../values/value.ts';
import { Regex } from './regex.ts';
import { RuntimeError } from './runtime-error.ts';
import { type TypeName, typeNameOf } from './type-name.ts';

/** The value as the named type, untagged, or `undefined` if it cannot be. `schema` holds `format` and the like. */
export function tryCoerce(value: Value, target: TypeName, _schema?: DwObject): Value | undefined {
  const plain = untag(value);
  if (typeNameOf(plain) === target) return plain;
  if (plain instanceof Key) return tryCoerce(plain.name, target);
  if (target === 'String') {
    if (isNumber(plain)) return numberToText(plain);
    if (isTemporal(plain)) return temporalToText(plain);
    if (plain instanceof Binary) return plain.bytes().toString();
    return typeof plain === 'boolean' || plain instanceof Opaque ? plain.toString() : undefined;
  }
  if (typeof plain !== 'string') return undefined;
  if (target === 'Number') return parseNumber(plain);
  if (target === 'Binary') return Binary.of(Buffer.from(plain));
  if (target === 'Regex') return new Regex(plain);
  return target === 'Key' ? new Key(plain) : undefined;
}

export function coerce(value: Value, target: TypeName, schema?: DwObject): Value {
  const result = tryCoerce(value, target, schema);
  if (result !== undefined) return result;
  throw new RuntimeError(
    `Cannot coerce ${typeNameOf(value)} to ${target}`,
    'UnsupportedTypeCoercionException',
    true,
  );
}

export function toText(value: Value): string {
  return typeof value === 'string' ? value : (coerce(value, 'String') as string);
}

export function toNumber(value: Value): DwNumber {
  return typeof value === 'number' ? value : (coerce(value, 'Number') as DwNumber);
}

/** For conditions, and for what a predicate returns. */
export function toBoolean(value: Value): boolean {
  return typeof value === 'boolean' ? value : (coerce(value, 'Boolean') as boolean);
}
