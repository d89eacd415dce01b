import { backOffDelay } from '../../../engine/concurrency/back-off.ts';
import { MuleError, toMuleError } from '../../../engine/mule-error.ts';
import type { Runtime } from '../../../engine/runtime.ts';
import { ConfigError } from '../../../engine/spec/element.ts';
import type { Reconnection } from '../../../engine/spec/reconnection.ts';
import type { Delivery, Feed } from '../../../messaging/broker.ts';
import { Link } from '../../../messaging/link.ts';
import { andThen, attempt, type MaybePromise } from '../../../values/maybe-promise.ts';
import type { BrokerUrl } from '../broker-url.ts';
import {
  type JmsBroker,
  JmsErrors,
  type JmsMessage,
  type Selection,
  type TemporaryQueue,
} from '../message.ts';
import { type Login, WireConnection } from './connection.ts';
import type { WireDelivery } from './consumer.ts';

/** How long a send under `failover:` waits for a broker, unless the URL has a `timeout`. */
const FAILOVER_TIMEOUT_MS = 60_000;
const LONGEST_FAILOVER_DELAY_MS = 2000;

export interface ActiveMqSettings extends Login {
  readonly url: BrokerUrl;
  readonly reconnection?: Reconnection | undefined;
}

/** ActiveMQ, over OpenWire. */
export class ActiveMq implements JmsBroker {
  readonly isRemote = true;
  private readonly url: BrokerUrl;
  private readonly login: Login;
  private readonly runtime: Runtime;
  private readonly link: Link<WireConnection>;
  /** A full queue blocks the connection of a sender who does not wait, so acknowledgements must go by another. */
  private streamingLink: Link<WireConnection> | undefined;

  constructor({ url, reconnection, username, password, clientId, tls }: ActiveMqSettings, runtime: Runtime) {
    const { options, addresses } = url;
    if (tls && addresses.some(({ isTls }) => !isTls)) {
      throw new ConfigError('The connection has a TLS context, so its broker URL must be ssl://');
    }
    this.url = url;
    this.runtime = runtime;
    this.login = {
      username: username ?? options['jms.userName'],
      password: password ?? options['jms.password'],
      clientId: clientId ?? options['jms.clientID'],
      tls,
    };
    this.link = new Link(() => this.connect(this.login), reconnection, runtime);
    this.streamingLink = new Link(
      () => this.connect({ ...this.login, clientId: undefined }),
      undefined,
      runtime,
    );
  }

  send(message: JmsMessage): MaybePromise<void> {
    if (message.isPersistent || !this.streamingLink) {
      return this.use((connection) => connection.send(message));
    }
    return this.use((connection) => connection.stream(message), this.streamingLink);
  }

  async commit(messages: readonly JmsMessage[], deliveries: readonly Delivery<JmsMessage>[]): Promise<void> {
    const commit = (connection: WireConnection): Promise<void> =>
      connection.commit(messages, deliveries as WireDelivery[]);
    if (deliveries.length > 0) await commit(await this.link.get());
    else if (messages.length > 0) await this.use(commit);
  }

  feed(selection: Selection): Feed<JmsMessage> {
    if (selection.durableName !== undefined && this.login.clientId === undefined) {
      throw new ConfigError('A durable subscription needs a "clientId" on its connection');
    }
    if (selection.destination.name.includes('?')) {
      throw new ConfigError(
        "Options after a destination's name are not supported. Set them in the broker URL, or in the broker's policy",
      );
    }
    // The broker knows an app's own messages by their connection.
    if (selection.noLocal) this.streamingLink = undefined;
    // A listener reconnects by itself.
    return async (watcher) =>
      watcher.appetite > 0
        ? (await this.link.get()).consume(selection, watcher)
        : this.use((connection) => connection.consume(selection, watcher));
  }

  async temporaryQueue(): Promise<TemporaryQueue> {
    return this.use((connection) => connection.temporaryQueue());
  }

  /** Under `failover:`, work that loses its broker waits for one and is done again. */
  private use<T>(work: (connection: WireConnection) => MaybePromise<T>, link = this.link): MaybePromise<T> {
    const run = (): MaybePromise<T> => andThen(link.get(), work);
    return this.url.isFailover ? attempt(run, (error) => this.failOver(run, toMuleError(error))) : run();
  }

  private async failOver<T>(run: () => MaybePromise<T>, first: MuleError): Promise<T> {
    const { clock, stopping, once } = this.runtime;
    const { timeout = -1, maxReconnectAttempts = -1 } = this.url.options;
    const deadline = clock.now() + (timeout < 0 ? FAILOVER_TIMEOUT_MS : timeout);
    const usualAttempts = once ? 2 : Number.POSITIVE_INFINITY;
    const attempts = maxReconnectAttempts < 0 ? usualAttempts : maxReconnectAttempts;
    let failure = first;
    for (let tries = 1; tries <= attempts; tries++) {
      if (!failure.isConnectivity || clock.now() >= deadline || stopping.aborted) break;
      await clock.sleep(Math.min(backOffDelay(tries), LONGEST_FAILOVER_DELAY_MS), stopping);
      try {
        return await run();
      } catch (error) {
        failure = toMuleError(error);
      }
    }
    throw failure;
  }

  private async connect(login: Login): Promise<WireConnection> {
    const { addresses, options } = this.url;
    const first = options.randomize === 'false' ? 0 : Math.floor(Math.random() * addresses.length);
    const failures: string[] = [];
    for (const address of [...addresses.slice(first), ...addresses.slice(0, first)]) {
      try {
        return await new WireConnection(address, options, login.tls, this.runtime).logIn(login);
      } catch (error) {
        failures.push(toMuleError(error).message);
      }
    }
    // A refused login counts too: it is no fault of any one message, and every source should wait for its repair.
    throw new MuleError(JmsErrors.CONNECTIVITY, failures.join('. '), { javaClass: 'javax.jms.JMSException' });
  }
}
