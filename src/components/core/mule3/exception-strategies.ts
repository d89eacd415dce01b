import { javaExceptionOf } from '../../../engine/bindings/java-exception.ts';
import { type ErrorHandler, runGuarded } from '../../../engine/error-handler.ts';
import { CoreErrors } from '../../../engine/error-type.ts';
import type { MuleEvent } from '../../../engine/event.ts';
import { MuleError, toMuleError } from '../../../engine/mule-error.ts';
import { chain, type Processor } from '../../../engine/processor.ts';
import type { Runtime } from '../../../engine/runtime.ts';
import { defineElement, type ElementSpec, type Settings } from '../../../engine/spec/element.ts';
import {
  child,
  children,
  inert,
  optional,
  processors,
  required,
  steps,
  withDefault,
} from '../../../engine/spec/fields.ts';
import { NO_LISTENERS } from '../../../engine/spec/inert-reasons.ts';
import { redeliveryGuard } from '../../../engine/spec/redelivery.ts';
import { ERROR_HANDLER } from '../../../engine/spec/roles.ts';
import { condition, integerFrom, ref, text } from '../../../engine/spec/types.ts';
import { handlerOf, type OnError } from '../error-handlers.ts';
import { matchesAny } from './expression-types.ts';

interface Strategy extends ErrorHandler {
  readonly clauses: readonly OnError[];
  readonly maxRedeliveries: number | undefined;
}

function strategyOf(clauses: readonly OnError[], runtime: Runtime, maxRedeliveries?: number): Strategy {
  return Object.assign(handlerOf(clauses, runtime), { clauses, maxRedeliveries });
}

const COMMON_FIELDS = {
  name: optional(text),
  enableNotifications: inert(NO_LISTENERS),
  logException: withDefault(condition, 'true'),
};
const CLAUSE_FIELDS = { ...COMMON_FIELDS, when: optional(condition), body: processors() };

function clauseOf(
  { when, logException, body }: Settings<typeof CLAUSE_FIELDS>,
  propagates: boolean,
): OnError {
  return {
    propagates,
    shouldLog: logException,
    body,
    accepts: (event, error) => !isExhausted(error) && (when?.(event) ?? true),
  };
}

const isExhausted = (error: MuleError): boolean => error.type.isA(CoreErrors.REDELIVERY_EXHAUSTED);

const attemptsExceeded = defineElement({
  name: 'on-redelivery-attempts-exceeded',
  summary:
    'Takes a message that has failed too often. Without any processors, the message is kept as failed.',
  fields: { body: steps() },
  create: ({ body }) => (body.length > 0 ? chain(body) : undefined),
});

function outcome(name: 'commit' | 'rollback'): ElementSpec<(error: MuleError) => boolean> {
  return defineElement({
    name: `${name}-transaction`,
    summary: `The exceptions after which to ${name === 'commit' ? 'commit' : 'roll back'}.`,
    fields: { 'exception-pattern': required(text) },
    create: (settings) => (error: MuleError) =>
      javaExceptionOf(error).chain.some((link) => {
        const pattern = settings['exception-pattern'];
        return pattern.endsWith('+')
          ? link.isA(pattern.slice(0, -1))
          : matchesAny(pattern, link.typeName, true);
      }),
  });
}

