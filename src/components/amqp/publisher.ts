import type { ConfirmChannel, Message } from 'amqplib';
import type { Logger } from '../../engine/log.ts';
import { MuleError, messageOf } from '../../engine/mule-error.ts';
import type { Connection } from '../../messaging/link.ts';
import type { AmqpConnection } from './connection.ts';
import { AmqpErrors, type Publication } from './message.ts';

const MAX_EXCHANGES = 1000;

interface Unconfirmed {
  readonly routingKey: string;
  readonly content: Buffer;
  isReturned: boolean;
}

/** A confirm channel for one exchange, so that a refusal there fails no message to another. */
interface Outlet {
  readonly channel: ConfirmChannel;
  readonly unconfirmed: Set<Unconfirmed>;
  error?: Error;
  hasWarned?: boolean;
}

/** Publishes with confirms, on a connection of its own: a broker that holds publishers back must still get acks. */
export class Publisher implements Connection {
  private readonly connection: AmqpConnection;
  private readonly log: Logger;
  private readonly outlets = new Map<string, Promise<Outlet>>();

  constructor(connection: AmqpConnection, log: Logger) {
    this.connection = connection;
    this.log = log;
  }

  get isOpen(): boolean {
    return this.connection.isOpen;
  }

  close(): Promise<void> {
    return this.connection.close();
  }

  async publish(publication: Publication): Promise<void> {
    // An exchange may rightly have no subscriber, but the default exchange is for a queue that should exist.
    const { exchange, routingKeys, returnTo, isMandatory = exchange === '' } = publication;
    const outlet = await this.outletFor(publication);
    for (const routingKey of routingKeys) {
      if (await this.confirm(outlet, publication, routingKey)) continue;
      const problem = `A message to the exchange "${exchange}" with the routing key "${routingKey}" reached no queue`;
      if (returnTo !== undefined) {
        await this.publish({
          ...publication,
          exchange: returnTo,
          routingKeys: [routingKey],
          returnTo: undefined,
          fallback: undefined,
        });
      } else if (isMandatory) throw new MuleError(AmqpErrors.UNROUTABLE_MESSAGE, problem);
      else if (!outlet.hasWarned) {
        outlet.hasWarned = true;
        this.log.warn(`${problem}. Set mandatory="true" to make that an error.`);
      }
    }
  }

  /** Resolves to whether the message reached a queue. */
  private confirm(
    outlet: Outlet,
    { exchange, content, options }: Publication,
    routingKey: string,
  ): Promise<boolean> {
    const entry = { routingKey, content, isReturned: false };
    return new Promise((resolve, reject) => {
      const settle = (error: unknown): void => {
        outlet.unconfirmed.delete(entry);
        if (!error) resolve(!entry.isReturned);
        // The connection's own error is known a moment after its channels have closed.
        else queueMicrotask(() => reject(this.failure(error, outlet)));
      };
      outlet.unconfirmed.add(entry);
      try {
        outlet.channel.publish(exchange, routingKey, content, { ...options, mandatory: true }, settle);
      } catch (error) {
        settle(error);
      }
    });
  }

  private failure(error: unknown, outlet: Outlet): MuleError {
    const isUnwritable = error instanceof TypeError || error instanceof RangeError;
    if (isUnwritable || messageOf(error).includes('nacked')) {
      return new MuleError(AmqpErrors.PUBLISHING, `The broker did not take the message: ${messageOf(error)}`);
    }
    return this.connection.failure(outlet.error ?? error, AmqpErrors.PUBLISHING);
  }

  private outletFor(publication: Publication): Promise<Outlet> {
    const { exchange } = publication;
    let outlet = this.outlets.get(exchange);
    if (outlet) return outlet;
    if (this.outlets.size >= MAX_EXCHANGES) {
      throw new MuleError(
        AmqpErrors.PUBLISHING,
        `A configuration publishes to at most ${MAX_EXCHANGES} exchanges`,
      );
    }
    outlet = this.open(publication);
    this.outlets.set(exchange, outlet);
    outlet.catch(() => this.outlets.delete(exchange));
    return outlet;
  }

  private async open({ exchange, fallback }: Publication): Promise<Outlet> {
    if (exchange !== '') await this.connection.ensure('exchange', exchange, fallback);
    const channel = await this.connection.channel((model) => model.createConfirmChannel());
    const outlet: Outlet = { channel, unconfirmed: new Set() };
    channel.on('error', (error) => {
      outlet.error = error;
    });
    channel.on('close', () => this.outlets.delete(exchange));
    // A return comes before its confirm, and has nothing but the message itself to tell it by.
    channel.on('return', ({ fields, content }: Message) => {
      for (const entry of outlet.unconfirmed) {
        if (entry.isReturned || entry.routingKey !== fields.routingKey || !entry.content.equals(content))
          continue;
        entry.isReturned = true;
        return;
      }
    });
    return outlet;
  }
}
