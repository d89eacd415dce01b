// The tests behind `match`. Each gives the values that the case binds, or `undefined`.
import { Key } from '../../values/key.ts';
import { DwObject } from '../../values/object.ts';
import { javaRegex } from '../../values/patterns/java-regex.ts';
import { isArray } from '../../values/sequence.ts';
import { untag } from '../../values/tagged.ts';
import type { Value } from '../../values/value.ts';
import { coerce, tryCoerce } from './coerce.ts';
import { equals } from './compare.ts';
import { headAndTail } from './lists.ts';
import { firstAndRest } from './objects.ts';
import type { Regex } from './regex.ts';
import { RuntimeError } from './runtime-error.ts';
import { hasNoItems } from './streams.ts';
import { typeNameOf } from './type-name.ts';

export function matchesLiteral(value: Value, expected: Value): boolean {
  return equals(value instanceof Key && typeof expected === 'string' ? value.name : value, expected);
}

export function isEmptyArray(value: Value): boolean {
  const plain = untag(value);
  return isArray(plain) && hasNoItems(plain);
}

export function isEmptyObject(value: Value): boolean {
  const plain = untag(value);
  return plain instanceof DwObject && plain.size === 0;
}

export function arrayParts(value: Value): Value[] | undefined {
  const plain = untag(value);
  return isArray(plain) ? headAndTail(plain) : undefined;
}

export function objectParts(value: Value): Value[] | undefined {
  const plain = untag(value);
  return plain instanceof DwObject ? firstAndRest(plain) : undefined;
}

export function matchedGroups(value: Value, pattern: Value): Value[] | undefined {
  const text = tryCoerce(value, 'String');
  const regex = javaRegex((coerce(pattern, 'Regex') as Regex).source);
  const match = typeof text === 'string' ? regex.whole.exec(text) : null;
  return match ? regex.groupsOf(match) : undefined;
}

export function noMatch(value: Value): never {
  const message = `None of the cases matches this ${typeNameOf(value)}. Add an \`else\` case`;
  throw new RuntimeError(message, 'NoMatchException');
}