export const exceptionStrategyElements: readonly ElementSpec<ErrorHandler>[] = [
  defineElement({
    name: 'catch-exception-strategy',
    summary: 'Deals with an error, after which its flow counts as a success.',
    role: ERROR_HANDLER,
    global: true,
    fields: CLAUSE_FIELDS,
    create: (settings, { runtime }) => strategyOf([clauseOf(settings, false)], runtime),
  }),
  defineElement({
    name: 'rollback-exception-strategy',
    summary: 'Reacts to an error, rolls back and passes it on.',
    role: ERROR_HANDLER,
    global: true,
    fields: {
      ...CLAUSE_FIELDS,
      maxRedeliveryAttempts: optional(integerFrom(0)),
      exceeded: child(attemptsExceeded),
    },
    create(settings, { runtime }) {
      const rollback = clauseOf(settings, true);
      const { exceeded: body } = settings;
      const lastResort: OnError[] = body
        ? [{ ...rollback, propagates: false, body, accepts: (_, error) => isExhausted(error) }]
        : [];
      return strategyOf([...lastResort, rollback], runtime, settings.maxRedeliveryAttempts);
    },
  }),
  defineElement({
    name: 'default-exception-strategy',
    summary: 'Reacts to an error and passes it on, unless a commit pattern matches it.',
    role: ERROR_HANDLER,
    global: true,
    fields: { ...CLAUSE_FIELDS, commits: child(outcome('commit')), rollsBack: child(outcome('rollback')) },
    create(settings, { runtime }) {
      const { commits, rollsBack } = settings;
      const accepts: OnError['accepts'] = (_, error) => !rollsBack?.(error) && (commits?.(error) ?? false);
      return strategyOf([{ ...clauseOf(settings, false), accepts }, clauseOf(settings, true)], runtime);
    },
  }),
  defineElement({
    name: 'choice-exception-strategy',
    summary: 'Hands an error to the first of its strategies that accepts it.',
    role: ERROR_HANDLER,
    global: true,
    fields: { name: optional(text), strategies: children(ERROR_HANDLER) },
    create(settings, { runtime }) {
      const strategies = settings.strategies as Strategy[];
      const limit = strategies.find(({ maxRedeliveries }) => maxRedeliveries !== undefined)?.maxRedeliveries;
      return strategyOf(
        strategies.flatMap(({ clauses }) => clauses),
        runtime,
        limit,
      );
    },
  }),
  defineElement({
    name: 'exception-strategy',
    summary: 'Uses a strategy that is defined at the top level.',
    role: ERROR_HANDLER,
    fields: { ref: required(ref(ERROR_HANDLER)) },
    create: (settings) => settings.ref,
  }),
];

interface Guarded {
  readonly body: Processor;
  readonly errorHandler: ErrorHandler | undefined;
  readonly countsRedeliveries?: boolean;
}

/**
 * Applies `maxRedeliveryAttempts`. A rolled-back transaction brings its message round again by itself;
 * any other message is run again here, since its source would put it on the failed list at once.
 */
export function withRedelivery({ body, errorHandler }: Guarded): Guarded {
  const limit = (errorHandler as Strategy | undefined)?.maxRedeliveries;
  if (!errorHandler || limit === undefined) return { body, errorHandler };
  const counted = redeliveryGuard(limit)(body);
  const originals = new WeakMap<MuleEvent, MuleEvent>();

  async function redeliver(event: MuleEvent, original: MuleEvent, first: MuleError): Promise<void> {
    let failure = first;
    for (let attempts = 0; !failure.isConnectivity; attempts++) {
      event.adopt(original);
      const { message, details } = failure;
      if (attempts === limit) {
        return errorHandler!(
          event,
          new MuleError(CoreErrors.REDELIVERY_EXHAUSTED, message, { ...details, suppressed: failure }),
          undefined,
        );
      }
      try {
        return await runGuarded(body, errorHandler, event);
      } catch (error) {
        failure = toMuleError(error);
      }
    }
    // An outage is not the message's fault: its source waits, and tries again.
    throw failure;
  }

  return {
    countsRedeliveries: true,
    body(event) {
      if (event.transaction?.active) return counted(event);
      originals.set(event, event.fork());
      return body(event);
    },
    async errorHandler(event, error, owned) {
      try {
        await errorHandler(event, error, owned);
      } catch (passedOn) {
        const original = originals.get(event);
        if (!original) throw passedOn;
        await redeliver(event, original, toMuleError(passedOn));
      }
    },
  };
}
