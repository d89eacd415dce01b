import type { MuleEvent } from '../../engine/event.ts';
import type { Dynamic } from '../../engine/expression.ts';
import type { Message } from '../../engine/message.ts';
import { departingMessage, REPLY_TO } from '../../engine/message-properties.ts';
import { MuleError } from '../../engine/mule-error.ts';
import type { Processor } from '../../engine/processor.ts';
import type { BuildContext } from '../../engine/spec/context.ts';
import {
  ConfigError,
  defineElement,
  defineRole,
  type ElementSpec,
  refusedElement,
} from '../../engine/spec/element.ts';
import { defineTransport } from '../../engine/spec/endpoint.ts';
import { child, eachOf, inert, optional, refused, required, withDefault } from '../../engine/spec/fields.ts';
import {
  RECONNECT_STRATEGIES,
  type ReconnectStrategy,
  reconnecting,
} from '../../engine/spec/reconnection.ts';
import { PROCESSOR } from '../../engine/spec/roles.ts';
import { dynamic, flag, integerFrom, mapped, oneOf, ref, secret, text } from '../../engine/spec/types.ts';
import { listener } from '../../messaging/listener.ts';
import { begins, joining, ReplyRoutes, soleConnector, transactionChild } from '../../messaging/mule3.ts';
import { publish } from '../../messaging/transactions.ts';
import { andThen, type MaybePromise } from '../../values/maybe-promise.ts';
import { brokerUrl, IN_MEMORY } from './broker-url.ts';
import { connectionTo, type JmsConnection } from './connect.ts';
import { exchange } from './exchange.ts';
import { type Destination, describeDestination, groupOf, JmsErrors, type JmsMessage } from './message.ts';
import { beans, CONNECTION_FACTORY } from './mule3-beans.ts';
import { addressOf, destinationAt, fromJms, toJms } from './mule3-message.ts';

interface Connector extends JmsConnection {
  readonly name: string;
  readonly persistentDelivery: boolean;
  readonly durable: boolean;
  readonly noLocal: boolean;
  readonly numberOfConsumers: number;
  readonly disableTemporaryReplyToDestinations: boolean;
  readonly reconnect: ReconnectStrategy | undefined;
}

const CONNECTOR = defineRole<Connector>('JMS connector');
const NO_JVM =
  'Java connection factories and JNDI need a JVM. Use <jms:activemq-connector> with a "brokerURL".';

// The XA connector is the same until an endpoint asks for an XA transaction, which is refused there.
const connectors = ['jms:activemq-connector', 'jms:activemq-xa-connector'].map((name) =>
  defineElement({
    name,
    summary: 'A connection to ActiveMQ or, with no broker URL, to a broker inside the app.',
    role: CONNECTOR,
    global: true,
    fields: {
      name: required(text),
      brokerURL: optional(brokerUrl),
      'connectionFactory-ref': optional(ref(CONNECTION_FACTORY)),
      username: optional(text),
      password: optional(secret),
      clientId: optional(text),
      persistentDelivery: withDefault(flag, 'true'),
      durable: withDefault(flag, 'false'),
      noLocal: withDefault(flag, 'false'),
      maxRedelivery: optional(integerFrom(-1)),
      initialRedeliveryDelay: optional(integerFrom(0)),
      redeliveryDelay: optional(integerFrom(0)),
      numberOfConsumers: optional(integerFrom(1)),
      numberOfConcurrentTransactedReceivers: withDefault(integerFrom(1), '4'),
      disableTemporaryReplyToDestinations: withDefault(flag, 'false'),
      acknowledgementMode: optional(oneOf(['AUTO_ACKNOWLEDGE', 'CLIENT_ACKNOWLEDGE', 'DUPS_OK_ACKNOWLEDGE'])),
      honorQosHeaders: refused(
        'Copy JMSPriority to an outbound property, and set "persistentDelivery".',
        'false',
      ),
      specification: inert('OpenWire is the same under every version of JMS.'),
      dynamicNotification: inert('Notifications go to Java listeners, of which there are none.'),
      ...eachOf(
        'validateConnections cacheJmsSessions eagerConsumer createMultipleTransactedReceivers embeddedMode',
        inert('A connector keeps one connection open, and makes it again when it is lost.'),
      ),
      ...eachOf(
        'redeliveryHandlerFactory-ref connectionFactoryJndiName jndiInitialFactory jndiProviderUrl',
        refused(NO_JVM),
      ),
      reconnect: child(RECONNECT_STRATEGIES),
    },
    create(settings, { runtime }): Connector {
      const factory = settings['connectionFactory-ref'];
      const own = Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined));
      const merged = { ...settings, ...factory, ...own };
      return {
        ...settings,
        ...connectionTo({ ...merged, url: factory?.url ?? settings.brokerURL ?? IN_MEMORY }, runtime),
        numberOfConsumers: settings.numberOfConsumers ?? settings.numberOfConcurrentTransactedReceivers,
      };
    },
  }),
);

