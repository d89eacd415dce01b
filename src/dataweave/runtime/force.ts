import { DataError } from '../../values/data-error.ts';
import { DataObject } from '../../values/data-object.ts';
import { DwObject } from '../../values/object.ts';
import { Sequence } from '../../values/sequence.ts';
import { untag } from '../../values/tagged.ts';
import type { Value } from '../../values/value.ts';
import { Range } from './range.ts';
import { RuntimeError } from './runtime-error.ts';

/** Computes the lazy arrays in a value now, so that their failures happen here. */
export function force(value: Value): Value {
  const plain = untag(value);
  if (typeof plain !== 'object' || plain instanceof Range || plain instanceof DataObject) return value;
  if (plain instanceof Sequence) plain.toArray().forEach(force);
  else if (Array.isArray(plain)) plain.forEach(force);
  else if (plain instanceof DwObject) plain.values.forEach(force);
  return value;
}

/** What `try` does: the whole result of the work, or its failure. */
export function outcomeOf(work: () => Value): Value | RuntimeError {
  try {
    return force(work());
  } catch (error) {
    if (error instanceof RuntimeError) return error;
    if (error instanceof DataError) return new RuntimeError(error.message);
    throw error;
  }
}
