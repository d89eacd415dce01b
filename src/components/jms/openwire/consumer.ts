import type { MuleError } from '../../../engine/mule-error.ts';
import type { Consumer, Delivery, Watcher } from '../../../messaging/broker.ts';
import { Pace } from '../../../messaging/pace.ts';
import { FAILURE_CAUSE, JmsErrors, type JmsMessage, type Selection } from '../message.ts';
import { AckType, type Failure, type Read, type Structure } from './commands.ts';
import { fromWire, wireDestination } from './messages.ts';
import type { Transport } from './transport.ts';

const LONGEST_CAUSE = 1000;
/** Tells the broker that the app has seen none of a consumer's messages. */
const NONE_DELIVERED = -1;
const PREFETCH_IF_SMALL = 16;

export class WireDelivery implements Delivery<JmsMessage> {
  readonly consumer: WireConsumer;
  readonly wire: Read<'message'>;
  readonly message: JmsMessage;
  readonly count: number;
  readonly isFleeting: boolean;
  /** Its place among the messages of its consumer. */
  readonly position: number;

  constructor(consumer: WireConsumer, wire: Read<'message'>, message: JmsMessage, isFleeting: boolean) {
    this.consumer = consumer;
    this.position = consumer.taken;
    this.wire = wire;
    this.message = message;
    this.count = wire.redeliveryCounter + 1;
    this.isFleeting = isFleeting;
  }

  ack(): void {
    this.consumer.acknowledgeSoon(this);
  }

  /** ActiveMQ takes back what is unacknowledged when its consumer closes. */
  release(): void {}

  /** By default ActiveMQ discards, and does not keep, a message that is not persistent or has been dead before. */
  deadLetter(cause: MuleError): boolean {
    const { isPersistent, properties, destination } = this.message;
    const hasBeenDead = properties.get(FAILURE_CAUSE) !== undefined || destination.name.includes('DLQ');
    if (!isPersistent || destination.isTopic || destination.isTemporary || hasBeenDead) return false;
    if (!this.consumer.isOpen) return false;
    const message = `${cause.type}: ${this.consumer.host.mask(cause.message)}`.slice(0, LONGEST_CAUSE);
    this.consumer.acknowledge(this.wire, AckType.poison, undefined, {
      className: 'javax.jms.JMSException',
      message,
    });
    return true;
  }
}

/** What a consumer needs of its connection. */
export interface ConsumerHost {
  readonly transport: Transport;
  garbled(part: string, error: unknown): void;
  mask(text: string): string;
  forget(consumer: WireConsumer): void;
}

export class WireConsumer implements Consumer<JmsMessage> {
  readonly id: Read<'consumerId'>;
  readonly host: ConsumerHost;
  readonly watcher: Watcher;
  taken = 0;
  private readonly selection: Selection;
  private readonly destination: Structure;
  private readonly pace: Pace | undefined;
  private prefetch: number;
  private held = 0;
  private readonly waiting: Read<'message'>[] = [];
  private lastDelivered = NONE_DELIVERED;
  /** Neighbours that are done with, and that one acknowledgement will cover. */
  private run: { readonly first: WireDelivery; last: WireDelivery } | undefined = undefined;

  /** Without a `prefetch`, it follows the pace of the flow. */
  constructor(
    id: Read<'consumerId'>,
    host: ConsumerHost,
    selection: Selection,
    watcher: Watcher,
    prefetch: number | undefined,
  ) {
    const { appetite } = watcher;
    this.id = id;
    this.host = host;
    this.watcher = watcher;
    this.selection = selection;
    this.destination = wireDestination(selection.destination);
    this.pace =
      appetite > 0 && prefetch === undefined
        ? new Pace(appetite, Math.max(appetite * 2, PREFETCH_IF_SMALL))
        : undefined;
    // ActiveMQ's prefetch is for each of the consumers that this one stands for.
    this.prefetch = this.pace?.size ?? Math.max(prefetch ?? 1, 1) * appetite;
  }

  get isOpen(): boolean {
    return this.host.transport.failure === undefined;
  }

