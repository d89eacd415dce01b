import { ScriptError } from '../dataweave/script-error.ts';
import { StateUnavailable } from '../state/store.ts';
import { DataError } from '../values/data-error.ts';
import { SpillFailure } from '../values/open-file.ts';
import { CoreErrors, type ErrorType } from './error-type.ts';
import type { Site } from './location.ts';
import type { Message } from './message.ts';

export interface ErrorDetails {
  readonly cause?: unknown;
  /** `error.errorMessage`: for instance the response that an HTTP request failed on. */
  readonly errorMessage?: Message;
  readonly childErrors?: readonly MuleError[];
  /** An error that this one stands in for, as RETRY_EXHAUSTED does. Handlers for its type match too. */
  readonly suppressed?: MuleError;
  /** Attempts were cut short. No handler can make that a success, and the work waits for the next start. */
  readonly isInterruption?: boolean;
  /** Where a connection was going. A stray address has never answered, though its element's others do. */
  readonly unreached?: { readonly address: string; readonly isStray: boolean };
  /** The Java class that Mule would throw, which apps test for by name. */
  readonly javaClass?: string;
}

/** A failure as a flow sees it. `message` is `error.description`: for the user, and free of secrets. */
export class MuleError extends Error {
  override name = 'MuleError';
  readonly type: ErrorType;
  readonly details: ErrorDetails;
  /** The processor that failed. The innermost chain sets it. */
  site: Site | undefined = undefined;
  /** An error is logged once, however many handlers it passes through. */
  logged = false;

  constructor(type: ErrorType, description: string, details: ErrorDetails = {}) {
    super(description, { cause: details.cause });
    this.type = type;
    this.details = details;
  }

  /** Whether the fault lies in reaching a system, so that the same work may succeed later. */
  get isConnectivity(): boolean {
    const { isInterruption, suppressed, childErrors } = this.details;
    if (isInterruption) return true;
    if (childErrors?.length) return childErrors.every((child) => child.isConnectivity);
    return suppressed?.isConnectivity ?? this.type.isA(CoreErrors.CONNECTIVITY);
  }

  matches(namespace: string, identifier: string): boolean {
    return (
      this.type.matches(namespace, identifier) ||
      (this.details.suppressed?.matches(namespace, identifier) ?? false)
    );
  }
}

/** The same failure, for work that had attempts left when the app stopped or its single run had to end. */
export function interrupted(failure: MuleError): MuleError {
  const error = new MuleError(failure.type, failure.message, { ...failure.details, isInterruption: true });
  error.site = failure.site;
  return error;
}

export function toMuleError(error: unknown): MuleError {
  if (error instanceof MuleError) return error;
  return new MuleError(typeOfForeignError(error), messageOf(error), { cause: error });
}

export function messageOf(error: unknown): string {
  // A failed connection to a name with several addresses has no message of its own.
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}

function typeOfForeignError(error: unknown): ErrorType {
  if (error instanceof ScriptError || error instanceof DataError) return CoreErrors.EXPRESSION;
  const isPassing = error instanceof StateUnavailable || error instanceof SpillFailure;
  return isPassing ? CoreErrors.CONNECTIVITY : CoreErrors.UNKNOWN;
}
