import { TLS_CONTEXT } from '../../engine/settings/tls.ts';
import {
  defineElement,
  defineRole,
  type ElementSpec,
  inertElement,
  type Role,
  type Settings,
} from '../../engine/spec/element.ts';
import {
  child,
  children,
  inert,
  optional,
  refused,
  required,
  requiredChild,
  withDefault,
} from '../../engine/spec/fields.ts';
import { RECONNECTION, type ReconnectStrategy } from '../../engine/spec/reconnection.ts';
import { flag, integerFrom, oneOf, ref, secret, text, timeUnit } from '../../engine/spec/types.ts';
import { type CorrelationMode, correlationMode } from '../../messaging/correlation.ts';
import { contentType, header, type Labels } from '../../messaging/values.ts';
import { AmqpBroker } from './broker.ts';
import type { Fallback } from './message.ts';

type Definition = Omit<Fallback, 'isAllowed'>;

const USUAL_HANDSHAKE_MS = 30_000;

export const QUEUE_DEFINITION: Role<Definition> = defineRole('queue definition');
export const EXCHANGE_DEFINITION: Role<Definition> = defineRole('exchange definition');

const DEFINITION_FIELDS = {
  name: optional(text),
  removalStrategy: withDefault(oneOf(['EXPLICIT', 'SHUTDOWN', 'UNUSED']), 'EXPLICIT'),
};

export const definitions: readonly ElementSpec<Definition>[] = ['amqp:', 'amqp:fallback-'].flatMap(
  (prefix) => [
    defineElement({
      name: `${prefix}queue-definition`,
      summary: 'How to declare a queue that does not exist.',
      role: QUEUE_DEFINITION,
      global: true,
      fields: { ...DEFINITION_FIELDS, exchangeToBind: optional(text), bindingRoutingKey: optional(text) },
      create: (settings): Definition => settings,
    }),
    defineElement({
      name: `${prefix}exchange-definition`,
      summary: 'How to declare an exchange that does not exist.',
      role: EXCHANGE_DEFINITION,
      global: true,
      fields: {
        ...DEFINITION_FIELDS,
        type: withDefault(oneOf(['fanout', 'direct', 'topic', 'headers']), 'FANOUT'),
      },
      create: (settings): Definition => settings,
    }),
  ],
);

export const PUBLISHER_FIELDS = {
  deliveryMode: optional(header(oneOf(['PERSISTENT', 'TRANSIENT']))),
  priority: optional(header(integerFrom(0))),
  mandatory: optional(header(flag)),
  returnedMessageExchange: optional(header(text)),
  requestBrokerConfirms: inert('Every message waits for its confirm.'),
  immediate: refused('RabbitMQ has no such flag. Set an expiration of 0.', 'false'),
};
export type PublisherSettings = Settings<typeof PUBLISHER_FIELDS>;

export const PREFETCH_FIELDS = {
  prefetchCount: optional(integerFrom(0)),
  prefetchSize: refused('RabbitMQ does not limit prefetch by size. Use prefetchCount.', '0'),
};

export const CONSUMER_FIELDS = {
  ackMode: optional(oneOf(['AUTO', 'IMMEDIATE', 'MANUAL'])),
  numberOfConsumers: optional(integerFrom(1)),
};
const CONSUMER_CONFIG_FIELDS = {
  ...CONSUMER_FIELDS,
  noLocal: optional(flag),
  exclusiveConsumers: optional(flag),
};

export interface AmqpConfig {
  readonly broker: AmqpBroker;
  readonly reconnect: ReconnectStrategy | undefined;
  readonly labels: Labels;
  readonly sendCorrelationId: CorrelationMode;
  readonly createFallbackQueue: boolean;
  readonly createFallbackExchange: boolean;
  readonly consumer: Settings<typeof CONSUMER_CONFIG_FIELDS> | undefined;
  readonly publisher: PublisherSettings | undefined;
  readonly prefetch: Settings<typeof PREFETCH_FIELDS> | undefined;
}

