import { andThen, attempt, type MaybePromise } from '../values/maybe-promise.ts';
import type { MuleEvent } from './event.ts';
import { type MuleError, toMuleError } from './mule-error.ts';
import type { Processor } from './processor.ts';
import type { Transaction } from './transaction.ts';

/**
 * Returns if it has dealt with the error, and throws to pass it on. `owned` is the transaction that the
 * handler's flow or scope began, if any: a handler that propagates rolls it back before it runs.
 */
export type ErrorHandler = (
  event: MuleEvent,
  error: MuleError,
  owned: Transaction | undefined,
) => MaybePromise<void>;

export function runGuarded(
  body: Processor,
  handler: ErrorHandler | undefined,
  event: MuleEvent,
  owned?: Transaction,
): MaybePromise<void> {
  if (!handler) return body(event);
  return attempt(
    () => body(event),
    (error) => {
      const failure = toMuleError(error);
      return andThen(handler(event, failure, owned), () => {
        if (failure.details.isInterruption) throw failure;
      });
    },
  );
}

/** Runs the body inside the transaction, which commits unless an error gets past the handler. */
export async function runInTransaction(
  body: Processor,
  handler: ErrorHandler | undefined,
  event: MuleEvent,
  transaction: Transaction,
): Promise<void> {
  const outer = event.transaction;
  event.transaction = transaction;
  try {
    await runGuarded(body, handler, event, transaction);
    await transaction.commit();
  } catch (error) {
    // If the rollback fails too the connection is gone, which undoes the work; the first error is the cause.
    await transaction.rollback().catch(() => {});
    throw error;
  } finally {
    event.transaction = outer;
  }
}
