import type { MuleEvent } from '../../engine/event.ts';
import type { Dynamic } from '../../engine/expression.ts';
import { MuleError } from '../../engine/mule-error.ts';
import type { Runtime } from '../../engine/runtime.ts';
import { defineElement, type ElementSpec, type Settings } from '../../engine/spec/element.ts';
import { child, inert, optional, required, withDefault } from '../../engine/spec/fields.ts';
import { defineOperation } from '../../engine/spec/operation.ts';
import { relabel } from '../../engine/spec/output-type.ts';
import { RECONNECT_STRATEGIES } from '../../engine/spec/reconnection.ts';
import { SOURCE } from '../../engine/spec/roles.ts';
import {
  dynamic,
  expression,
  integer,
  integerFrom,
  mediaType,
  ref,
  text,
  timeUnit,
} from '../../engine/spec/types.ts';
import { fromJs } from '../../formats/index.ts';
import { consuming } from '../../messaging/consume.ts';
import { correlationMode, outgoingCorrelationId } from '../../messaging/correlation.ts';
import { listener } from '../../messaging/listener.ts';
import { type Arrival, LISTENER_FIELDS } from '../../messaging/listener-options.ts';
import { receive } from '../../messaging/receive.ts';
import { publish, transactionalAction } from '../../messaging/transactions.ts';
import { bodyOf, header, together } from '../../messaging/values.ts';
import { andThen } from '../../values/maybe-promise.ts';
import { DwObject } from '../../values/object.ts';
import { Shape } from '../../values/shape.ts';
import { CONFIG, checkName, config, queueNamed } from './mule4-config.ts';
import {
  postingTo,
  roomIn,
  VmBroker,
  VmErrors,
  type VmMessage,
  type VmQueue,
  vmRedelivery,
} from './queues.ts';

const ATTRIBUTES = Shape.of(['queueName', 'timestamp', 'correlationId']);
const errors = Object.values(VmErrors);

const QUEUE_FIELDS = {
  'config-ref': required(ref(CONFIG)),
  queueName: required(dynamic(text)),
  timeout: withDefault(dynamic(integer), '5'),
  timeoutUnit: withDefault(timeUnit, 'SECONDS'),
};
const SEND_FIELDS = {
  ...QUEUE_FIELDS,
  content: optional(expression, { in: 'vm:content' }),
  sendCorrelationId: optional(correlationMode),
  correlationId: optional(header(text)),
};

interface Sending {
  readonly target: VmQueue;
  readonly message: VmMessage;
  readonly timeout: number;
}

function sending(settings: Settings<typeof SEND_FIELDS>, { clock }: Runtime): Dynamic<Sending> {
  const { 'config-ref': queues, queueName, timeout, correlationId } = settings;
  const mode = settings.sendCorrelationId ?? queues.sendCorrelationId;
  const evaluate = together({ queueName, timeout, correlationId, payload: bodyOf(settings.content) });
  checkName(queues, queueName.constant);
  return (event: MuleEvent) =>
    andThen(evaluate(event), (values) => ({
      target: queueNamed(queues, values.queueName),
      timeout: values.timeout * settings.timeoutUnit,
      message: {
        payload: values.payload,
        properties: null,
        correlationId: outgoingCorrelationId(mode, values.correlationId, event),
        sentAt: clock.now(),
      },
    }));
}

function arrival(queueName: string, { payload, correlationId, sentAt }: VmMessage): Arrival {
  const attributes = new DwObject(ATTRIBUTES, [queueName, fromJs(new Date(sentAt)), correlationId ?? null]);
  return { payload, attributes, correlationId };
}

const publishOperation = defineOperation({
  name: 'vm:publish',
  summary: 'Puts a message on a queue.',
  fields: { ...SEND_FIELDS, transactionalAction },
  errors,
  create(settings, { runtime }) {
    const broker = runtime.service(VmBroker);
    const prepare = sending(settings, runtime);
    return (event) =>
      andThen(prepare(event), ({ target, message, timeout }) =>
        andThen(target.capacity > 0 ? roomIn(target, timeout, runtime) : undefined, () =>
          publish(broker, postingTo(target, message), event, settings.transactionalAction),
        ),
      );
  },
});

