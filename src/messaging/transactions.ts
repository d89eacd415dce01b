import type { MuleEvent } from '../engine/event.ts';
import type { Field } from '../engine/spec/element.ts';
import { withDefault } from '../engine/spec/fields.ts';
import { oneOf } from '../engine/spec/types.ts';
import {
  joinTransaction,
  OPERATION_ACTIONS,
  type OperationAction,
  Transaction,
  type TransactionResource,
} from '../engine/transaction.ts';
import type { MaybePromise } from '../values/maybe-promise.ts';
import type { Broker, Delivery } from './broker.ts';
import type { Received } from './receive.ts';

/** The attribute of an operation that can join a transaction. */
export const transactionalAction: Field<OperationAction> = withDefault(
  oneOf(OPERATION_ACTIONS),
  'JOIN_IF_POSSIBLE',
);

/** The broker hears nothing of a transaction until it commits, so a rollback has only messages to give back. */
class BrokerTransaction<Out, In> implements TransactionResource {
  readonly outgoing: Out[] = [];
  readonly received: Received<In>[] = [];
  private readonly broker: Broker<Out, In>;
  private readonly trigger: Delivery<In> | undefined;

  /** `trigger` is a listener's message. After a rollback, the listener decides what becomes of it. */
  constructor(broker: Broker<Out, In>, trigger?: Delivery<In>) {
    this.broker = broker;
    this.trigger = trigger;
  }

  async commit(): Promise<void> {
    const deliveries = this.received.map(({ delivery }) => delivery);
    if (this.trigger) deliveries.push(this.trigger);
    try {
      await this.broker.commit(this.outgoing, deliveries);
    } catch (error) {
      await this.rollback().catch(() => {});
      throw error;
    }
    for (const received of this.received) await received.close();
  }

  async rollback(): Promise<void> {
    for (const received of this.received.toReversed()) await received.release();
  }
}

export function beginTransaction<Out, In>(broker: Broker<Out, In>, trigger?: Delivery<In>): Transaction {
  const transaction = new Transaction();
  void transaction.bind(broker, async () => new BrokerTransaction(broker, trigger));
  return transaction;
}

export function joinBroker<Out, In>(
  broker: Broker<Out, In>,
  event: MuleEvent,
  action: OperationAction,
): Promise<BrokerTransaction<Out, In>> | undefined {
  return joinTransaction(event.transaction, action, broker, async () => new BrokerTransaction(broker));
}

/** Sends now, or when the event's transaction commits. */
export function publish<Out, In>(
  broker: Broker<Out, In>,
  message: Out,
  event: MuleEvent,
  action: OperationAction,
): MaybePromise<undefined> {
  const sent =
    joinBroker(broker, event, action)?.then(({ outgoing }) => outgoing.push(message)) ?? broker.send(message);
  return sent instanceof Promise ? sent.then(() => undefined) : undefined;
}
