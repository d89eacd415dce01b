import { randomUUID } from 'node:crypto';
import { MuleError, messageOf } from '../../../engine/mule-error.ts';
import type { Runtime } from '../../../engine/runtime.ts';
import type { TlsContext } from '../../../engine/settings/tls.ts';
import type { Watcher } from '../../../messaging/broker.ts';
import type { Connection } from '../../../messaging/link.ts';
import { roughSize } from '../../../messaging/rough-size.ts';
import { DataError } from '../../../values/data-error.ts';
import type { MaybePromise } from '../../../values/maybe-promise.ts';
import type { Address, UrlOptions } from '../broker-url.ts';
import { JmsErrors, type JmsMessage, type Selection, type TemporaryQueue } from '../message.ts';
import { AckType, type Read, type Structure, TransactionStep } from './commands.ts';
import { type ConsumerHost, WireConsumer, type WireDelivery } from './consumer.ts';
import { idText, toWire, wireDestination } from './messages.ts';
import { Transport } from './transport.ts';

const SESSION = 1;
/** Of the non-persistent messages, one in so many is confirmed, which keeps a sender from running far ahead. */
const MESSAGES_PER_CONFIRM = 250;
const BYTES_PER_CONFIRM = 1 << 20;
const MAX_KNOWN_DESTINATIONS = 1000;
const GOODBYE_MS = 5000;

export interface Login {
  readonly username: string | undefined;
  readonly password: string | undefined;
  readonly clientId: string | undefined;
  readonly tls?: TlsContext | undefined;
}

/** A logged-in connection, with one session and one producer for all destinations. */
export class WireConnection implements Connection, ConsumerHost {
  readonly transport: Transport;
  private readonly options: UrlOptions;
  private readonly runtime: Runtime;
  private readonly name = `ID:hinny-${randomUUID().slice(-17)}`;
  private readonly connectionId: Structure = { kind: 'connectionId', value: this.name };
  private readonly producerId: Structure = {
    kind: 'producerId',
    connection: this.name,
    session: SESSION,
    value: 1,
  };
  private readonly consumers = new Map<number, WireConsumer>();
  private lastId = 0;
  private lastMessage = 0;
  /** Those that the broker has taken a message for. */
  private readonly knownDestinations = new Set<string>();
  private unconfirmed = { messages: 0, bytes: 0 };
  private lastConfirm: Promise<void> | undefined = undefined;

  constructor(address: Address, options: UrlOptions, tls: TlsContext | undefined, runtime: Runtime) {
    this.options = options;
    this.runtime = runtime;
    this.transport = new Transport(address, options, tls, {
      command: (command) => this.handle(command),
      lost: (error) => {
        if (this.unconfirmed.messages > 0) this.warnOfLoss(error);
        for (const { watcher } of this.consumers.values()) {
          watcher.lost(new MuleError(error.type, error.message));
        }
      },
    });
  }

  get isOpen(): boolean {
    return this.transport.failure === undefined;
  }

  async logIn({ username: userName, password, clientId = this.name }: Login): Promise<this> {
    const { transport, connectionId, producerId } = this;
    const sessionId = { kind: 'sessionId', connection: this.name, value: SESSION };
    try {
      await transport.ready;
      const login = { connectionId, clientId, userName, password, clientMaster: true };
      await transport.request({ kind: 'connectionInfo', ...login }, JmsErrors.CONNECTIVITY);
      transport.write({ kind: 'sessionInfo', sessionId });
      await transport.request({ kind: 'producerInfo', producerId }, JmsErrors.CONNECTIVITY);
      return this;
    } catch (error) {
      transport.fail('the login failed');
      throw error;
    }
  }

  async send(message: JmsMessage): Promise<void> {
    await this.transmit(message, undefined, true);
  }

  /** Sends without waiting for the broker, once that has shown that it takes messages for the destination. */
  stream(message: JmsMessage): MaybePromise<void> {
    const { name, isTopic, isTemporary } = message.destination;
    const key = isTopic ? `topic ${name}` : name;
    if (!this.knownDestinations.has(key)) {
      return this.send(message).then(() => {
        if (!isTemporary && this.knownDestinations.size < MAX_KNOWN_DESTINATIONS) {
          this.knownDestinations.add(key);
        }
      });
    }
    const { unconfirmed, lastConfirm } = this;
    unconfirmed.bytes += roughSize(message.body);
    if (++unconfirmed.messages < MESSAGES_PER_CONFIRM && unconfirmed.bytes < BYTES_PER_CONFIRM) {
      return this.transmit(message, undefined, false);
    }
    this.unconfirmed = { messages: 0, bytes: 0 };
    this.lastConfirm = this.transmit(message, undefined, true)?.catch((error) => this.warnOfLoss(error));
    this.transport.flush();
    // Waiting for the confirm before this one leaves the broker with work in hand.
    return lastConfirm;
  }

