import { randomUUID } from 'node:crypto';
import { MuleError } from '../../engine/mule-error.ts';
import type { Runtime } from '../../engine/runtime.ts';
import { decodeData, encodeData } from '../../formats/index.ts';
import type { Delivery, Feed } from '../../messaging/broker.ts';
import { keepingFor, LocalBroker, type Posting } from '../../messaging/local-broker.ts';
import type { LocalDelivery } from '../../messaging/local-delivery.ts';
import type { LocalQueue } from '../../messaging/local-queue.ts';
import type { MaybePromise } from '../../values/maybe-promise.ts';
import { type DwObject, ObjectBuilder } from '../../values/object.ts';
import {
  type Body,
  type Destination,
  describeDestination,
  FAILURE_CAUSE,
  type JmsBroker,
  JmsErrors,
  type JmsMessage,
  type Selection,
  type TemporaryQueue,
} from './message.ts';
import { compileSelector } from './selector.ts';

const DEAD_LETTERS: Destination = { name: 'ActiveMQ.DLQ', isTopic: false };

type Queue = LocalQueue<JmsMessage>;

interface Subscriber {
  readonly queue: Queue;
  readonly wants: (message: JmsMessage) => boolean;
  readonly isDurable: boolean;
}

/** The broker inside the process. Its persistent messages are in the state store. */
export class MemoryBroker implements JmsBroker {
  readonly isRemote = false;
  private readonly local: LocalBroker<JmsMessage>;
  private readonly temporaryQueues = new Map<string, Queue>();
  /** By topic, and then by subscription. */
  private readonly subscribers = new Map<string, Map<string, Subscriber>>();
  private readonly idPrefix = `ID:${randomUUID()}:`;
  private sent = 0;

  constructor(runtime: Runtime) {
    this.local = new LocalBroker<JmsMessage>(
      'jms',
      {
        encode,
        decode,
        payloadOf: ({ body }) => body,
        withPayload: (message, body) => ({ ...message, body: body as Body }),
        isRequest: ({ replyTo }) => replyTo?.isTemporary ?? false,
        priorityOf: ({ priority }) => priority,
        isExpired: ({ expiration }) => expiration > 0 && expiration < runtime.clock.now(),
        deadLetter: (delivery, cause) => this.deadLetter(delivery, cause),
      },
      runtime,
    );
  }

  send(message: JmsMessage): MaybePromise<void> {
    const postings = this.route(message);
    return postings.length === 1 ? this.local.send(postings[0]!) : this.local.commit(postings, []);
  }

  async commit(messages: readonly JmsMessage[], deliveries: readonly Delivery<JmsMessage>[]): Promise<void> {
    await this.local.commit(
      messages.flatMap((message) => this.route(message)),
      deliveries,
    );
  }

  feed({ destination, selector, durableName, noLocal }: Selection, owner?: string): Feed<JmsMessage> {
    const matches = selector ? compileSelector(selector) : undefined;
    if (/(^|\.)[*>](\.|$)|,/.test(destination.name)) {
      throw new MuleError(
        JmsErrors.DESTINATION_NOT_FOUND,
        `Only ActiveMQ itself has wildcards and lists such as "${destination.name}"`,
      );
    }
    if (!destination.isTopic) {
      const queue = this.queueAt(destination);
      return (watcher) => queue.open(watcher, matches);
    }
    const subscribers = this.subscribers.get(destination.name) ?? new Map<string, Subscriber>();
    this.subscribers.set(destination.name, subscribers);
    const name = durableName ?? owner;
    const key = name ?? randomUUID();
    const queue = name ? this.local.queue(`topic/${destination.name}/${name}`) : this.local.temporaryQueue();
    // Every message here comes from this app, so a consumer of none of its own gets none.
    const wants = (message: JmsMessage): boolean => !noLocal && (matches?.(message) ?? true);
    subscribers.set(key, { queue, wants, isDurable: durableName !== undefined });
    return async (watcher) => {
      const consumer = await queue.open(watcher);
      if (name) return consumer;
      const close = async (): Promise<void> => {
        subscribers.delete(key);
        if (subscribers.size === 0) this.subscribers.delete(destination.name);
      };
      return { take: consumer.take, close };
    };
  }

  async temporaryQueue(): Promise<TemporaryQueue> {
    const name = `ID:${randomUUID()}`;
    this.temporaryQueues.set(name, this.local.temporaryQueue());
    return {
      destination: { name, isTopic: false, isTemporary: true },
      remove: async () => void this.temporaryQueues.delete(name),
    };
  }

  private queueAt(destination: Destination): Queue {
    const { name, isTemporary } = destination;
    const queue =
      this.temporaryQueues.get(name) ?? (isTemporary ? undefined : this.local.queue(`queue/${name}`));
    if (queue) return queue;
    throw new MuleError(
      JmsErrors.DESTINATION_NOT_FOUND,
      `Nobody waits at ${describeDestination(destination)} any more`,
    );
  }

  private route(message: JmsMessage): Posting<JmsMessage>[] {
    const { destination, isPersistent, replyTo } = message;
    message.id = this.idPrefix + ++this.sent;
    const keeping = keepingFor(replyTo?.isTemporary ?? false, isPersistent);
    if (!destination.isTopic) return [{ queue: this.queueAt(destination), message, keeping }];
    return [...(this.subscribers.get(destination.name)?.values() ?? [])]
      .filter(({ queue, wants, isDurable }) => (isDurable || queue.hasConsumers) && wants(message))
      .map(({ queue }) => ({ queue, message, keeping }));
  }

  /** Nobody could look into this broker's dead-letter queue, unless the app itself listens to it. */
  private async deadLetter(delivery: LocalDelivery<JmsMessage>, cause: MuleError): Promise<boolean> {
    const { message } = delivery;
    const queue = this.queueAt(DEAD_LETTERS);
    if (!queue.hasConsumers || message.properties.get(FAILURE_CAUSE) !== undefined) return false;
    const properties = new ObjectBuilder()
      .addAll(message.properties)
      .add(FAILURE_CAUSE, cause.message)
      .build();
    const dead = { ...message, destination: DEAD_LETTERS, properties, expiration: 0 };
    await this.local.commit([{ queue, message: dead, keeping: 'durable' }], [delivery]);
    return true;
  }
}

function encode({ body, properties, ...headers }: JmsMessage): Uint8Array {
  return encodeData([JSON.stringify(headers), body, properties]);
}

function decode(bytes: Uint8Array): JmsMessage {
  const [headers, body, properties] = decodeData(bytes) as [string, Body, DwObject];
  return Object.assign(JSON.parse(headers), { body, properties });
}
