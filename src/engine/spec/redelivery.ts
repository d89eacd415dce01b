import { createHash } from 'node:crypto';
import { toBinary, toText } from '../../formats/index.ts';
import { CoreErrors } from '../error-type.ts';
import type { MuleEvent } from '../event.ts';
import type { Expression } from '../expression.ts';
import { MuleError, toMuleError } from '../mule-error.ts';
import type { Processor } from '../processor.ts';
import type { Source } from '../source.ts';
import { defineElement, type ElementSpec } from './element.ts';
import { child, inert, optional, withDefault } from './fields.ts';
import { bareExpression, integerFrom } from './types.ts';

const MAX_COUNTED_MESSAGES = 100_000;

export const REDELIVERY_FIELDS = {
  maxRedeliveryCount: withDefault(integerFrom(-1), '5'),
  idExpression: optional(bareExpression),
  useSecureHash: inert('Without an idExpression, messages are told apart by a SHA-256 hash.'),
  messageDigestAlgorithm: inert('The hash never leaves the process, so any strong one will do.'),
};

const redeliveryPolicy = defineElement({
  name: 'redelivery-policy',
  summary: 'Fails a message with REDELIVERY_EXHAUSTED, unprocessed, once it has failed so many times.',
  fields: {
    ...REDELIVERY_FIELDS,
    objectStore: inert('Failures are counted in memory.'),
  },
  create: ({ maxRedeliveryCount, idExpression }) => redeliveryGuard(maxRedeliveryCount, idExpression),
});

export function redeliveryGuard(
  maxRedeliveryCount: number,
  idExpression?: Expression,
  giveUp?: Processor,
): (body: Processor) => Processor {
  const failures = new Map<string, number>();

  async function idOf(event: MuleEvent): Promise<string> {
    if (idExpression) return toText(await idExpression.run(event));
    const hash = createHash('sha256');
    for (const chunk of toBinary(event.payload).chunks()) hash.update(chunk);
    return hash.digest('base64');
  }

  function countFailure(id: string): void {
    failures.set(id, (failures.get(id) ?? 0) + 1);
    if (failures.size > MAX_COUNTED_MESSAGES) failures.delete(failures.keys().next().value!);
  }

  return (body: Processor): Processor =>
    async (event) => {
      const id = await idOf(event);
      const count = failures.get(id) ?? 0;
      if (maxRedeliveryCount >= 0 && count > maxRedeliveryCount) {
        failures.delete(id);
        if (giveUp) return giveUp(event);
        throw new MuleError(CoreErrors.REDELIVERY_EXHAUSTED, `The message has failed ${count} times`);
      }
      try {
        await body(event);
        failures.delete(id);
      } catch (error) {
        // An outage is not the message's fault.
        if (!toMuleError(error).isConnectivity) countFailure(id);
        throw error;
      }
    };
}

/** Any Mule 4 source may have a redelivery policy. */
export function withRedeliveryPolicy(spec: ElementSpec<Source>): ElementSpec<Source> {
  return {
    ...spec,
    fields: { ...spec.fields, redeliveryGuard: child(redeliveryPolicy) },
    create(settings, context) {
      const source = spec.create(settings, context);
      if (settings.redeliveryGuard) source.guard = settings.redeliveryGuard as Source['guard'];
      return source;
    },
  };
}
