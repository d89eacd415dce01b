// Shorthands for declaring library functions and for reading their arguments.
import { type DwNumber, toDouble } from '../../values/decimal.ts';
import type { DwFunction, Value } from '../../values/value.ts';
import { toBoolean } from '../runtime/coerce.ts';
import { type NativeFunction, native, type Overload } from '../runtime/native.ts';
import { RuntimeError } from '../runtime/runtime-error.ts';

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

/** A count or a position. A fraction is dropped. */
export function whole(number: DwNumber): number {
  return Math.trunc(toDouble(number)) + 0;
}

export type Predicate = (item: Value, index: number) => boolean;

export function predicate(condition: DwFunction): Predicate {
  return (item, index) => toBoolean(condition(item, index));
}

export function invalidArgument(message: string): RuntimeError {
  return new RuntimeError(message, 'IllegalArgumentException');
}

/** The size of the pieces that `name` cuts its input into. */
export function pieceSize(name: string, size: DwNumber): number {
  if (whole(size) < 1) throw invalidArgument(`\`${name}\` needs a size of at least 1, not ${size}`);
  return whole(size);
}