const publishConsume = defineOperation({
  name: 'vm:publish-consume',
  summary: "Puts a message on a queue, and waits for the result of its listener's flow.",
  fields: SEND_FIELDS,
  errors,
  create(settings, { runtime }) {
    const broker = runtime.service(VmBroker);
    const prepare = sending(settings, runtime);
    return async (event) => {
      const { target, message, timeout } = await prepare(event);
      if (target.capacity > 0) await roomIn(target, timeout, runtime);
      if (target.queue.isFull) {
        throw new MuleError(
          VmErrors.QUEUE_TIMEOUT,
          `The queue ${target.name} is too far behind to take a request`,
        );
      }
      const replyTo = broker.temporaryQueue();
      const wait = {
        timeout,
        isRemote: false,
        request: () => broker.send(postingTo(target, { ...message, replyTo })),
        timedOut: () =>
          new MuleError(VmErrors.QUEUE_TIMEOUT, `No reply came from ${target.name} within ${timeout} ms`),
      };
      const received = await receive((watcher) => replyTo.open(watcher), wait, runtime);
      await received.ack();
      const { failure } = received.delivery.message;
      if (!failure) return arrival(target.name, received.delivery.message);
      // A source that is told of an outage waits for its end, where it would otherwise give up on its item.
      const details = failure.isConnectivity ? { suppressed: failure } : { cause: failure };
      throw new MuleError(VmErrors.PUBLISH_CONSUMER_FLOW_ERROR, failure.message, details);
    };
  },
});

const consume = defineOperation({
  name: 'vm:consume',
  summary: 'Takes one message from a queue.',
  fields: { ...QUEUE_FIELDS, transactionalAction },
  errors,
  create(settings, { runtime }) {
    const { 'config-ref': vm, queueName, transactionalAction } = settings;
    checkName(vm, queueName.constant);
    return consuming<VmMessage>(
      {
        broker: runtime.service(VmBroker),
        transactionalAction,
        isManual: false,
        async prepare(event) {
          const { name, queue } = queueNamed(vm, await queueName(event));
          const timeout = (await settings.timeout(event)) * settings.timeoutUnit;
          const timedOut = (): MuleError =>
            new MuleError(VmErrors.EMPTY_QUEUE, `The queue ${name} was still empty after ${timeout} ms`);
          return {
            feed: (watcher) => queue.open(watcher),
            wait: { timeout, isRemote: false, timedOut },
            read: (message) => arrival(name, message),
          };
        },
      },
      runtime,
    );
  },
});

const response = defineElement({
  name: 'vm:response',
  summary: 'What a listener answers to publish-consume.',
  fields: { content: optional(expression, { in: 'vm:content' }) },
  create: ({ content }) => content,
});

const NO_POLLING = 'A listener is woken by its queue, and does not poll.';

const vmListener = defineElement({
  name: 'vm:listener',
  summary: 'Runs its flow for each message on a queue, and removes the message afterwards.',
  role: SOURCE,
  fields: {
    'config-ref': required(ref(CONFIG)),
    queueName: required(text),
    numberOfConsumers: withDefault(integerFrom(1), '4'),
    timeout: inert(NO_POLLING),
    timeoutUnit: inert(NO_POLLING),
    outputMimeType: optional(mediaType),
    outputEncoding: optional(text),
    ...LISTENER_FIELDS,
    reconnect: child(RECONNECT_STRATEGIES),
    response: child(response),
  },
  create(settings, { runtime }) {
    const { queueName, outputMimeType, outputEncoding } = settings;
    const broker = runtime.service(VmBroker);
    const queue = broker.queue(queueName);
    const isTransacted = settings.transactionalAction === 'ALWAYS_BEGIN';
    const answer = bodyOf(settings.response);
    checkName(settings['config-ref'], queueName);
    return listener<VmMessage>(
      {
        label: `the VM queue ${queueName}`,
        feed: (watcher) => queue.open(watcher),
        isRemote: false,
        concurrency: settings.numberOfConsumers,
        ackMode: 'AUTO',
        transactsOn: isTransacted ? broker : undefined,
        redelivery: vmRedelivery(isTransacted),
        read: (message) =>
          arrival(queueName, {
            ...message,
            payload: relabel(message.payload, outputMimeType, outputEncoding),
          }),
        respond: ({ replyTo, ...request }, event) =>
          replyTo && andThen(answer(event), (payload) => replyTo.put({ ...request, payload })),
        refuse({ replyTo, ...request }, failure) {
          replyTo?.put({ ...request, failure });
          // A sender who has stopped waiting cannot be told, so then the message is kept.
          return replyTo?.hasConsumers ?? false;
        },
      },
      runtime,
    );
  },
});

export const elements: readonly ElementSpec<unknown>[] = [
  config,
  publishOperation,
  publishConsume,
  consume,
  vmListener,
];
