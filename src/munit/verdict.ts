// Turns what happened in a test into its result.

import { javaExceptionOf } from '../engine/bindings/java-exception.ts';
import { splitTypeName } from '../engine/error-type.ts';
import type { MuleEvent } from '../engine/event.ts';
import type { Location } from '../engine/location.ts';
import type { MuleError } from '../engine/mule-error.ts';
import { ASSERTION_ERROR, comparison } from './errors.ts';
import type { Problem } from './results.ts';
import type { ExpectedError, TestCase } from './suite.ts';

export function problemOf(error: MuleError, fallback: Location): Problem {
  const status = error.type === ASSERTION_ERROR ? 'failed' : 'error';
  return {
    status,
    type: `${error.type}`,
    message: error.message,
    location: error.site?.location ?? fallback,
  };
}

/** `error` is what ended the test early, if anything did. */
export async function judge(
  { expected, site }: TestCase,
  error: MuleError | undefined,
  event: MuleEvent,
): Promise<Problem | undefined> {
  const wanted = describe(expected);
  if (!wanted) return error && problemOf(error, site.location);
  if (error && (await isExpected(expected, error, event))) return undefined;
  if (error?.type === ASSERTION_ERROR) return problemOf(error, site.location);
  const message = comparison(wanted, error ? `${error.type} "${error.message}"` : 'no error').join('\n');
  return { status: 'failed', message, location: (error?.site ?? site).location };
}

function describe({ type, description, exception }: ExpectedError): string {
  const thrown = exception && (exception.literal ?? 'an exception that meets the condition');
  return [type, thrown, description && `an error that says "${description}"`].filter(Boolean).join(', ');
}

async function isExpected(
  { type, description, exception }: ExpectedError,
  error: MuleError,
  event: MuleEvent,
): Promise<boolean> {
  if (type && !error.matches(...splitTypeName(type))) return false;
  if (description && !error.message.includes(description)) return false;
  // A broken assertion counts only for a test that asks for just that.
  if (error.type === ASSERTION_ERROR && !/ASSERTION/i.test(`${type} ${exception?.literal}`)) return false;
  if (!exception || exception.literal === '') return true;
  if (exception.literal !== undefined) {
    return javaExceptionOf(error).chain.some((link) => link.isA(exception.literal!.trim()));
  }
  const failed = event.fork();
  failed.error = error;
  return (await exception.evaluate(failed)) === true;
}
