import { TLS_CONTEXT } from '../../engine/settings/tls.ts';
import {
  ConfigError,
  defineElement,
  defineRole,
  type ElementSpec,
  inertElement,
  type Role,
  refusedElement,
  type Settings,
} from '../../engine/spec/element.ts';
import {
  child,
  inert,
  optional,
  refused,
  required,
  requiredChild,
  withDefault,
} from '../../engine/spec/fields.ts';
import { RECONNECTION, type ReconnectStrategy } from '../../engine/spec/reconnection.ts';
import { flag, integerFrom, oneOf, ref, secret, text } from '../../engine/spec/types.ts';
import { type CorrelationMode, correlationMode } from '../../messaging/correlation.ts';
import { contentType, type Labels } from '../../messaging/values.ts';
import { brokerUrl, IN_MEMORY } from './broker-url.ts';
import { connectionTo, type JmsConnection, redeliveryLimit } from './connect.ts';
import type { Selection } from './message.ts';
import { PRODUCER_FIELDS, type ProducerSettings } from './mule4-outgoing.ts';

/** A selection, but for the name of its destination. */
type ConsumerType = Pick<Selection, 'durableName' | 'noLocal'> & { readonly isTopic: boolean };

const BYTES_ONLY = 'Java objects are never deserialised: they are handed over as bytes.';

export const listenerAckMode = oneOf(['AUTO', 'IMMEDIATE', 'MANUAL', 'DUPS_OK']);

const queueConsumer = defineElement({
  name: 'jms:queue-consumer',
  summary: 'The destination is a queue.',
  fields: {},
  create: (): ConsumerType => ({ isTopic: false }),
});

const topicConsumer = defineElement({
  name: 'jms:topic-consumer',
  summary: 'The destination is a topic.',
  fields: {
    durable: withDefault(flag, 'false'),
    shared: refused(
      'Shared subscriptions are JMS 2.0, which ActiveMQ 5 lacks. Use a virtual topic.',
      'false',
    ),
    noLocal: withDefault(flag, 'false'),
    subscriptionName: optional(text),
  },
  create({ durable, subscriptionName, noLocal }): ConsumerType {
    if (durable && !subscriptionName) {
      throw new ConfigError('A durable subscription needs a "subscriptionName"');
    }
    return { isTopic: true, noLocal, durableName: durable ? subscriptionName : undefined };
  },
});

export const consumerType: ElementSpec<ConsumerType | undefined> = defineElement({
  name: 'jms:consumer-type',
  summary: 'Whether a destination is a queue or a topic.',
  fields: { type: child([queueConsumer, topicConsumer]) },
  create: ({ type }) => type,
});

const CONSUMER_FIELDS = {
  ackMode: optional(listenerAckMode),
  selector: optional(text),
  maxRedelivery: optional(integerFrom(-1)),
  consumerType: child(consumerType),
};

export interface JmsConfig extends JmsConnection {
  readonly reconnect: ReconnectStrategy | undefined;
  readonly labels: Labels;
  readonly sendCorrelationId: CorrelationMode;
  readonly consumer: Settings<typeof CONSUMER_FIELDS> | undefined;
  readonly producer: ProducerSettings | undefined;
}

export const CONFIG: Role<JmsConfig> = defineRole('JMS configuration');

const factoryConfiguration = defineElement({
  name: 'jms:factory-configuration',
  summary: "The broker's address, and how a message that failed is tried again.",
  fields: {
    brokerUrl: optional(brokerUrl),
    maxRedelivery: optional(integerFrom(-1)),
    initialRedeliveryDelay: optional(integerFrom(0)),
    redeliveryDelay: optional(integerFrom(0)),
    'enable-xa': inert('XA is refused where a transaction asks for it.'),
    enableXA: inert('XA is refused where a transaction asks for it.'),
    trustAllPackages: inert(BYTES_ONLY),
    trustedPackages: child(inertElement('jms:trusted-packages', BYTES_ONLY)),
  },
  create: (settings) => settings,
});

const ONE_CONNECTION = 'A configuration keeps one connection open.';

const activeMqConnection = defineElement({
  name: 'jms:active-mq-connection',
  summary: 'A connection to ActiveMQ or, with no broker URL, to a broker inside the app.',
  fields: {
    username: optional(text),
    password: optional(secret),
    clientId: optional(text),
    specification: inert('OpenWire is the same under every version of JMS.'),
    connectionFactory: refused(
      'A Java connection factory needs a JVM. Give its URL in <jms:factory-configuration>.',
    ),
    tlsContext: optional(ref(TLS_CONTEXT)),
    ownTlsContext: child(TLS_CONTEXT),
    reconnection: child(RECONNECTION),
    caching: child(inertElement('jms:caching-strategy', ONE_CONNECTION)),
    xaPool: child(inertElement('jms:xa-connection-pool', ONE_CONNECTION)),
    factory: child(factoryConfiguration),
  },
  create({ factory, tlsContext, ownTlsContext, ...settings }, { runtime }) {
    const url = factory?.brokerUrl ?? IN_MEMORY;
    const connection = connectionTo(
      { ...settings, ...factory, url, tls: ownTlsContext ?? tlsContext },
      runtime,
    );
    return { ...connection, reconnect: settings.reconnection?.strategy };
  },
});

const genericConnection = refusedElement(
  'jms:generic-connection',
  'JNDI and Java connection factories need a JVM. For ActiveMQ, use <jms:active-mq-connection>.',
) as ElementSpec<never>;

export const config: ElementSpec<JmsConfig> = defineElement({
  name: 'jms:config',
  summary: 'A JMS broker, with defaults for sending and receiving.',
  role: CONFIG,
  global: true,
  fields: {
    name: required(text),
    contentType: optional(contentType),
    encoding: optional(text),
    sendCorrelationId: withDefault(correlationMode, 'AUTO'),
    connection: requiredChild([activeMqConnection, genericConnection]),
    consumer: child(
      defineElement({
        name: 'jms:consumer-config',
        summary: 'Defaults for receiving.',
        fields: CONSUMER_FIELDS,
        create: (settings) => settings,
      }),
    ),
    producer: child(
      defineElement({
        name: 'jms:producer-config',
        summary: 'Defaults for sending.',
        fields: PRODUCER_FIELDS,
        create: (settings) => settings,
      }),
    ),
  },
  create({ connection, contentType: type, encoding, ...settings }) {
    const limit = connection.redelivery.limit ?? redeliveryLimit(settings.consumer?.maxRedelivery);
    return {
      ...settings,
      ...connection,
      redelivery: { ...connection.redelivery, limit },
      labels: { type, encoding },
    };
  },
});

/** What an operation or listener takes, with its configuration's defaults. */
export function selectionOf(
  name: string,
  type: ConsumerType | undefined,
  selector: string | undefined,
  { consumer }: JmsConfig,
): Selection {
  const { isTopic = false, ...subscription } = type ?? consumer?.consumerType ?? {};
  return {
    destination: { name, isTopic },
    selector: (selector ?? consumer?.selector)?.trim(),
    ...subscription,
  };
}
