import { type ErrorHandler, runGuarded, runInTransaction } from '../../engine/error-handler.ts';
import { CoreErrors, ErrorType } from '../../engine/error-type.ts';
import { runForText } from '../../engine/expression.ts';
import { MuleError } from '../../engine/mule-error.ts';
import type { Processor } from '../../engine/processor.ts';
import { defineElement, type ElementSpec } from '../../engine/spec/element.ts';
import { child, optional, processors, refused, required, withDefault } from '../../engine/spec/fields.ts';
import { ERROR_HANDLER, PROCESSOR } from '../../engine/spec/roles.ts';
import { oneOf, text, textExpression } from '../../engine/spec/types.ts';
import { Transaction } from '../../engine/transaction.ts';
import { andThen } from '../../values/maybe-promise.ts';

const SCOPE_ACTIONS = ['INDIFFERENT', 'ALWAYS_BEGIN', 'BEGIN_OR_JOIN'] as const;

export function guardedScope(
  body: Processor,
  handler: ErrorHandler | undefined,
  action: (typeof SCOPE_ACTIONS)[number],
): Processor {
  return (event) => {
    const inTransaction = event.transaction?.active ?? false;
    if (action === 'INDIFFERENT' || (action === 'BEGIN_OR_JOIN' && inTransaction)) {
      return runGuarded(body, handler, event);
    }
    if (inTransaction) {
      throw new MuleError(
        CoreErrors.TRANSACTION,
        'A local transaction cannot begin inside another. Use BEGIN_OR_JOIN',
      );
    }
    return runInTransaction(body, handler, event, new Transaction());
  };
}

export const tryScope: ElementSpec<Processor> = defineElement({
  name: 'try',
  summary: 'Processors with an error handler, and perhaps a transaction, of their own.',
  role: PROCESSOR,
  fields: {
    transactionalAction: withDefault(oneOf(SCOPE_ACTIONS), 'INDIFFERENT'),
    transactionType: refused(
      'XA needs a transaction manager. Use LOCAL, and make the other writes repeatable.',
      'LOCAL',
    ),
    body: processors(),
    errorHandler: child(ERROR_HANDLER),
  },
  create: ({ body, errorHandler, transactionalAction }) =>
    guardedScope(body, errorHandler, transactionalAction),
});

export const raiseError: ElementSpec<Processor> = defineElement({
  name: 'raise-error',
  summary: 'Fails with an error of the given type.',
  role: PROCESSOR,
  fields: { type: required(text), description: optional(textExpression) },
  create(settings) {
    const type = ErrorType.parse(settings.type);
    return (event) =>
      andThen(settings.description ? runForText(settings.description, event) : null, (description) => {
        throw new MuleError(type, description ?? 'An error occurred.');
      });
  },
});
