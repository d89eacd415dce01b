import { andThen } from '../../values/maybe-promise.ts';
import type { Expression } from '../expression.ts';
import type { Processor } from '../processor.ts';
import type { Field } from './element.ts';
import { optional } from './fields.ts';
import { expression, text } from './types.ts';

export const TARGET_FIELDS: {
  target: Field<string | undefined>;
  targetValue: Field<Expression | undefined>;
} = {
  target: optional(text),
  targetValue: optional(expression),
};

/** With a `target`, the result goes to that variable, and the message and other variables stay as they were. */
export function withTarget(
  processor: Processor,
  { target, targetValue }: { target: string | undefined; targetValue: Expression | undefined },
): Processor {
  if (!target) return processor;
  return (event) => {
    const inner = event.fork();
    const result = andThen(processor(inner), () => (targetValue ? targetValue.run(inner) : inner.payload));
    return andThen(result, (data) => event.setVariable(target, data));
  };
}
