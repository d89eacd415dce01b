// Shorthands for declaring library functions and for reading their arguments.
import type { DwNumber } from '../../values/decimal.ts';
import type { DwObject } from '../../values/object.ts';
import type { Value } from '../../values/value.ts';
import { whole } from '../runtime/coerce.ts';
import { NativeFunction, type NativeModule, native, type Overload } from '../runtime/native.ts';
import { RuntimeError } from '../runtime/runtime-error.ts';
import { DwType, namedType } from '../runtime/types.ts';

const MAX_MADE_LENGTH = 100_000_000;

/** A function that gives `result` when its first argument is null. */
export function onNullGives(result: Value, ...overloads: [Overload, ...Overload[]]): NativeFunction {
  const [first] = overloads;
  const others = first.kinds.slice(1).map((kind) => (kind === 'Function' ? kind : 'Raw'));
  return native(...overloads, { ...first, kinds: ['Null', ...others], body: () => result });
}

/** A function that passes null on. */
export function nullable(...overloads: [Overload, ...Overload[]]): NativeFunction {
  return onNullGives(null, ...overloads);
}

/** The module, with the number of parameters that the lambdas of the named functions take. */
export function withLambdaParameters(
  counts: Readonly<Record<string, number>>,
  module: NativeModule,
): NativeModule {
  const counted = Object.entries(counts).map(([name, count]) => [
    name,
    new NativeFunction((module[name] as NativeFunction).overloads, count),
  ]);
  return { ...module, ...Object.fromEntries(counted) };
}

export function invalidArgument(message: string): RuntimeError {
  return new RuntimeError(message, 'IllegalArgumentException');
}

/** The size of the pieces that `name` cuts its input into. */
export function pieceSize(name: string, size: DwNumber): number {
  if (whole(size) < 1) throw invalidArgument(`\`${name}\` needs a size of at least 1, not ${size}`);
  return whole(size);
}

/** Cuts a string or an array into pieces of that size. */
export function piecesOf<T extends { length: number; slice(start: number, end: number): T }>(
  name: string,
  source: T,
  size: DwNumber,
): T[] {
  const step = pieceSize(name, size);
  const count = Math.ceil(source.length / step);
  return Array.from({ length: count }, (_, index) => source.slice(index * step, (index + 1) * step));
}

/** The length of a string that is about to be made from a count. */
export function checkedLength(length: number): number {
  if (length <= MAX_MADE_LENGTH) return length;
  throw invalidArgument(`A repeated or padded string may have at most ${MAX_MADE_LENGTH} characters`);
}

export function requiredField(object: DwObject, name: string): Value {
  const value = object.get(name);
  if (value === undefined) throw invalidArgument(`The object needs a field named "${name}"`);
  return value;
}

export function namedTypes(types: Readonly<Record<string, DwType>>): NativeModule {
  return Object.fromEntries(Object.entries(types).map(([name, type]) => [name, namedType(name, type)]));
}

export function arrayType(item: DwType): DwType {
  return new DwType({ kind: 'array', item });
}

export function literalsType(...values: Value[]): DwType {
  return new DwType({
    kind: 'union',
    members: values.map((value) => new DwType({ kind: 'literal', value })),
  });
}
