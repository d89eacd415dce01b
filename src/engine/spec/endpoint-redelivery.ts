import { type ErrorHandler, runGuarded } from '../error-handler.ts';
import type { MuleEvent } from '../event.ts';
import type { Expression } from '../expression.ts';
import { toMuleError } from '../mule-error.ts';
import type { Processor } from '../processor.ts';
import { defineElement, type ElementSpec } from './element.ts';
import { child, inert, processors } from './fields.ts';
import { REDELIVERY_FIELDS, redeliveryGuard } from './redelivery.ts';

export interface RedeliveryPolicy {
  readonly maxRedeliveryCount: number;
  readonly idExpression: Expression | undefined;
  readonly deadLetter: Processor | undefined;
}

const deadLetterQueue = defineElement({
  name: 'dead-letter-queue',
  summary: 'Where a message goes when it has failed too often.',
  fields: { body: processors() },
  create: ({ body }) => body,
});

export const idempotentRedeliveryPolicy: ElementSpec<RedeliveryPolicy> = defineElement({
  name: 'idempotent-redelivery-policy',
  summary: "Runs an inbound endpoint's failed message again, and after so many times gives it up.",
  fields: {
    ...REDELIVERY_FIELDS,
    'object-store-ref': inert('Failures are counted in memory.'),
    deadLetter: child(deadLetterQueue),
  },
  create: (settings) => settings,
});

/**
 * A rolled-back transaction brings its message round again by itself; any other message is run again here,
 * since its source would put it on the failed list at once.
 */
export function redelivering(
  { maxRedeliveryCount, idExpression, deadLetter }: RedeliveryPolicy,
  body: Processor,
  handler: ErrorHandler | undefined,
): { body: Processor; errorHandler: ErrorHandler | undefined } {
  const counted = redeliveryGuard(maxRedeliveryCount, idExpression, deadLetter)(body);

  async function repeat(event: MuleEvent): Promise<void> {
    const original = event.fork();
    for (let redeliveries = 0; ; redeliveries++) {
      try {
        return await runGuarded(body, handler, event);
      } catch (error) {
        const isLast = redeliveries >= maxRedeliveryCount;
        // An outage is not the message's fault: its source waits, and tries again.
        if (toMuleError(error).isConnectivity || (isLast && !deadLetter)) throw error;
        event.adopt(original);
        event.error = undefined;
        if (isLast) return deadLetter!(event);
      }
    }
  }

  return {
    body: (event) => (event.transaction?.active ? counted(event) : repeat(event)),
    errorHandler:
      handler &&
      ((event, error, transaction) => {
        if (transaction) return handler(event, error, transaction);
        throw error;
      }),
  };
}
