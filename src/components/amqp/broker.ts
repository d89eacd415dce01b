import type { Channel, Message } from 'amqplib';
import { MuleError } from '../../engine/mule-error.ts';
import type { Runtime } from '../../engine/runtime.ts';
import type { Reconnection } from '../../engine/spec/reconnection.ts';
import type { Broker, Consumer, Delivery, Feed, Watcher } from '../../messaging/broker.ts';
import { Link } from '../../messaging/link.ts';
import { MAX_UNSETTLED } from '../../messaging/listener-options.ts';
import { type AmqpConnection, type AmqpSettings, closeChannel, connect } from './connection.ts';
import { AmqpErrors, type Fallback, type Publication } from './message.ts';
import { Publisher } from './publisher.ts';
import { type MessageFilter, ReplyQueue } from './reply-queue.ts';

/** For each message that a flow works on at once, unless the app sets a prefetch count. */
const USUAL_PREFETCH = 16;
const MOST_PREFETCH = 0xffff;

export interface Subscribing {
  readonly queue: string;
  /** Whether to declare the queue for this consumer alone, to go when it closes. */
  readonly isTemporary?: boolean;
  readonly fallback?: Fallback | undefined;
  readonly consumerTag?: string | undefined;
  readonly exclusive?: boolean | undefined;
  readonly noLocal?: boolean | undefined;
  readonly prefetchCount?: number | undefined;
  /** Whether the app acknowledges by hand, and so may hold many messages before it settles one. */
  readonly isManual?: boolean;
  /** Other messages go back to the queue. */
  readonly isWanted?: MessageFilter;
}

export class AmqpBroker implements Broker<Publication, Message> {
  private readonly publishing: Link<Publisher>;
  private readonly consuming: Link<AmqpConnection>;
  private readonly replyQueues = new Map<string, ReplyQueue>();

  constructor(settings: AmqpSettings, reconnection: Reconnection | undefined, runtime: Runtime) {
    this.publishing = new Link(
      async () => new Publisher(await connect(settings), runtime.log),
      reconnection,
      runtime,
    );
    this.consuming = new Link(() => connect(settings), undefined, runtime);
  }

  async send(publication: Publication): Promise<void> {
    await (await this.publishing.get()).publish(publication);
  }

  /** Not atomic: nothing is acknowledged until all is confirmed, so a failure between the two repeats work. */
  async commit(
    publications: readonly Publication[],
    deliveries: readonly Delivery<Message>[],
  ): Promise<void> {
    for (const publication of publications) await this.send(publication);
    for (const delivery of deliveries) await delivery.ack();
  }

  feed(subscribing: Subscribing): Feed<Message> {
    return async (watcher) => {
      const connection = await this.consuming.get();
      if (!subscribing.isTemporary) await connection.ensure('queue', subscribing.queue, subscribing.fallback);
      const channel = await connection.channel((model) => model.createChannel());
      try {
        return await new AmqpConsumer(connection, channel, watcher).subscribe(subscribing);
      } catch (error) {
        await closeChannel(channel);
        throw connection.failure(error, AmqpErrors.CONSUMING);
      }
    };
  }

  /** Gives the one reply with this correlation id, from a queue that other requests may use too. */
  replyFeed(queue: string, correlationId: string): Feed<Message> {
    return (watcher) =>
      (this.replyQueues.get(queue) ?? this.openReplyQueue(queue)).expect(correlationId, watcher);
  }

  private openReplyQueue(queue: string): ReplyQueue {
    const replies = new ReplyQueue(
      (isWanted) => this.feed({ queue, isWanted }),
      () => {
        if (this.replyQueues.get(queue) === replies) this.replyQueues.delete(queue);
      },
    );
    this.replyQueues.set(queue, replies);
    return replies;
  }
}

/**
 * Another app's reply is held for up to this long, so that the queue offers the ones behind it. The time varies,
 * or the broker's round robin could bring it to the same wrong app again and again.
 */
const LONGEST_PASS_OVER_MS = 40;
const REPLY_PREFETCH = 1000;

/** The broker counts every unacknowledged message against it, and it cannot be raised for a running consumer. */
function prefetchFor({ isWanted, prefetchCount, isManual }: Subscribing, appetite: number): number {
  if (isWanted) return REPLY_PREFETCH;
  if (appetite === 0) return 1;
  if (isManual && !prefetchCount) return MAX_UNSETTLED;
  return Math.min((prefetchCount || USUAL_PREFETCH) * appetite, MOST_PREFETCH);
}

class AmqpConsumer implements Consumer<Message> {
  private readonly connection: AmqpConnection;
  private readonly channel: Channel;
  private readonly watcher: Watcher;
  private readonly waiting: Message[] = [];
  private isOpen = true;

  constructor(connection: AmqpConnection, channel: Channel, watcher: Watcher) {
    this.connection = connection;
    this.channel = channel;
    this.watcher = watcher;
    // The connection's own error is known a moment after its channels have closed.
    channel.on('close', () =>
      queueMicrotask(() =>
        this.end(connection.failure('the broker closed the channel', AmqpErrors.CONNECTIVITY)),
      ),
    );
  }

  async subscribe(subscribing: Subscribing): Promise<this> {
    const { channel } = this;
    const { queue, isTemporary, consumerTag, exclusive, noLocal } = subscribing;
    if (isTemporary) await channel.assertQueue(queue, { exclusive: true, autoDelete: true, durable: false });
    await channel.prefetch(prefetchFor(subscribing, this.watcher.appetite));
    await channel.consume(queue, (message) => this.receive(message, subscribing), {
      consumerTag,
      exclusive,
      noLocal,
    });
    return this;
  }

  take(): Delivery<Message> | undefined {
    const message = this.isOpen ? this.waiting.shift() : undefined;
    if (!message) return undefined;
    const earlier =
      Number(message.properties.headers?.['x-delivery-count']) || Number(message.fields.redelivered);
    return {
      message,
      count: earlier + 1,
      ack: () => this.settle(() => this.channel.ack(message)),
      reject: () => this.settle(() => this.channel.reject(message, false)),
      // Closing the channel gives back, in order, all that is unacknowledged.
      release: () => {},
    };
  }

  async close(): Promise<void> {
    this.isOpen = false;
    await closeChannel(this.channel);
  }

  private receive(message: Message | null, { queue, isTemporary, isWanted }: Subscribing): void {
    if (!message) {
      this.end(new MuleError(AmqpErrors.CONNECTIVITY, `The broker has cancelled the consumer of "${queue}"`));
      return;
    }
    if (isWanted && !isWanted(message)) {
      this.passOver(message);
      return;
    }
    // One message is all that is wanted, and the next must not be marked as redelivered.
    if (this.watcher.appetite === 0 && !isTemporary) {
      this.channel.cancel(message.fields.consumerTag!).catch(() => {});
    }
    this.waiting.push(message);
    this.watcher.ready();
  }

  private passOver(message: Message): void {
    setTimeout(() => {
      try {
        this.channel.reject(message, true);
      } catch {
        // The channel has closed, which gives the message back too.
      }
    }, Math.random() * LONGEST_PASS_OVER_MS).unref();
  }

  private settle(verdict: () => void): void {
    try {
      verdict();
    } catch (error) {
      throw this.connection.failure(error, AmqpErrors.CONNECTIVITY);
    }
  }

  private end(error: MuleError): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    this.watcher.lost(error);
  }
}
