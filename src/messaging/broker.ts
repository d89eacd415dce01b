// All that listeners, transactions and request-reply need of a broker.
import type { MuleError } from '../engine/mule-error.ts';
import type { MaybePromise } from '../values/maybe-promise.ts';

/** A message in hand. The broker keeps it until it is settled, by one call of one of these methods. */
export interface Delivery<M> {
  readonly message: M;
  /** How often the broker has handed it out, this time included. */
  readonly count: number;
  /** Whether the broker will not offer it again, as with a topic that has no durable subscription. */
  readonly isFleeting?: boolean;
  ack(): MaybePromise<void>;
  /** Gives it back. Some brokers offer it again only once the consumer has closed. */
  release(): MaybePromise<void>;
  /** Hands it to the broker's dead-letter queue. It does nothing, and says so, unless that is sure to keep it. */
  deadLetter?(cause: MuleError): MaybePromise<boolean>;
  /** Refuses it for good, which lets the broker discard it. */
  reject?(): MaybePromise<void>;
}

export function rejectForGood<M>(delivery: Delivery<M>): MaybePromise<void> {
  return delivery.reject ? delivery.reject() : delivery.ack();
}

export interface Consumer<M> {
  /** The next message, if one is at hand. After `undefined`, the watcher is told when to ask again. */
  take(): Delivery<M> | undefined;
  /** In-process brokers only: a message whose sender waits for a reply. These are served while the app stops. */
  takeRequest?(): Delivery<M> | undefined;
  /** So many messages now wait for the app's verdict, and must not keep the next ones from being fetched. */
  makeRoomFor?(held: number): void;
  /** Call it once all that was taken is settled. It never rejects. */
  close(): Promise<void>;
}

export interface Watcher {
  /** How many messages it works on at once, or 0 if it wants a single one and none fetched ahead. */
  readonly appetite: number;
  ready(): void;
  /** The consumer is dead, and the broker has taken back whatever was not settled. */
  lost(error: MuleError): void;
}

/** Opens a consumer on some queue or topic. */
export type Feed<M> = (watcher: Watcher) => Promise<Consumer<M>>;

export interface Broker<Out, In = Out> {
  /** Resolves when the broker has taken responsibility for the message. */
  send(message: Out): MaybePromise<void>;
  /** Sends and acknowledges as one. If it rejects, the deliveries are still unsettled. */
  commit(messages: readonly Out[], deliveries: readonly Delivery<In>[]): Promise<void>;
}
