import { MuleError } from '../../engine/mule-error.ts';
import {
  ConfigError,
  defineElement,
  type ElementSpec,
  refusedElement,
  type Settings,
} from '../../engine/spec/element.ts';
import { child, optional, required, requiredChild, withDefault } from '../../engine/spec/fields.ts';
import { defineOperation, using } from '../../engine/spec/operation.ts';
import { RECONNECT_STRATEGIES } from '../../engine/spec/reconnection.ts';
import { SOURCE } from '../../engine/spec/roles.ts';
import { dynamic, flag, integerFrom, oneOf, ref, text, timeUnit } from '../../engine/spec/types.ts';
import { listener } from '../../messaging/listener.ts';
import { usualRedeliveryDelay } from '../../messaging/listener-options.ts';
import { Receipts, settling } from '../../messaging/receipts.ts';
import { Received } from '../../messaging/receive.ts';
import { contentType } from '../../messaging/values.ts';
import { SCHEDULING_STRATEGY } from '../../polling/scheduling-strategy.ts';
import { CIRCUIT_BREAKER, circuitBreaker } from './circuit-breaker.ts';
import { MqErrors } from './client.ts';
import { CONFIG, config } from './config.ts';
import { publish } from './publish.ts';
import { arrivalOf, LARGEST_BATCH, LONGEST_POLL_MS, type MqMessage, MqQueue } from './queue.ts';
import { type Fetching, Subscriber } from './subscriber.ts';

const errors = Object.values(MqErrors);
const configRef = required(ref(CONFIG));
const USUAL_FETCHING: Fetching = { most: 30 };
/** Well above a queue's usual 10, so that its own dead-letter queue comes first if it has one. */
const MOST_REDELIVERIES = 25;
const LONGEST_DELAY_MS = 2000;

const LOCK_FIELDS = {
  acknowledgementTimeout: withDefault(integerFrom(0), '0'),
  acknowledgementTimeoutUnit: withDefault(timeUnit, 'MILLISECONDS'),
};

function lockTimeOf(settings: Settings<typeof LOCK_FIELDS>): number {
  return settings.acknowledgementTimeout * settings.acknowledgementTimeoutUnit;
}

const consume = defineOperation({
  name: 'anypoint-mq:consume',
  summary: 'Takes one message from a queue.',
  fields: {
    'config-ref': configRef,
    destination: required(dynamic(text)),
    acknowledgementMode: withDefault(oneOf(['IMMEDIATE', 'MANUAL']), 'IMMEDIATE'),
    ...LOCK_FIELDS,
    pollingTime: withDefault(dynamic(integerFrom(0)), '10000'),
    pollingTimeUnit: withDefault(timeUnit, 'MILLISECONDS'),
  },
  errors,
  create({ 'config-ref': mq, ...settings }, { runtime }) {
    const receipts = runtime.service(Receipts);
    return using(mq, async (event) => {
      const destination = await settings.destination(event);
      const queue = new MqQueue(mq.client, destination, lockTimeOf(settings));
      const wait = Math.min((await settings.pollingTime(event)) * settings.pollingTimeUnit, LONGEST_POLL_MS);
      const [delivery] = await queue.fetch(1, wait);
      if (!delivery) {
        throw new MuleError(
          MqErrors.TIMEOUT,
          `No message came from the queue ${destination} within ${wait} ms`,
        );
      }
      const received = new Received(delivery);
      const token = settings.acknowledgementMode === 'MANUAL' ? receipts.issue(received) : undefined;
      // By then the broker has taken the message back.
      if (token) setTimeout(() => receipts.withdraw(token), queue.lockTime).unref();
      else await received.ack();
      return arrivalOf(delivery.message, delivery.count, token, {});
    });
  },
});

