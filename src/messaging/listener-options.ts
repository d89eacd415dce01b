import { backOffDelay } from '../engine/concurrency/back-off.ts';
import type { MuleEvent } from '../engine/event.ts';
import type { Message } from '../engine/message.ts';
import type { MuleError } from '../engine/mule-error.ts';
import type { Field } from '../engine/spec/element.ts';
import { inert, refused, withDefault } from '../engine/spec/fields.ts';
import { oneOf } from '../engine/spec/types.ts';
import type { MaybePromise } from '../values/maybe-promise.ts';
import type { Broker, Feed } from './broker.ts';

export type AckMode = 'AUTO' | 'IMMEDIATE' | 'MANUAL';

/** How often a message is tried again where Mule would try for ever. */
export const USUAL_REDELIVERIES = 5;
/** No more is taken while this many messages wait to be acknowledged. */
export const MAX_UNSETTLED = 1000;

/** A message that has failed is tried again sooner than a broker that is away. */
export function usualRedeliveryDelay(failures: number): number {
  return backOffDelay(failures) / 5;
}

export interface Redelivery {
  /** As the app has set it. */
  readonly limit?: number | undefined;
  /** The limit if the app has set none, and has no redelivery policy. */
  readonly usualLimit: number;
  /** Whether a failed message goes back to the broker, which counts its deliveries. Otherwise it stays in hand. */
  readonly byBroker?: boolean;
  /** Milliseconds to wait after so many failures. */
  delay(failures: number): number;
}

export interface Arrival extends Message {
  readonly correlationId?: string | undefined;
}

export interface ListenerOptions<M> {
  /** What a person would call the queue or topic. */
  readonly label: string;
  /** Set for Mule 3, where a flow may have several sources. */
  readonly address?: string | undefined;
  readonly feed: Feed<M>;
  /** Whether messages come from outside the process, so that only silence shows that there are no more. */
  readonly isRemote: boolean;
  /** Whether one node of a cluster listens to the remote broker, and the others stand by. */
  readonly primaryNodeOnly?: boolean;
  readonly concurrency: number;
  readonly ackMode: AckMode;
  /** Whether a manual verdict also covers the earlier messages that still wait for one, as in a JMS session. */
  readonly isCumulative?: boolean;
  /** Milliseconds after which a message that the app has not settled is delivered again. */
  readonly verdictTimeout?: number | undefined;
  /** Set if each message begins a transaction. */
  readonly transactsOn?: Broker<never, M> | undefined;
  readonly redelivery: Redelivery;
  /** It must not throw: a message that cannot be made sense of is handed over as it is. */
  read(message: M, deliveryCount: number, ackId: string | undefined): Arrival;
  /** Messages of one group run one at a time, in order. */
  groupOf?(message: M): string | undefined;
  /** Called after a run that succeeded, to answer a message that asks for it. */
  respond?(message: M, event: MuleEvent): MaybePromise<void>;
  /** Tells a sender who is waiting of a failure, and returns whether there is one. The failure is then theirs. */
  refuse?(message: M, error: MuleError): boolean;
  /** Hears how each run ended. */
  observe?(error: MuleError | undefined): void;
}

/** The attributes of Mule 4 listeners that can begin a transaction. */
export const LISTENER_FIELDS: {
  transactionalAction: Field<'NONE' | 'ALWAYS_BEGIN'>;
  transactionType: Field<undefined>;
  primaryNodeOnly: Field<undefined>;
} = {
  transactionalAction: withDefault(oneOf(['NONE', 'ALWAYS_BEGIN']), 'NONE'),
  transactionType: refused('XA is not supported. Use LOCAL, with writes that can be repeated.', 'LOCAL'),
  primaryNodeOnly: inert('A queue gives each message to one consumer, whichever node that is on.'),
};
