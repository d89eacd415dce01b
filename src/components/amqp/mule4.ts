import { randomUUID } from 'node:crypto';
import type { Message } from 'amqplib';
import type { MuleEvent } from '../../engine/event.ts';
import type { Dynamic } from '../../engine/expression.ts';
import { MuleError } from '../../engine/mule-error.ts';
import { defineElement, type ElementSpec, type Settings } from '../../engine/spec/element.ts';
import { child, children, inert, optional, required, withDefault } from '../../engine/spec/fields.ts';
import { defineOperation, using } from '../../engine/spec/operation.ts';
import { RECONNECT_STRATEGIES } from '../../engine/spec/reconnection.ts';
import { SOURCE } from '../../engine/spec/roles.ts';
import { dynamic, flag, mapped, oneOf, ref, text } from '../../engine/spec/types.ts';
import { chosenLabels, consuming, LABEL_FIELDS, maximumWait, WAIT_FIELDS } from '../../messaging/consume.ts';
import { correlationMode } from '../../messaging/correlation.ts';
import { listener } from '../../messaging/listener.ts';
import {
  LISTENER_FIELDS,
  USUAL_REDELIVERIES,
  usualRedeliveryDelay,
} from '../../messaging/listener-options.ts';
import { settling } from '../../messaging/receipts.ts';
import { receive, type Wait } from '../../messaging/receive.ts';
import { publish, transactionalAction } from '../../messaging/transactions.ts';
import { contentType } from '../../messaging/values.ts';
import type { Subscribing } from './broker.ts';
import {
  CONFIG,
  CONSUMER_FIELDS,
  config,
  definitions,
  EXCHANGE_DEFINITION,
  fallbackOf,
  PREFETCH_FIELDS,
  PUBLISHER_FIELDS,
  QUEUE_DEFINITION,
} from './config.ts';
import { AmqpErrors, arrivalOf, type Publication } from './message.ts';
import { composer, MESSAGE_FIELDS, messageElement } from './outgoing.ts';

const errors = Object.values(AmqpErrors);

const routingKeys = defineElement({
  name: 'amqp:routing-keys',
  summary: 'The message is published once for each.',
  fields: {
    keys: children(
      defineElement({
        name: 'amqp:routing-key',
        summary: 'A routing key.',
        fields: { value: required(dynamic(text)) },
        create: ({ value }) => value,
      }),
    ),
  },
  create: ({ keys }) => keys,
});

const SEND_FIELDS = {
  'config-ref': required(ref(CONFIG)),
  exchangeName: withDefault(dynamic(text), ''),
  routingKey: optional(dynamic(text)),
  sendCorrelationId: optional(correlationMode),
  createFallbackExchange: optional(flag),
  fallbackExchangeDefinition: optional(ref(EXCHANGE_DEFINITION)),
  skipExchangeValidation: inert('An exchange is checked once for each connection.'),
  ...PUBLISHER_FIELDS,
  definition: child(EXCHANGE_DEFINITION),
  routingKeys: child(routingKeys),
  message: child(messageElement),
};
const QUEUE_FIELDS = {
  'config-ref': required(ref(CONFIG)),
  consumerTag: optional(text),
  createFallbackQueue: optional(flag),
  fallbackQueueDefinition: optional(ref(QUEUE_DEFINITION)),
  definition: child(QUEUE_DEFINITION),
};

function publication(settings: Settings<typeof SEND_FIELDS>): Dynamic<Publication> {
  const { 'config-ref': amqp, routingKey } = settings;
  const compose = composer(settings.message, settings, amqp);
  const keys = [...(routingKey ? [routingKey] : []), ...(settings.routingKeys ?? [])];
  const mayCreate = settings.createFallbackExchange ?? amqp.createFallbackExchange;
  const fallback = fallbackOf(settings.definition ?? settings.fallbackExchangeDefinition, mayCreate);
  return async (event) => ({
    ...(await compose(event)),
    exchange: await settings.exchangeName(event),
    routingKeys: keys.length > 0 ? await Promise.all(keys.map((key) => key(event))) : [''],
    fallback,
  });
}

