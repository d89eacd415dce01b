import type { MuleEvent } from '../../engine/event.ts';
import { constant } from '../../engine/expression.ts';
import { MuleError } from '../../engine/mule-error.ts';
import { defineElement, type ElementSpec } from '../../engine/spec/element.ts';
import { child, optional, required, withDefault } from '../../engine/spec/fields.ts';
import { defineOperation, using } from '../../engine/spec/operation.ts';
import { RECONNECT_STRATEGIES } from '../../engine/spec/reconnection.ts';
import { SOURCE } from '../../engine/spec/roles.ts';
import { dynamic, flag, integerFrom, oneOf, ref, text } from '../../engine/spec/types.ts';
import {
  chosenLabels,
  consuming,
  LABEL_FIELDS,
  maximumWait,
  USUAL_WAIT_MS,
  WAIT_FIELDS,
} from '../../messaging/consume.ts';
import { correlationMode } from '../../messaging/correlation.ts';
import { listener } from '../../messaging/listener.ts';
import { LISTENER_FIELDS } from '../../messaging/listener-options.ts';
import { settling } from '../../messaging/receipts.ts';
import { accept } from '../../messaging/receive.ts';
import { publish, transactionalAction } from '../../messaging/transactions.ts';
import { contentType, header } from '../../messaging/values.ts';
import { andThen } from '../../values/maybe-promise.ts';
import { exchange, REPLY_PATTERNS, waitAt } from './exchange.ts';
import { describeDestination, groupOf, JmsErrors, type JmsMessage } from './message.ts';
import { CONFIG, config, consumerType, listenerAckMode, selectionOf } from './mule4-config.ts';
import { arrivalOf } from './mule4-incoming.ts';
import { composer, isTopicType, MESSAGE_FIELDS, messageElement, PRODUCER_FIELDS } from './mule4-outgoing.ts';

const errors = Object.values(JmsErrors);
const configRef = required(ref(CONFIG));
const requestReplyPattern = withDefault(oneOf(REPLY_PATTERNS), 'CORRELATION_ID');

const SEND_FIELDS = {
  'config-ref': configRef,
  destination: required(dynamic(text)),
  sendCorrelationId: optional(correlationMode),
  message: child(messageElement),
};
const consumeAckMode = optional(oneOf(['IMMEDIATE', 'MANUAL']));

function withBody(message: JmsMessage): JmsMessage {
  if (message.body === null) {
    throw new MuleError(JmsErrors.ILLEGAL_BODY, 'The body of a message cannot be null');
  }
  return message;
}

const publishOperation = defineOperation({
  name: 'jms:publish',
  summary: 'Sends a message to a queue or topic. It is persistent unless the app says otherwise.',
  fields: {
    ...SEND_FIELDS,
    destinationType: withDefault(dynamic(isTopicType), 'QUEUE'),
    ...PRODUCER_FIELDS,
    transactionalAction,
  },
  errors,
  create(settings, { runtime }) {
    const { 'config-ref': jms, destination, destinationType: isTopic, message } = settings;
    const correlation = settings.sendCorrelationId ?? jms.sendCorrelationId;
    const compose = composer(
      { destination, isTopic, message, producer: settings, usual: jms.producer, correlation },
      runtime,
    );
    return using(jms, (event) =>
      andThen(compose(event), (outgoing) =>
        publish(jms.broker, withBody(outgoing), event, settings.transactionalAction),
      ),
    );
  },
});

const consume = defineOperation({
  name: 'jms:consume',
  summary: 'Takes one message from a queue or topic.',
  fields: {
    'config-ref': configRef,
    destination: required(dynamic(text)),
    selector: optional(header(text)),
    ...LABEL_FIELDS,
    ackMode: consumeAckMode,
    ...WAIT_FIELDS,
    transactionalAction,
    consumerType: child(consumerType),
  },
  errors,
  create(settings, { runtime }) {
    const { 'config-ref': jms, consumerType: type, destination } = settings;
    const isManual = (settings.ackMode ?? jms.consumer?.ackMode) === 'MANUAL';
    // In the app's own broker, this makes a durable subscription collect messages from the start.
    const known = selectionOf(destination.constant ?? '', type, settings.selector?.constant, jms);
    if (known.durableName && destination.constant) jms.broker.feed(known);
    const operation = consuming<JmsMessage>(
      {
        broker: jms.broker,
        transactionalAction: settings.transactionalAction,
        isManual,
        async prepare(event) {
          const selection = selectionOf(
            await destination(event),
            type,
            await settings.selector?.(event),
            jms,
          );
          const labels = await chosenLabels(settings, event);
          return {
            wait: waitAt(selection.destination, jms.broker, await maximumWait(settings, event)),
            feed: (watcher) => jms.broker.feed(selection)(watcher),
            read: (message, count, ackId) => arrivalOf(message, count, ackId, labels, jms.labels),
          };
        },
      },
      runtime,
    );
    return using(jms, operation);
  },
});