const subscriberType = defineElement({
  name: 'anypoint-mq:subscriber-type',
  summary: 'How a subscriber fetches its messages.',
  fields: {
    fetching: requiredChild([
      defineElement({
        name: 'anypoint-mq:prefetch',
        summary: 'Fetches messages as they come.',
        fields: { maxLocalMessages: withDefault(integerFrom(1), String(USUAL_FETCHING.most)) },
        create: ({ maxLocalMessages }): Fetching => ({ most: maxLocalMessages }),
      }),
      defineElement({
        name: 'anypoint-mq:polling',
        summary: 'Fetches messages on a schedule.',
        fields: {
          fetchSize: withDefault(integerFrom(1), String(LARGEST_BATCH)),
          schedule: requiredChild(SCHEDULING_STRATEGY),
        },
        create({ fetchSize, schedule }): Fetching {
          if (fetchSize > LARGEST_BATCH) {
            throw new ConfigError(`It is at most ${LARGEST_BATCH}`, { field: 'fetchSize' });
          }
          return { most: fetchSize, schedule };
        },
      }),
    ]),
  },
  create: ({ fetching }) => fetching,
});

const subscriber = defineElement({
  name: 'anypoint-mq:subscriber',
  summary: 'Runs its flow for each message of a queue, and renews its lock for as long as that takes.',
  role: SOURCE,
  fields: {
    'config-ref': configRef,
    destination: required(text),
    acknowledgementMode: withDefault(oneOf(['AUTO', 'IMMEDIATE', 'MANUAL']), 'AUTO'),
    ...LOCK_FIELDS,
    outputMimeType: optional(contentType),
    outputEncoding: optional(text),
    primaryNodeOnly: withDefault(flag, 'false'),
    circuitBreaker: optional(ref(CIRCUIT_BREAKER)),
    ownBreaker: child(CIRCUIT_BREAKER),
    reconnect: child(RECONNECT_STRATEGIES),
    fetching: child(subscriberType),
  },
  create({ 'config-ref': mq, destination, fetching = USUAL_FETCHING, ...settings }, { runtime }) {
    const breaker = settings.ownBreaker ?? settings.circuitBreaker;
    const queue = new MqQueue(mq.client, destination, lockTimeOf(settings));
    const labels = { type: settings.outputMimeType, encoding: settings.outputEncoding };
    return listener<MqMessage>(
      {
        label: `the queue ${destination}`,
        feed: (watcher) => new Subscriber(queue, fetching, breaker, watcher, runtime).open(),
        isRemote: true,
        primaryNodeOnly: settings.primaryNodeOnly,
        concurrency: fetching.most,
        ackMode: settings.acknowledgementMode,
        verdictTimeout: queue.lockTime,
        redelivery: {
          usualLimit: MOST_REDELIVERIES,
          byBroker: true,
          delay: (failures) => Math.min(usualRedeliveryDelay(failures), LONGEST_DELAY_MS),
        },
        groupOf: ({ headers }) => headers.get('messageGroupId')?.toString(),
        read: (message, count, token) => arrivalOf(message, count, token, labels),
        observe: (error) => breaker?.observe(error),
      },
      runtime,
    );
  },
});

const VERDICT_FIELDS = { 'config-ref': configRef, ackToken: required(dynamic(text)) };

export const elements: readonly ElementSpec<unknown>[] = [
  config,
  circuitBreaker,
  publish,
  consume,
  subscriber,
  defineOperation({
    name: 'anypoint-mq:ack',
    summary: 'Removes a message from its queue.',
    fields: VERDICT_FIELDS,
    errors,
    create: ({ ackToken }, { runtime }) => settling(ackToken, 'ack', MqErrors.ACKING, runtime),
  }),
  defineOperation({
    name: 'anypoint-mq:nack',
    summary: 'Gives a message back to its queue.',
    fields: VERDICT_FIELDS,
    errors,
    create: ({ ackToken }, { runtime }) => settling(ackToken, 'release', MqErrors.NACKING, runtime),
  }),
  refusedElement(
    'anypoint-mq:default-subscriber-config',
    'It is from version 2 of the connector. Use <anypoint-mq:config>, and move its other attributes to the subscriber.',
  ),
];
