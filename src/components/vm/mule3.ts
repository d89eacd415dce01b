import { CoreErrors } from '../../engine/error-type.ts';
import { MuleEvent } from '../../engine/event.ts';
import type { Flow } from '../../engine/flow.ts';
import { callFlow } from '../../engine/flow-call.ts';
import type { Message } from '../../engine/message.ts';
import { departingMessage, REPLY_TO } from '../../engine/message-properties.ts';
import { MuleError } from '../../engine/mule-error.ts';
import type { Runtime } from '../../engine/runtime.ts';
import type { BuildContext } from '../../engine/spec/context.ts';
import { ConfigError, defineElement, defineRole, type ElementSpec } from '../../engine/spec/element.ts';
import { defineTransport } from '../../engine/spec/endpoint.ts';
import { child, inert, optional, required, withDefault } from '../../engine/spec/fields.ts';
import { RECONNECT_STRATEGIES } from '../../engine/spec/reconnection.ts';
import { dynamic, integerFrom, ref, text, type ValueType } from '../../engine/spec/types.ts';
import { listener } from '../../messaging/listener.ts';
import { keepingFor } from '../../messaging/local-broker.ts';
import { begins, joining, ReplyRoutes, replyAddress, transactionChild } from '../../messaging/mule3.ts';
import { publish } from '../../messaging/transactions.ts';
import { DataError } from '../../values/data-error.ts';
import { andThen } from '../../values/maybe-promise.ts';
import { DwObject } from '../../values/object.ts';
import { roomIn, VmBroker, type VmMessage, vmRedelivery } from './queues.ts';

interface Connector {
  readonly isPersistent: boolean;
  readonly capacity: number;
  readonly queueTimeout: number;
}

const CONNECTOR = defineRole<Connector>('VM connector');
const USUAL: Connector = { isPersistent: true, capacity: 0, queueTimeout: 5000 };
/** Mule 3's receivers have 16 threads. */
const CONSUMERS = 16;
const START_CHECK_MS = 10;
const SCHEME = 'vm://';

/** The flows that request-response endpoints call, by path. A path whose flow is not running has none. */
class Receivers {
  readonly byPath = new Map<string, { flow?: Flow | undefined; readonly answers: boolean }>();
  /** The addresses at which a `request-reply` waits. Its messages stay in the process where it does. */
  readonly awaited = new Set<string>();
}

const queueStores = Object.entries({
  'default-persistent': true,
  file: true,
  'default-in-memory': false,
  'simple-in-memory': false,
}).map(([kind, isPersistent]) =>
  defineElement({
    name: `${kind}-queue-store`,
    summary: isPersistent ? 'Keeps messages in the state store.' : 'Keeps messages in memory while they fit.',
    fields: {},
    create: () => isPersistent,
  }),
);

const queueProfiles = ['vm:queue-profile', 'vm:queueProfile'].map((name) =>
  defineElement({
    name,
    summary: "The size and store of a connector's queues. They are persistent unless the store is in memory.",
    fields: { maxOutstandingMessages: withDefault(integerFrom(0), '0'), store: child(queueStores) },
    create: ({ maxOutstandingMessages, store = true }) => ({
      capacity: maxOutstandingMessages,
      isPersistent: store,
    }),
  }),
);

const connector = defineElement({
  name: 'vm:connector',
  summary: 'Settings for queues inside the app.',
  role: CONNECTOR,
  global: true,
  fields: {
    name: required(text),
    queueTimeout: withDefault(integerFrom(0), '5000'),
    validateConnections: inert('There is nothing to connect to.'),
    dynamicNotification: inert('Notifications go to Java listeners, of which there are none.'),
    createMultipleTransactedReceivers: inert('Messages are handled side by side without threads.'),
    numberOfConcurrentTransactedReceivers: inert('Messages are handled side by side without threads.'),
    reconnect: child(RECONNECT_STRATEGIES),
    profile: child(queueProfiles),
  },
  create: ({ queueTimeout, profile }): Connector => ({ ...USUAL, ...profile, queueTimeout }),
});

function pathIn(address: string): string {
  if (!address.startsWith(SCHEME)) throw new DataError(`"${address}" is not an address such as vm://orders`);
  return address.slice(SCHEME.length).split('?', 1)[0]!;
}

const address: ValueType<string> = { label: 'vm:// address', standIn: 'vm://queue', parse: pathIn };
const COMMON_FIELDS = { 'connector-ref': optional(ref(CONNECTOR)), transaction: transactionChild('vm') };

function needed<T>(path: T | undefined): T {
  if (path === undefined) throw new ConfigError('A VM endpoint needs a "path"', { code: 'missing-value' });
  return path;
}