export const CONFIG: Role<AmqpConfig> = defineRole('AMQP configuration');

const ADDRESS_FIELDS = { host: required(text), port: optional(integerFrom(1)) };

const fallbackAddresses = defineElement({
  name: 'amqp:fallback-addresses',
  summary: 'Brokers to try if the first cannot be reached.',
  fields: {
    addresses: children(
      defineElement({
        name: 'amqp:fallback-address',
        summary: 'A broker.',
        fields: ADDRESS_FIELDS,
        create: (address) => address,
      }),
    ),
  },
  create: ({ addresses }) => addresses,
});

const connection = defineElement({
  name: 'amqp:connection',
  summary: 'A connection to an AMQP 0-9-1 broker, such as RabbitMQ.',
  fields: {
    ...ADDRESS_FIELDS,
    virtualHost: withDefault(text, '/'),
    username: withDefault(text, 'guest'),
    password: optional(secret),
    useTls: withDefault(flag, 'false'),
    useSni: inert("The broker's name is always sent with TLS."),
    useSasl: withDefault(flag, 'false'),
    heartbeatTimeout: withDefault(integerFrom(0), '60'),
    handshakeTimeout: optional(integerFrom(1)),
    handshakeTimeoutTimeUnit: withDefault(timeUnit, 'MILLISECONDS'),
    tlsContext: optional(ref(TLS_CONTEXT)),
    ownTlsContext: child(TLS_CONTEXT),
    reconnection: child(RECONNECTION),
    socket: child(
      inertElement(
        'amqp:socket-configuration',
        'Heartbeats find a dead connection, and the system sizes its buffers.',
      ),
    ),
    others: child(fallbackAddresses),
  },
  create({ host, port, others = [], password = 'guest', reconnection, ...settings }, { runtime }) {
    const tls = settings.ownTlsContext ?? settings.tlsContext;
    const timeout = settings.handshakeTimeout
      ? settings.handshakeTimeout * settings.handshakeTimeoutTimeUnit
      : USUAL_HANDSHAKE_MS;
    const addresses = [{ host, port }, ...others];
    const whole = {
      ...settings,
      addresses,
      password,
      tls,
      useTls: settings.useTls || tls !== undefined,
      timeout,
    };
    return { broker: new AmqpBroker(whole, reconnection, runtime), reconnect: reconnection?.strategy };
  },
});

export const config: ElementSpec<AmqpConfig> = defineElement({
  name: 'amqp:config',
  summary: 'An AMQP broker, with defaults for publishing and consuming.',
  role: CONFIG,
  global: true,
  fields: {
    name: required(text),
    contentType: optional(contentType),
    encoding: optional(text),
    sendCorrelationId: withDefault(correlationMode, 'AUTO'),
    createFallbackQueue: withDefault(flag, 'true'),
    createFallbackExchange: withDefault(flag, 'true'),
    connection: requiredChild(connection),
    consumer: child(
      defineElement({
        name: 'amqp:consumer-config',
        summary: 'Defaults for consuming.',
        fields: CONSUMER_CONFIG_FIELDS,
        create: (settings) => settings,
      }),
    ),
    publisher: child(
      defineElement({
        name: 'amqp:publisher-config',
        summary: 'Defaults for publishing.',
        fields: PUBLISHER_FIELDS,
        create: (settings) => settings,
      }),
    ),
    prefetch: child(
      defineElement({
        name: 'amqp:quality-of-service',
        summary: 'How many messages are fetched ahead.',
        fields: PREFETCH_FIELDS,
        create: (settings) => settings,
      }),
    ),
  },
  create: ({ connection, contentType: type, encoding, ...settings }) => ({
    ...settings,
    ...connection,
    labels: { type, encoding },
  }),
});

export function fallbackOf(definition: Definition | undefined, isAllowed: boolean): Fallback | undefined {
  return definition && { ...definition, isAllowed };
}
