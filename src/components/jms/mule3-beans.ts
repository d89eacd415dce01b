// The Spring beans in which Mule 3 apps keep ActiveMQ's settings. The loader reads each as one of these elements.
import {
  ConfigError,
  defineElement,
  defineRole,
  type ElementSpec,
  type Role,
} from '../../engine/spec/element.ts';
import { inert, optional, required, withDefault } from '../../engine/spec/fields.ts';
import { flag, integerFrom, mapped, ref, secret, text } from '../../engine/spec/types.ts';
import { type BrokerUrl, brokerUrl } from './broker-url.ts';
import type { RedeliverySettings } from './connect.ts';
import type { Login } from './openwire/connection.ts';

interface ConnectionFactory extends Login, RedeliverySettings {
  readonly url: BrokerUrl;
}

export const CONNECTION_FACTORY: Role<ConnectionFactory> = defineRole('ActiveMQ connection factory');
const POLICY = defineRole<RedeliverySettings>('ActiveMQ redelivery policy');
const ONE_CONNECTION = inert('A connector keeps its connection open, and makes it again when it is lost.');

const multiplier = mapped({ ...text, standIn: '2' }, (value) => {
  if (Number(value) >= 1) return Number(value);
  throw new ConfigError(`"${value}" is not a number from 1`);
});

export const beans: readonly ElementSpec<unknown>[] = [
  defineElement({
    name: 'jms:redelivery-policy-bean',
    summary: 'How a Spring bean of the class RedeliveryPolicy is read.',
    role: POLICY,
    global: true,
    fields: {
      name: required(text),
      maximumRedeliveries: withDefault(integerFrom(-1), '6'),
      initialRedeliveryDelay: optional(integerFrom(0)),
      redeliveryDelay: optional(integerFrom(0)),
      useExponentialBackOff: withDefault(flag, 'false'),
      backOffMultiplier: withDefault(multiplier, '5'),
      maximumRedeliveryDelay: withDefault(integerFrom(-1), '-1'),
    },
    create: (settings): RedeliverySettings => ({
      maxRedelivery: settings.maximumRedeliveries,
      initialRedeliveryDelay: settings.initialRedeliveryDelay,
      redeliveryDelay: settings.redeliveryDelay,
      backOffMultiplier: settings.useExponentialBackOff ? settings.backOffMultiplier : undefined,
      longestDelay: settings.maximumRedeliveryDelay < 0 ? undefined : settings.maximumRedeliveryDelay,
    }),
  }),
  defineElement({
    name: 'jms:connection-factory-bean',
    summary: 'How a Spring bean of the class ActiveMQConnectionFactory is read.',
    role: CONNECTION_FACTORY,
    global: true,
    fields: {
      name: required(text),
      brokerURL: withDefault(brokerUrl, 'failover://tcp://localhost:61616'),
      userName: optional(text),
      password: optional(secret),
      clientID: optional(text),
      redeliveryPolicy: optional(ref(POLICY)),
      trustAllPackages: inert('Java objects are never deserialised: they are handed over as bytes.'),
    },
    create: ({
      brokerURL: url,
      userName: username,
      password,
      clientID: clientId,
      redeliveryPolicy,
    }): ConnectionFactory => ({ ...redeliveryPolicy, url, username, password, clientId }),
  }),
  defineElement({
    name: 'jms:connection-pool-bean',
    summary: 'How a Spring bean of the class PooledConnectionFactory or CachingConnectionFactory is read.',
    role: CONNECTION_FACTORY,
    global: true,
    fields: {
      name: required(text),
      connectionFactory: optional(ref(CONNECTION_FACTORY)),
      targetConnectionFactory: optional(ref(CONNECTION_FACTORY)),
      maxConnections: ONE_CONNECTION,
      sessionCacheSize: ONE_CONNECTION,
      cacheProducers: ONE_CONNECTION,
      cacheConsumers: ONE_CONNECTION,
      reconnectOnException: ONE_CONNECTION,
    },
    create({ connectionFactory, targetConnectionFactory }): ConnectionFactory {
      const factory = connectionFactory ?? targetConnectionFactory;
      if (!factory) throw new ConfigError('The pool needs a reference to a connection factory');
      return factory;
    },
  }),
];