const publishConsume = defineOperation({
  name: 'jms:publish-consume',
  summary: 'Sends a message, outside any transaction, and waits for its reply.',
  fields: {
    ...SEND_FIELDS,
    requestReplyPattern,
    producer: child(
      defineElement({
        name: 'jms:publish-configuration',
        summary: 'How a request is sent.',
        fields: PRODUCER_FIELDS,
        create: (settings) => settings,
      }),
    ),
    wait: child(
      defineElement({
        name: 'jms:consume-configuration',
        summary: 'How a reply is waited for.',
        fields: {
          ackMode: consumeAckMode,
          ...WAIT_FIELDS,
          inboundContentType: optional(contentType),
          inboundEncoding: optional(text),
        },
        create: (settings) => settings,
      }),
    ),
  },
  errors,
  create(settings, { runtime }) {
    const {
      'config-ref': jms,
      destination,
      message,
      producer,
      wait,
      requestReplyPattern: pattern,
    } = settings;
    const correlation = settings.sendCorrelationId ?? jms.sendCorrelationId;
    const compose = composer({ destination, message, producer, usual: jms.producer, correlation }, runtime);
    const labels = { type: wait?.inboundContentType, encoding: wait?.inboundEncoding };
    return using(jms, async (event) => {
      const timeout = wait ? await maximumWait(wait, event) : USUAL_WAIT_MS;
      return exchange(
        jms.broker,
        withBody(await compose(event)),
        { pattern, timeout },
        runtime,
        async (reply) => {
          const ackId = await accept(reply, wait?.ackMode === 'MANUAL', runtime);
          return arrivalOf(reply.delivery.message, reply.delivery.count, ackId, labels, jms.labels);
        },
      );
    });
  },
});

const response = defineElement({
  name: 'jms:response',
  summary: 'The reply to a message that asks for one.',
  fields: {
    ...MESSAGE_FIELDS,
    ...PRODUCER_FIELDS,
    sendCorrelationId: optional(correlationMode),
    requestReplyPattern,
  },
  create: (settings) => settings,
});

const jmsListener = defineElement({
  name: 'jms:listener',
  summary: 'Runs its flow for each message of a queue or topic, and replies if the message asks for it.',
  role: SOURCE,
  fields: {
    'config-ref': configRef,
    destination: required(text),
    ackMode: optional(listenerAckMode),
    selector: optional(text),
    inboundContentType: optional(contentType),
    inboundEncoding: optional(text),
    numberOfConsumers: withDefault(integerFrom(1), '4'),
    ...LISTENER_FIELDS,
    primaryNodeOnly: withDefault(flag, 'true'),
    reconnect: child(RECONNECT_STRATEGIES),
    consumerType: child(consumerType),
    response: child(response),
  },
  create(settings, { runtime, site }) {
    const { 'config-ref': jms, response: reply } = settings;
    const selection = selectionOf(settings.destination, settings.consumerType, settings.selector, jms);
    const ackMode = settings.ackMode ?? jms.consumer?.ackMode ?? 'AUTO';
    const labels = { type: settings.inboundContentType, encoding: settings.inboundEncoding };
    const correlation = reply?.sendCorrelationId ?? jms.sendCorrelationId;
    const compose = composer(
      { destination: constant(''), message: reply, producer: reply, usual: jms.producer, correlation },
      runtime,
    );

    async function answer(request: JmsMessage, event: MuleEvent): Promise<void> {
      const message = await compose(event);
      const byMessageId = reply?.requestReplyPattern === 'MESSAGE_ID';
      const matching = byMessageId ? request.id : (request.correlationId ?? request.id);
      const isOwn =
        reply?.correlationId !== undefined ||
        reply?.requestReplyPattern === 'NONE' ||
        correlation === 'NEVER';
      await jms.broker.send({
        ...message,
        destination: request.replyTo!,
        correlationId: isOwn ? message.correlationId : matching,
      });
    }

    return listener<JmsMessage>(
      {
        label: describeDestination(selection.destination),
        feed: jms.broker.feed(selection, site.owner),
        isRemote: jms.broker.isRemote,
        primaryNodeOnly: settings.primaryNodeOnly,
        // A topic has one subscriber, which sees its messages in order.
        concurrency: selection.destination.isTopic ? 1 : settings.numberOfConsumers,
        ackMode: ackMode === 'DUPS_OK' ? 'AUTO' : ackMode,
        isCumulative: true,
        transactsOn: settings.transactionalAction === 'ALWAYS_BEGIN' ? jms.broker : undefined,
        redelivery: jms.redelivery,
        groupOf,
        read: (message, count, ackId) => arrivalOf(message, count, ackId, labels, jms.labels),
        respond: (request, event) => request.replyTo && answer(request, event),
      },
      runtime,
    );
  },
});

const ack = defineOperation({
  name: 'jms:ack',
  summary: 'Acknowledges a message, and those before it that its listener has finished with.',
  fields: { ackId: required(dynamic(text)) },
  errors,
  create: ({ ackId }, { runtime }) => settling(ackId, 'ack', undefined, runtime),
});

const recoverSession = defineOperation({
  name: 'jms:recover-session',
  summary: 'Has the messages that are not yet acknowledged delivered again.',
  fields: { ackId: required(dynamic(text)) },
  errors,
  create: ({ ackId }, { runtime }) => settling(ackId, 'release', undefined, runtime),
});

export const elements: readonly ElementSpec<unknown>[] = [
  config,
  publishOperation,
  consume,
  publishConsume,
  jmsListener,
  ack,
  recoverSession,
];