const selector = defineElement({
  name: 'jms:selector',
  summary: 'Takes only the messages whose headers and properties match.',
  fields: { expression: required(text) },
  create: ({ expression }) => expression,
});

const queue = mapped(text, (name): Destination => ({ name, isTopic: false }));
const topic = mapped(text, (name): Destination => ({ name, isTopic: true }));
const address = mapped(text, destinationAt);
const COMMON_FIELDS = {
  'connector-ref': optional(ref(CONNECTOR)),
  disableTemporaryReplyToDestinations: optional(flag),
  xaPollingTimeout: inert('It applies only to XA transactions.'),
  transaction: transactionChild('jms'),
  selector: child(selector),
};

function connectorOf(named: Connector | undefined, context: BuildContext): Connector {
  const connector = named ?? soleConnector(CONNECTOR, context);
  if (!connector) {
    throw new ConfigError('A JMS endpoint needs a <jms:activemq-connector>', { code: 'missing-value' });
  }
  return connector;
}

function destinationIn<T>(settings: Record<'queue' | 'topic' | 'address', T | undefined>): T {
  const destination = settings.queue ?? settings.topic ?? settings.address;
  if (!destination) {
    throw new ConfigError('A JMS endpoint needs a "queue" or a "topic"', { code: 'missing-value' });
  }
  return destination;
}

