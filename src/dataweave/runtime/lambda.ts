import type { FieldNames } from '../../values/sequence.ts';
import type { DwFunction, Value } from '../../values/value.ts';

/**
 * A script's function is a JavaScript function whose `length` is its number of parameters.
 * It ignores surplus arguments, and fills in the defaults of missing ones.
 */
export interface Lambda extends DwFunction {
  defaults?: readonly ((() => Value) | undefined)[];
  equality?: Equality;
  /** Present if all that it does with its first argument is to select these. */
  fields?: FieldNames;
}

export function withFields(lambda: Lambda, fields: FieldNames): Lambda {
  lambda.fields = fields;
  return lambda;
}

/** What a condition such as `$.code == sale.account` tests first: a key of the item, against something else. */
export interface Equality {
  /** The same function for as long as the script lives. */
  readonly keyOf: (item: Value) => Value;
  readonly wanted: () => Value;
  /** Whether the test is `~=`. */
  readonly coerces: boolean;
}

export function withEquality(lambda: Lambda, equality: Equality): Lambda {
  lambda.equality = equality;
  return lambda;
}

/** The default of a parameter, as in `(item, total = 0) -> …`, if it has one. */
export function parameterDefault(lambda: Lambda, index: number): Value | undefined {
  return lambda.defaults?.[index]?.();
}
