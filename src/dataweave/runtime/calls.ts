// Calls to the functions that a script declares.
import { untag } from '../../values/tagged.ts';
import type { DwFunction, Value } from '../../values/value.ts';
import { isOfKind, tryCast } from './cast.ts';
import type { Lambda } from './lambda.ts';
import { refusedCall } from './native.ts';
import { RuntimeError } from './runtime-error.ts';
import { typeNameOf } from './type-name.ts';
import { type DwType, isOfType } from './types.ts';

export interface Signature {
  readonly types: readonly (DwType | undefined)[];
  readonly optional: readonly boolean[];
}

export function takes({ optional }: Pick<Signature, 'optional'>, count: number): boolean {
  return count <= optional.length && count >= optional.filter((isOptional) => !isOptional).length;
}

/** Where the optional parameters come first, arguments fill in from the right. */
export function skippedParameters(optional: readonly boolean[], count: number): number {
  return optional[0] ? Math.max(optional.length - count, 0) : 0;
}

function aligned(optional: readonly boolean[], args: readonly Value[]): Value[] {
  return [...new Array(skippedParameters(optional, args.length)), ...args];
}

export function withDefaults(lambda: Lambda, defaults: NonNullable<Lambda['defaults']>): Lambda {
  lambda.defaults = defaults;
  return lambda;
}

/** A call to a function that is only known when the script runs. */
export function callValue(callee: Value, ...args: Value[]): Value {
  const lambda = untag(callee) as Lambda;
  if (typeof lambda !== 'function') {
    const message = `A value of type ${typeNameOf(callee)} cannot be called as a function`;
    throw new RuntimeError(message, 'TypeMismatchException', lambda === null);
  }
  return lambda.defaults ? lambda(...aligned(lambda.defaults.map(Boolean), args)) : lambda(...args);
}

/** An argument that names a function is that function; any other value stands for a function that gives it. */
export function asFunction(value: Value): DwFunction {
  return typeof value === 'function' ? value : () => value;
}

export function appliedIfFunction(value: Value, ...args: Value[]): Value {
  return typeof value === 'function' ? value(...args) : value;
}

export function conformed(value: Value, type: DwType, parameter: string): Value {
  const result = isOfKind(value, type) ? value : tryCast(value, type);
  if (result !== undefined) return result;
  const message = `Expected ${type} for \`${parameter}\`, but got ${typeNameOf(value)}`;
  throw new RuntimeError(message, 'UnexpectedFunctionCallTypesException', untag(value) === null);
}

/** Takes the first signature that the arguments fit as they are, or else once coerced. */
export function overloaded(
  name: string,
  signatures: readonly Signature[],
  bodies: readonly Lambda[],
): Lambda {
  const fitting = (args: readonly Value[], fits: (value: Value, type: DwType) => boolean): Signature[] =>
    signatures.filter((signature) => {
      const skipped = skippedParameters(signature.optional, args.length);
      const fitsAt = (value: Value, index: number): boolean => {
        const type = signature.types[index + skipped];
        return !type || fits(value, type);
      };
      return takes(signature, args.length) && args.every(fitsAt);
    });
  const longest = Math.max(...signatures.map(({ types }) => types.length));
  return (...given) => {
    const args = given.slice(0, longest);
    const candidates = fitting(args, isOfKind);
    const chosen =
      (candidates.length > 1 ? fitting(args, isOfType)[0] : undefined) ??
      candidates[0] ??
      fitting(args, (value, type) => tryCast(value, type) !== undefined)[0];
    if (!chosen) throw refusedCall(name, args);
    return callValue(bodies[signatures.indexOf(chosen)]!, ...args);
  };
}