function connectorOf(named: Connector | undefined, context: BuildContext): Connector {
  return named ?? context.globals(CONNECTOR)[0] ?? USUAL;
}

function queued({ payload, attributes }: Message, { clock }: Runtime, correlationId?: string): VmMessage {
  return { payload, properties: attributes, correlationId, sentAt: clock.now() };
}

/** Runs the flow at a path as part of the caller's run and transaction, as Mule does. */
async function call(
  path: string,
  caller: MuleEvent,
  timeout: number,
  runtime: Runtime,
): Promise<Message | undefined> {
  const receiver = runtime.service(Receivers).byPath.get(path);
  // The caller's source may have started before the receiver's.
  for (let waited = 0; receiver && !receiver.flow && waited < timeout; waited += START_CHECK_MS) {
    await runtime.clock.sleep(START_CHECK_MS);
  }
  if (!receiver?.flow) throw new MuleError(CoreErrors.ROUTING, `No flow is listening at ${SCHEME}${path}`);
  const { payload, attributes } = departingMessage(caller);
  const event = new MuleEvent(caller.run, payload, attributes);
  event.transaction = caller.transaction;
  event.depth = caller.depth;
  await callFlow(receiver.flow, event);
  if (!receiver.answers) return undefined;
  return event.halted ? { payload: null, attributes: null } : departingMessage(event);
}

const endpoints = defineTransport({
  prefix: 'vm',
  inbound: {
    summary: 'Runs its flow for each message that is sent to a path.',
    fields: { path: optional(text), address: optional(address), ...COMMON_FIELDS },
    create(settings, context) {
      const { runtime } = context;
      const path = needed(settings.path ?? settings.address);
      const broker = runtime.service(VmBroker);
      const routes = runtime.service(ReplyRoutes);
      const queue = broker.queue(path);
      const isTransacted = begins(settings.transaction);
      const receiver = {
        flow: undefined as Flow | undefined,
        answers: settings['exchange-pattern'] === 'request-response',
      };
      const { byPath, awaited } = runtime.service(Receivers);
      byPath.set(path, receiver);
      routes.byScheme.set(
        'vm',
        (target) => (reply) =>
          broker.send({
            queue: broker.queue(pathIn(target)),
            message: queued(reply, runtime),
            keeping: keepingFor(awaited.has(target), true),
          }),
      );
      const source = listener<VmMessage>(
        {
          label: SCHEME + path,
          address: SCHEME + path,
          feed: (watcher) => queue.open(watcher),
          isRemote: false,
          concurrency: CONSUMERS,
          ackMode: 'AUTO',
          transactsOn: isTransacted ? broker : undefined,
          redelivery: vmRedelivery(isTransacted),
          read: ({ payload, properties, correlationId }) => ({
            payload,
            attributes: properties,
            correlationId,
          }),
          respond: ({ properties }, event) =>
            routes.answer(
              properties instanceof DwObject ? properties.get(REPLY_TO)?.toString() : undefined,
              event,
            ),
        },
        runtime,
      );
      return {
        address: source.address,
        start(flow) {
          receiver.flow = flow;
          if (!runtime.flows.has(flow.name)) awaited.add(SCHEME + path);
          return source.start(flow);
        },
        stop() {
          // Work in flight may still call it while the app stops.
          if (!runtime.stopping.aborted) receiver.flow = undefined;
          return source.stop();
        },
      };
    },
  },
  outbound: {
    summary: 'Puts the message on the queue at a path or, for request-response, calls the flow there.',
    fields: { path: optional(dynamic(text)), address: optional(dynamic(address)), ...COMMON_FIELDS },
    create(settings, context) {
      const { runtime } = context;
      const path = needed(settings.path ?? settings.address);
      if (settings['exchange-pattern'] === 'request-response') {
        return async (event) => call(await path(event), event, settings.responseTimeout, runtime);
      }
      const broker = runtime.service(VmBroker);
      const { queueTimeout, ...profile } = connectorOf(settings['connector-ref'], context);
      const { awaited } = runtime.service(Receivers);
      const action = joining(settings.transaction);
      return (event) =>
        andThen(path(event), (name) => {
          const target = { name, queue: broker.queue(name), ...profile };
          const message = queued(departingMessage(event), runtime, event.run.correlationId);
          const isAwaited = awaited.has(replyAddress(event) ?? '');
          const posting = {
            queue: target.queue,
            message,
            keeping: keepingFor(isAwaited, target.isPersistent),
          };
          const room = target.capacity > 0 ? roomIn(target, queueTimeout, runtime) : undefined;
          return andThen(room, () => publish(broker, posting, event, action));
        });
    },
  },
});

export const elements: readonly ElementSpec<unknown>[] = [connector, ...endpoints];