  async commit(messages: readonly JmsMessage[], deliveries: readonly WireDelivery[]): Promise<void> {
    const { transport, connectionId } = this;
    // A lost connection has given its messages back, so the work on them must not be committed.
    const stale = deliveries.find(({ consumer }) => consumer.host !== this);
    if (stale) throw new MuleError(JmsErrors.CONNECTIVITY, 'The connection was lost during the transaction');
    const transactionId: Structure = { kind: 'localTransactionId', value: ++this.lastId, connectionId };
    const step = (number: number): Structure => ({
      kind: 'transactionInfo',
      connectionId,
      transactionId,
      step: number,
    });
    transport.write(step(TransactionStep.begin));
    try {
      await Promise.all(messages.map(async (message) => this.transmit(message, transactionId, true)));
    } catch (error) {
      if (this.isOpen) transport.write(step(TransactionStep.rollback));
      throw error;
    }
    for (const { consumer, wire } of deliveries) {
      consumer.acknowledge(wire, AckType.individual, transactionId);
    }
    await transport.request(step(TransactionStep.commit), JmsErrors.PUBLISHING);
  }

  async consume(selection: Selection, watcher: Watcher): Promise<WireConsumer> {
    const { options } = this;
    const id = { kind: 'consumerId', connection: this.name, session: SESSION, value: ++this.lastId } as const;
    const prefetch =
      options[`jms.prefetchPolicy.${selection.destination.isTopic ? 'topic' : 'queue'}Prefetch`] ??
      options['jms.prefetchPolicy.all'];
    const consumer = new WireConsumer(id, this, selection, watcher, prefetch);
    this.consumers.set(id.value, consumer);
    try {
      await consumer.subscribe();
    } catch (error) {
      this.forget(consumer);
      throw error;
    }
    return consumer;
  }

  async temporaryQueue(): Promise<TemporaryQueue> {
    const destination = { name: `${this.name}:${++this.lastId}`, isTopic: false, isTemporary: true };
    const change = async (isRemoval: boolean): Promise<void> => {
      const info = { connectionId: this.connectionId, destination: wireDestination(destination), isRemoval };
      await this.transport.request({ kind: 'destinationInfo', ...info }, JmsErrors.PUBLISHING);
    };
    await change(false);
    // One that cannot be removed now goes with the connection.
    return { destination, remove: () => change(true).catch(() => {}) };
  }

  async close(): Promise<void> {
    const { transport } = this;
    const timer = setTimeout(() => transport.fail('it did not answer'), GOODBYE_MS);
    try {
      await transport.request({ kind: 'remove', objectId: this.connectionId }, JmsErrors.CONNECTIVITY);
      this.unconfirmed.messages = 0;
      transport.write({ kind: 'shutdown' });
      transport.flush();
    } finally {
      clearTimeout(timer);
      transport.fail('the app has stopped');
    }
  }

  readonly garbled = (part: string, error: unknown): void =>
    this.runtime.log.warn(
      `The ${part} of a message could not be read, and is handed over as bytes: ${messageOf(error)}`,
    );

  mask(text: string): string {
    return this.runtime.secrets.mask(text);
  }

  forget({ id }: WireConsumer): void {
    this.consumers.delete(id.value);
  }

  private warnOfLoss(error: unknown): void {
    this.runtime.log.warn(
      `Some non-persistent messages may not have reached the broker: ${messageOf(error)}`,
    );
  }

  private transmit(
    message: JmsMessage,
    transactionId: Structure | undefined,
    confirms: boolean,
  ): Promise<void> | undefined {
    const messageId: Structure = {
      kind: 'messageId',
      producerId: this.producerId,
      sequence: ++this.lastMessage,
    };
    message.id = idText(messageId);
    try {
      const wire = toWire(message, messageId, transactionId);
      if (confirms) return this.transport.request(wire, JmsErrors.PUBLISHING);
      this.transport.write(wire);
      return undefined;
    } catch (error) {
      throw error instanceof DataError ? new MuleError(JmsErrors.ILLEGAL_BODY, error.message) : error;
    }
  }

  private handle(command: Structure): void {
    const consumer = this.consumers.get((command.consumerId as Read<'consumerId'> | undefined)?.value ?? 0);
    if (command.kind === 'dispatch') {
      const { message } = command as Read<'dispatch'>;
      if (message && !(message.messageId && message.destination)) {
        throw new DataError('a message lacks its id or destination');
      }
      consumer?.receive(command as Read<'dispatch'>);
    } else if (command.kind === 'consumerControl' && command.close) {
      consumer?.watcher.lost(new MuleError(JmsErrors.CONNECTIVITY, 'The broker has closed the consumer'));
    } else if (command.kind === 'connectionControl' && (command.close || command.exit)) {
      this.transport.fail('it asked for the connection to be closed');
    }
  }
}
