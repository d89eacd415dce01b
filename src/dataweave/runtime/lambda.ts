import type { DwFunction, Value } from '../../values/value.ts';

/**
 * A script's function is a JavaScript function whose `length` is its number of parameters.
 * It ignores surplus arguments, and fills in the defaults of missing ones.
 */
export interface Lambda extends DwFunction {
  defaults?: readonly ((() => Value) | undefined)[];
}

/** The default of a parameter, as in `(item, total = 0) -> …`, if it has one. */
export function parameterDefault(lambda: Lambda, index: number): Value | undefined {
  return lambda.defaults?.[index]?.();
}
