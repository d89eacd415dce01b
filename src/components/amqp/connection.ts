import { isIP } from 'node:net';
import type { Channel, ChannelModel } from 'amqplib';
import type { ErrorType } from '../../engine/error-type.ts';
import { MuleError, messageOf } from '../../engine/mule-error.ts';
import type { TlsContext } from '../../engine/settings/tls.ts';
import type { Connection } from '../../messaging/link.ts';
import { AmqpErrors, type Fallback } from './message.ts';

const NOT_FOUND = 404;
const GOODBYE_MS = 5000;

export interface AmqpSettings {
  readonly addresses: readonly { readonly host: string; readonly port: number | undefined }[];
  readonly virtualHost: string;
  readonly username: string;
  readonly password: string;
  readonly useTls: boolean;
  readonly useSasl: boolean;
  readonly tls: TlsContext | undefined;
  readonly heartbeatTimeout: number;
  readonly timeout: number;
}

export class AmqpConnection implements Connection {
  isOpen = true;
  private readonly model: ChannelModel;
  private readonly cut: AbortController;
  private reason = 'it closed the connection';

  constructor(model: ChannelModel, cut: AbortController) {
    this.model = model;
    this.cut = cut;
    // A close follows every error.
    model.on('error', (error) => {
      this.reason = error.message;
    });
    model.on('close', () => {
      this.isOpen = false;
    });
  }

  /** Channels report their errors to whoever is waiting on them. */
  async channel<C extends Channel>(create: (model: ChannelModel) => Promise<C>): Promise<C> {
    try {
      return (await create(this.model)).on('error', () => {});
    } catch (error) {
      throw this.failure(error, AmqpErrors.CONNECTIVITY);
    }
  }

  /** An error with a reply code is the broker's refusal. Any other means that the channel has gone. */
  failure(error: unknown, refusal: ErrorType): MuleError {
    if (error instanceof MuleError) return error;
    if (this.isOpen && typeof (error as { code?: unknown })?.code === 'number') {
      return new MuleError(refusal, messageOf(error));
    }
    return new MuleError(
      AmqpErrors.CONNECTIVITY,
      `Lost the connection to the AMQP broker: ${this.isOpen ? messageOf(error) : this.reason}`,
    );
  }

  /** Checks that a queue or exchange exists, and declares it if it does not and the app says how. */
  async ensure(kind: 'queue' | 'exchange', name: string, fallback: Fallback | undefined): Promise<void> {
    const missing = kind === 'queue' ? AmqpErrors.QUEUE_NOT_FOUND : AmqpErrors.EXCHANGE_NOT_FOUND;
    try {
      await this.briefly((channel) =>
        kind === 'queue' ? channel.checkQueue(name) : channel.checkExchange(name),
      );
      return;
    } catch (error) {
      if ((error as { code?: unknown }).code !== NOT_FOUND) throw this.failure(error, missing);
    }
    if (!fallback) throw new MuleError(missing, `The broker has no ${kind} "${name}"`);
    if (!fallback.isAllowed) {
      throw new MuleError(
        AmqpErrors.CREATION_NOT_ALLOWED,
        `The broker has no ${kind} "${name}", and the app may not create it`,
      );
    }
    const { removalStrategy, type = 'fanout', exchangeToBind, bindingRoutingKey = '' } = fallback;
    const options = { durable: removalStrategy === 'EXPLICIT', autoDelete: removalStrategy === 'UNUSED' };
    if (exchangeToBind) await this.ensure('exchange', exchangeToBind, undefined);
    await this.briefly(async (channel) => {
      await (kind === 'queue'
        ? channel.assertQueue(name, options)
        : channel.assertExchange(name, type, options));
      if (exchangeToBind) await channel.bindQueue(name, exchangeToBind, bindingRoutingKey);
    }).catch((error) => {
      throw this.failure(error, AmqpErrors.CREATION_NOT_ALLOWED);
    });
  }

  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.model.on('close', resolve));
    const timer = setTimeout(() => this.cut.abort(), GOODBYE_MS);
    await Promise.race([this.model.close().catch(() => {}), closed]);
    clearTimeout(timer);
  }

  /** A refusal closes its channel, so whatever may be refused gets one of its own. */
  private async briefly(work: (channel: Channel) => Promise<unknown>): Promise<void> {
    const channel = await this.channel((model) => model.createChannel());
    await work(channel);
    await closeChannel(channel);
  }
}

/** The library's own promise stays open if the connection goes in the meantime. */
export async function closeChannel(channel: Channel): Promise<void> {
  const closed = new Promise((resolve) => channel.on('close', resolve));
  await Promise.race([channel.close().catch(() => {}), closed]);
}

export async function connect(settings: AmqpSettings): Promise<AmqpConnection> {
  const amqplib = await import('amqplib');
  const { username, password, useTls, timeout, heartbeatTimeout: heartbeat } = settings;
  const failures: string[] = [];
  for (const { host, port = useTls ? 5671 : 5672 } of settings.addresses) {
    const vhost = encodeURIComponent(settings.virtualHost);
    const target = {
      protocol: useTls ? 'amqps' : 'amqp',
      hostname: host,
      port,
      username,
      password,
      vhost,
      heartbeat,
    };
    const cut = new AbortController();
    const socket = {
      ...settings.tls?.options(),
      ...(useTls && !isIP(host) && { servername: host }),
      ...(settings.useSasl && { credentials: amqplib.credentials.external() }),
      noDelay: true,
      timeout,
      signal: cut.signal,
    };
    try {
      return new AmqpConnection(await amqplib.connect(target, socket), cut);
    } catch (error) {
      failures.push(`${host}:${port}: ${messageOf(error)}`);
    }
  }
  throw new MuleError(
    AmqpErrors.CONNECTIVITY,
    `Could not connect to the AMQP broker at ${failures.join(', or at ')}`,
  );
}