function subscribing(queue: string, settings: Settings<typeof QUEUE_FIELDS>): Subscribing {
  const { 'config-ref': amqp, consumerTag } = settings;
  const mayCreate = settings.createFallbackQueue ?? amqp.createFallbackQueue;
  const fallback = fallbackOf(settings.definition ?? settings.fallbackQueueDefinition, mayCreate);
  return {
    queue,
    fallback,
    consumerTag,
    exclusive: amqp.consumer?.exclusiveConsumers,
    noLocal: amqp.consumer?.noLocal,
  };
}

async function waitOf(settings: Settings<typeof WAIT_FIELDS>, what: string, event: MuleEvent): Promise<Wait> {
  const timeout = await maximumWait(settings, event);
  return {
    timeout,
    isRemote: true,
    timedOut: () => new MuleError(AmqpErrors.TIMEOUT, `No ${what} came within ${timeout} ms`),
  };
}

const publishOperation = defineOperation({
  name: 'amqp:publish',
  summary: "Publishes a message, and waits for the broker's confirm.",
  fields: { ...SEND_FIELDS, transactionalAction },
  errors,
  create(settings) {
    const { 'config-ref': amqp } = settings;
    const prepare = publication(settings);
    return using(amqp, async (event) =>
      publish(amqp.broker, await prepare(event), event, settings.transactionalAction),
    );
  },
});

const consume = defineOperation({
  name: 'amqp:consume',
  summary: 'Takes one message from a queue.',
  fields: {
    ...QUEUE_FIELDS,
    queueName: required(dynamic(text)),
    ackMode: optional(oneOf(['IMMEDIATE', 'MANUAL'])),
    ...LABEL_FIELDS,
    ...WAIT_FIELDS,
    transactionalAction,
  },
  errors,
  create(settings, { runtime }) {
    const { 'config-ref': amqp } = settings;
    const isManual = (settings.ackMode ?? amqp.consumer?.ackMode) === 'MANUAL';
    const operation = consuming<Message>(
      {
        broker: amqp.broker,
        transactionalAction: settings.transactionalAction,
        isManual,
        async prepare(event) {
          const queue = await settings.queueName(event);
          const labels = await chosenLabels(settings, event);
          return {
            wait: await waitOf(settings, `message from the queue ${queue}`, event),
            feed: amqp.broker.feed(subscribing(queue, settings)),
            read: (message, count, ackId) => arrivalOf(message, count, ackId, labels, amqp.labels),
          };
        },
      },
      runtime,
    );
    return using(amqp, operation);
  },
});

const publishConsume = defineOperation({
  name: 'amqp:publish-consume',
  summary: 'Publishes a message, and waits for its reply.',
  fields: {
    ...SEND_FIELDS,
    ...LABEL_FIELDS,
    ...WAIT_FIELDS,
    transactionalAction: inert('A request is always sent at once, or no reply could come.'),
  },
  errors,
  create(settings, { runtime }) {
    const { 'config-ref': amqp } = settings;
    const prepare = publication(settings);
    return using(amqp, async (event) => {
      const outgoing = await prepare(event);
      const { replyTo, correlationId } = outgoing.options;
      const labels = await chosenLabels(settings, event);
      const queue = replyTo || `hinny.reply.${randomUUID()}`;
      const replies =
        replyTo && correlationId !== undefined
          ? amqp.broker.replyFeed(queue, correlationId)
          : amqp.broker.feed({ queue, isTemporary: !replyTo });
      const request = (): Promise<void> =>
        amqp.broker.send({ ...outgoing, options: { ...outgoing.options, replyTo: queue } });
      const reply = await receive(replies, { ...(await waitOf(settings, 'reply', event)), request }, runtime);
      await reply.ack();
      return arrivalOf(reply.delivery.message, reply.delivery.count, undefined, labels, amqp.labels);
    });
  },
});

