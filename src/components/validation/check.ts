import type { MuleEvent } from '../../engine/event.ts';
import type { Fields, Settings } from '../../engine/spec/element.ts';
import { DataError } from '../../values/data-error.ts';

export interface Check<F extends Fields = Fields> {
  readonly summary: string;
  /** The identifier of its error type. */
  readonly error: string;
  readonly fields: F;
  /** Resolves to what is wrong, or to nothing. */
  complaint(settings: Settings<F>, event: MuleEvent): Promise<string | undefined>;
}

export function check<F extends Fields>(
  error: string,
  summary: string,
  fields: F,
  complaint: Check<F>['complaint'],
): Check {
  return { error, summary, fields, complaint } as Check;
}

export function unlessInvalid<T>(parse: () => T): T | undefined {
  try {
    return parse();
  } catch (error) {
    if (error instanceof DataError) return undefined;
    throw error;
  }
}