const endpoints = defineTransport({
  prefix: 'jms',
  inbound: {
    summary: 'Runs its flow for each message of a queue or topic, and replies if the message asks for it.',
    fields: {
      queue: optional(queue),
      topic: optional(topic),
      address: optional(address),
      durableName: optional(text),
      ...COMMON_FIELDS,
    },
    create(settings, context) {
      const { runtime, site } = context;
      const connector = connectorOf(settings['connector-ref'], context);
      const { broker, persistentDelivery, noLocal } = connector;
      const destination = destinationIn(settings);
      const usualName = connector.durable ? `mule.${connector.name}.${destination.name}` : undefined;
      const durableName = destination.isTopic ? (settings.durableName ?? usualName) : undefined;
      const routes = runtime.service(ReplyRoutes);
      const outgoing = (message: Message, to: Destination): JmsMessage =>
        toJms(message, to, persistentDelivery, runtime.clock.now());
      routes.byAddress.set(addressOf(destination), (reply) => broker.send(outgoing(reply, destination)));

      function respond(request: JmsMessage, event: MuleEvent): MaybePromise<void> {
        if (!request.replyTo) return routes.answer(request.properties.get(REPLY_TO)?.toString(), event);
        if (event.halted) return undefined;
        const reply = outgoing(departingMessage(event), request.replyTo);
        return broker.send({ ...reply, correlationId: request.correlationId ?? request.id });
      }

      return listener<JmsMessage>(
        {
          label: describeDestination(destination),
          address: addressOf(destination),
          feed: broker.feed({ destination, selector: settings.selector, durableName, noLocal }, site.owner),
          isRemote: broker.isRemote,
          primaryNodeOnly: destination.isTopic,
          concurrency: destination.isTopic ? 1 : connector.numberOfConsumers,
          ackMode: 'AUTO',
          transactsOn: begins(settings.transaction) ? broker : undefined,
          redelivery: connector.redelivery,
          groupOf,
          read: fromJms,
          respond,
        },
        runtime,
      );
    },
  },
  outbound: {
    summary: 'Sends the message to a queue or topic and, for request-response, waits for the reply.',
    fields: {
      queue: optional(dynamic(queue)),
      topic: optional(dynamic(topic)),
      address: optional(dynamic(address)),
      ...COMMON_FIELDS,
    },
    errors: Object.values(JmsErrors),
    create(settings, context) {
      const { runtime } = context;
      const connector = connectorOf(settings['connector-ref'], context);
      const { broker, reconnect } = connector;
      const destination: Dynamic<Destination> = destinationIn(settings);
      const action = joining(settings.transaction);
      const lacksTemporary =
        settings.disableTemporaryReplyToDestinations ?? connector.disableTemporaryReplyToDestinations;
      const asksForReply = settings['exchange-pattern'] === 'request-response';

      async function request(message: JmsMessage): Promise<Message> {
        const timeout = settings.responseTimeout > 0 ? settings.responseTimeout : -1;
        try {
          return await exchange(
            broker,
            message,
            { pattern: 'CORRELATION_ID', timeout },
            runtime,
            async (reply) => {
              await reply.ack();
              return fromJms(reply.delivery.message, reply.delivery.count);
            },
          );
        } catch (error) {
          if (!(error instanceof MuleError) || error.type !== JmsErrors.TIMEOUT) throw error;
          // Mule 3 goes on with no payload, which apps test for.
          runtime.log.warn(
            `No reply came to a message sent to ${describeDestination(message.destination)} within ${timeout} ms`,
          );
          return { payload: null, attributes: null };
        }
      }

      const dispatch = (event: MuleEvent): MaybePromise<Message | undefined> =>
        andThen(destination(event), (to) => {
          const message = toJms(
            departingMessage(event),
            to,
            connector.persistentDelivery,
            runtime.clock.now(),
          );
          // A request inside a transaction is not sent until the commit, so nothing can answer it before.
          const isDeferred =
            event.transaction?.active && settings.transaction !== undefined && action !== 'NOT_SUPPORTED';
          const waits = asksForReply && !isDeferred && (message.replyTo !== undefined || !lacksTemporary);
          return waits ? request(message) : publish(broker, message, event, action);
        });
      if (!reconnect) return dispatch;
      return (event) =>
        event.transaction?.active ? dispatch(event) : reconnecting(reconnect, runtime, () => dispatch(event));
    },
  },
});

const transformers = ['jms:jmsmessage-to-object-transformer', 'jms:object-to-jmsmessage-transformer'].map(
  (name) =>
    defineElement({
      name,
      summary: 'Leaves the message as it is: endpoints already convert to and from JMS messages.',
      role: PROCESSOR,
      global: true,
      fields: { name: optional(text) },
      create: (): Processor => () => undefined,
    }),
);

export const elements: readonly ElementSpec<unknown>[] = [
  ...connectors,
  ...beans,
  ...endpoints,
  ...transformers,
  ...['connector', 'custom-connector', 'weblogic-connector', 'websphere-connector'].map((name) =>
    refusedElement(`jms:${name}`, NO_JVM),
  ),
  refusedElement(
    'jms:client-ack-transaction',
    'Remove it: a message is acknowledged once its flow has succeeded.',
  ),
  refusedElement('jms:property-filter', 'Use <jms:selector>, or <message-property-filter>.'),
];