const response = defineElement({
  name: 'amqp:response',
  summary: 'The reply to a message that asks for one.',
  fields: { ...MESSAGE_FIELDS, ...PUBLISHER_FIELDS, sendCorrelationId: optional(correlationMode) },
  create: (settings) => settings,
});

const amqpListener = defineElement({
  name: 'amqp:listener',
  summary: 'Runs its flow for each message of a queue, and replies if the message asks for it.',
  role: SOURCE,
  fields: {
    ...QUEUE_FIELDS,
    queueName: required(text),
    ...CONSUMER_FIELDS,
    ...PREFETCH_FIELDS,
    recoverStrategy: withDefault(oneOf(['REQUEUE', 'NO_REQUEUE', 'NONE']), 'REQUEUE'),
    inboundContentType: optional(contentType),
    inboundEncoding: optional(text),
    ...LISTENER_FIELDS,
    primaryNodeOnly: withDefault(flag, 'false'),
    reconnect: child(RECONNECT_STRATEGIES),
    qualityOfService: child(
      defineElement({
        name: 'amqp:listener-quality-of-service',
        summary: 'How many messages are fetched ahead.',
        fields: PREFETCH_FIELDS,
        create: (settings) => settings,
      }),
    ),
    response: child(response),
  },
  create(settings, { runtime }) {
    const { 'config-ref': amqp, queueName, response: reply } = settings;
    const prefetchCount =
      settings.prefetchCount ?? (settings.qualityOfService ?? amqp.prefetch)?.prefetchCount;
    const labels = { type: settings.inboundContentType, encoding: settings.inboundEncoding };
    const compose = composer(reply, reply, amqp);
    const ackMode = settings.ackMode ?? amqp.consumer?.ackMode;
    const isTransacted = settings.transactionalAction === 'ALWAYS_BEGIN';
    // Mule's default acknowledges first, so a flow that relies on it expects to run once for each message.
    const retries = settings.recoverStrategy === 'REQUEUE' && (ackMode !== undefined || isTransacted);
    const answer = async (replyTo: string, event: MuleEvent): Promise<void> =>
      amqp.broker.send({ ...(await compose(event)), exchange: '', routingKeys: [replyTo] });
    return listener<Message>(
      {
        label: `the queue ${queueName}`,
        feed: amqp.broker.feed({
          ...subscribing(queueName, settings),
          prefetchCount,
          isManual: ackMode === 'MANUAL',
        }),
        isRemote: true,
        primaryNodeOnly: settings.primaryNodeOnly,
        concurrency: settings.numberOfConsumers ?? amqp.consumer?.numberOfConsumers ?? 4,
        ackMode: ackMode ?? 'AUTO',
        transactsOn: isTransacted ? amqp.broker : undefined,
        redelivery: { usualLimit: retries ? USUAL_REDELIVERIES : 0, delay: usualRedeliveryDelay },
        read: (message, count, ackId) => arrivalOf(message, count, ackId, labels, amqp.labels),
        respond: ({ properties: { replyTo } }, event) => (replyTo ? answer(replyTo, event) : undefined),
      },
      runtime,
    );
  },
});

const ack = defineOperation({
  name: 'amqp:ack',
  summary: 'Acknowledges a message.',
  fields: { ackId: required(dynamic(text)) },
  errors,
  create: ({ ackId }, { runtime }) => settling(ackId, 'ack', AmqpErrors.DELIVER_TAG_NOT_FOUND, runtime),
});

const reject = defineOperation({
  name: 'amqp:reject',
  summary: 'Refuses a message, for good or so that it is delivered again.',
  fields: {
    ackId: required(dynamic(text)),
    requeue: withDefault(dynamic(mapped(flag, (again) => (again ? 'release' : 'reject'))), 'false'),
  },
  errors,
  create: ({ ackId, requeue }, { runtime }) =>
    settling(ackId, requeue, AmqpErrors.DELIVER_TAG_NOT_FOUND, runtime),
});

export const elements: readonly ElementSpec<unknown>[] = [
  config,
  ...definitions,
  publishOperation,
  consume,
  publishConsume,
  amqpListener,
  ack,
  reject,
];
