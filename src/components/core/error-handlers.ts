import type { ErrorHandler } from '../../engine/error-handler.ts';
import { CoreErrors, splitTypeName } from '../../engine/error-type.ts';
import type { MuleEvent } from '../../engine/event.ts';
import type { MuleError } from '../../engine/mule-error.ts';
import type { Processor } from '../../engine/processor.ts';
import type { Runtime } from '../../engine/runtime.ts';
import {
  ConfigError,
  defineElement,
  defineRole,
  type ElementSpec,
  type Role,
} from '../../engine/spec/element.ts';
import { children, inert, optional, processors, required, withDefault } from '../../engine/spec/fields.ts';
import { NO_LISTENERS } from '../../engine/spec/inert-reasons.ts';
import { ERROR_HANDLER } from '../../engine/spec/roles.ts';
import { condition, lateRef, mapped, ref, text } from '../../engine/spec/types.ts';
import type { Transaction } from '../../engine/transaction.ts';
import type { MaybePromise } from '../../values/maybe-promise.ts';

/** One clause of an error handler. Its functions see the error on the event. */
export interface OnError {
  readonly propagates: boolean;
  readonly body: Processor;
  accepts(event: MuleEvent, error: MuleError): MaybePromise<boolean>;
  shouldLog(event: MuleEvent): MaybePromise<boolean>;
}

const ON_ERROR: Role<OnError> = defineRole('on-error clause');

/** Hands an error to the first clause that accepts it. With none, it propagates. */
export function handlerOf(clauses: readonly OnError[], runtime: Runtime): ErrorHandler {
  async function handle(
    clause: OnError,
    event: MuleEvent,
    error: MuleError,
    owned: Transaction | undefined,
  ): Promise<void> {
    if (await clause.shouldLog(event)) runtime.logError(error, event);
    else if (!clause.propagates || !event.batch) error.logged = true;
    // If the rollback fails the connection is gone, which undoes the work.
    if (clause.propagates) await owned?.rollback().catch(() => {});
    await clause.body(event);
    if (clause.propagates) throw error;
    runtime.events.emit('error-handled', { flow: event.run.flow, error });
  }

  return async (event, error, owned) => {
    if (!error.type.isA(CoreErrors.ANY)) throw error;
    const outerError = event.error;
    event.error = error;
    try {
      for (const clause of clauses) {
        if (await clause.accepts(event, error)) return await handle(clause, event, error, owned);
      }
      throw error;
    } finally {
      event.error = outerError;
    }
  };
}

const errorTypes = mapped(text, (list) =>
  list
    .split(',')
    .filter((name) => name.trim())
    .map(splitTypeName),
);

function onError(name: string, summary: string, propagates: boolean): ElementSpec<OnError> {
  return defineElement({
    name,
    summary,
    role: ON_ERROR,
    global: true,
    fields: {
      name: optional(text),
      type: optional(errorTypes),
      when: optional(condition),
      logException: withDefault(condition, 'true'),
      enableNotifications: inert(NO_LISTENERS),
      body: processors(),
    },
    create: ({ type, when, logException, body }) => ({
      propagates,
      body,
      shouldLog: logException,
      accepts(event: MuleEvent, error: MuleError) {
        const hasType = !type?.length || type.some((parts) => error.matches(...parts));
        return hasType && (when?.(event) ?? true);
      },
    }),
  });
}

export const errorHandlerElements: readonly ElementSpec<unknown>[] = [
  onError(
    'on-error-continue',
    'Deals with an error, after which its flow or scope counts as a success.',
    false,
  ),
  onError('on-error-propagate', 'Reacts to an error, and passes it on.', true),
  defineElement({
    name: 'on-error',
    summary: 'Uses a clause that is defined at the top level.',
    role: ON_ERROR,
    fields: { ref: required(ref(ON_ERROR)) },
    create: (settings) => settings.ref,
  }),
  defineElement({
    name: 'error-handler',
    summary: 'Clauses that deal with the errors of a flow or a try scope, or a reference to a shared set.',
    role: ERROR_HANDLER,
    global: true,
    fields: { name: optional(text), ref: optional(lateRef(ERROR_HANDLER)), clauses: children(ON_ERROR) },
    create({ ref: shared, clauses }, { runtime }): ErrorHandler {
      if (!shared) return handlerOf(clauses, runtime);
      if (clauses.length > 0) throw new ConfigError('A handler with a "ref" cannot have clauses of its own');
      return (event, error, owned) => shared()(event, error, owned);
    },
  }),
];
