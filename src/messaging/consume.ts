// The `consume` operation of every connector, and the attributes that JMS and AMQP spell alike.
import type { MuleEvent } from '../engine/event.ts';
import type { Runtime } from '../engine/runtime.ts';
import type { Settings } from '../engine/spec/element.ts';
import { optional, withDefault } from '../engine/spec/fields.ts';
import type { Operation } from '../engine/spec/operation.ts';
import { dynamic, integer, text, timeUnit } from '../engine/spec/types.ts';
import type { OperationAction } from '../engine/transaction.ts';
import type { Broker } from './broker.ts';
import type { ListenerOptions } from './listener-options.ts';
import { accept, receive, type Wait } from './receive.ts';
import { joinBroker } from './transactions.ts';
import { contentType, header, type Labels } from './values.ts';

export const USUAL_WAIT_MS = 10_000;

export const WAIT_FIELDS = {
  maximumWait: withDefault(dynamic(integer), String(USUAL_WAIT_MS)),
  maximumWaitUnit: withDefault(timeUnit, 'MILLISECONDS'),
};

export async function maximumWait(settings: Settings<typeof WAIT_FIELDS>, event: MuleEvent): Promise<number> {
  return (await settings.maximumWait(event)) * settings.maximumWaitUnit;
}

export const LABEL_FIELDS = { contentType: optional(header(contentType)), encoding: optional(header(text)) };

export async function chosenLabels(
  settings: Settings<typeof LABEL_FIELDS>,
  event: MuleEvent,
): Promise<Labels> {
  return { type: await settings.contentType?.(event), encoding: await settings.encoding?.(event) };
}

export interface ConsumeOptions<M> {
  readonly broker: Broker<never, M>;
  readonly transactionalAction: OperationAction;
  readonly isManual: boolean;
  /** Evaluates every expression, so that none can fail once a message has been taken. */
  prepare(event: MuleEvent): Promise<Pick<ListenerOptions<M>, 'feed' | 'read'> & { readonly wait: Wait }>;
}

export function consuming<M>(options: ConsumeOptions<M>, runtime: Runtime): Operation {
  return async (event) => {
    const { feed, wait, read } = await options.prepare(event);
    const transaction = await joinBroker(options.broker, event, options.transactionalAction);
    const received = await receive(feed, wait, runtime);
    const { message, count } = received.delivery;
    if (!transaction) return read(message, count, await accept(received, options.isManual, runtime));
    transaction.received.push(received);
    return read(message, count, undefined);
  };
}