  async subscribe(): Promise<void> {
    const { id: consumerId, destination, prefetch } = this;
    const { selector, durableName: subscriptionName, noLocal } = this.selection;
    const info = {
      consumerId,
      destination,
      prefetch,
      dispatchAsync: true,
      selector: selector || undefined,
      subscriptionName,
      noLocal,
    };
    await this.host.transport.request({ kind: 'consumerInfo', ...info }, JmsErrors.CONSUMING);
    this.pull();
  }

  receive({ message }: Read<'dispatch'>): void {
    if (!message) return;
    this.waiting.push(message as Read<'message'>);
    this.watcher.ready();
  }

  take(): WireDelivery | undefined {
    const { pace, selection, host } = this;
    for (let wire = this.waiting.shift(); wire && this.isOpen; wire = this.waiting.shift()) {
      this.taken++;
      this.lastDelivered = Math.max(this.lastDelivered, wire.messageId!.brokerSequence as number);
      if (pace?.count(wire.content?.length ?? 0)) {
        this.prefetch = pace.size;
        this.announcePrefetch();
      }
      if (wire.expiration === 0 || wire.expiration > Date.now()) {
        const isFleeting = selection.destination.isTopic && selection.durableName === undefined;
        return new WireDelivery(this, wire, fromWire(wire, host.garbled), isFleeting);
      }
      this.acknowledge(wire, AckType.expired);
      this.pull();
    }
    return undefined;
  }

  makeRoomFor(held: number): void {
    if (held === this.held || !this.isOpen) return;
    this.held = held;
    this.announcePrefetch();
  }

  acknowledge(
    { destination, messageId }: Read<'message'>,
    ackType: number,
    transactionId?: Structure,
    cause?: Failure,
  ): void {
    this.host.transport.write({
      kind: 'ack',
      destination,
      transactionId,
      consumerId: this.id,
      ackType,
      firstMessageId: messageId,
      lastMessageId: messageId,
      count: 1,
      cause,
    });
  }

  acknowledgeSoon(delivery: WireDelivery): void {
    const { run, host } = this;
    if (host.transport.failure) throw host.transport.failure;
    if (run && follows(delivery, run.last)) {
      run.last = delivery;
      return;
    }
    if (run) this.acknowledgeRun();
    else process.nextTick(() => this.acknowledgeRun());
    this.run = { first: delivery, last: delivery };
  }

  private acknowledgeRun(): void {
    const { run } = this;
    this.run = undefined;
    if (!run || !this.isOpen) return;
    const { first, last } = run;
    if (first === last) this.acknowledge(first.wire, AckType.individual);
    else {
      this.host.transport.write({
        kind: 'ack',
        destination: first.wire.destination,
        consumerId: this.id,
        ackType: AckType.standard,
        firstMessageId: first.wire.messageId,
        lastMessageId: last.wire.messageId,
        count: last.position - first.position + 1,
      });
    }
  }

  /** The broker has handled every earlier acknowledgement by the time that it answers. */
  async close(): Promise<void> {
    this.host.forget(this);
    this.acknowledgeRun();
    if (!this.isOpen) return;
    const removal: Structure = { kind: 'remove', objectId: this.id, lastDelivered: this.lastDelivered };
    // If this fails, the consumer has gone with its connection.
    await this.host.transport.request(removal, JmsErrors.CONSUMING).catch(() => {});
  }

  /** The broker counts every unacknowledged message against the prefetch. */
  private announcePrefetch(): void {
    const { id: consumerId, destination, prefetch, held } = this;
    this.host.transport.write({
      kind: 'consumerControl',
      destination,
      consumerId,
      prefetch: prefetch + held,
    });
  }

  /** With no prefetch, the broker sends one message for each pull. */
  private pull(): void {
    if (this.prefetch === 0) {
      this.host.transport.write({ kind: 'pull', consumerId: this.id, destination: this.destination });
    }
  }
}

/** The broker refuses a range from which a message has gone, as one that expires may. */
function follows(next: WireDelivery, previous: WireDelivery): boolean {
  const lasts = next.wire.expiration === 0 && previous.wire.expiration === 0;
  return (
    lasts &&
    next.position === previous.position + 1 &&
    next.message.destination.name === previous.message.destination.name
  );
}
