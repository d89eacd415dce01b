// Taking one message, and request-reply, for both Mule versions.
import { MuleError } from '../../engine/mule-error.ts';
import type { Runtime } from '../../engine/runtime.ts';
import { type Received, receive, type Wait } from '../../messaging/receive.ts';
import {
  correlatedWith,
  describeDestination,
  type JmsBroker,
  JmsErrors,
  type JmsMessage,
  type Selection,
} from './message.ts';

export const REPLY_PATTERNS = ['CORRELATION_ID', 'MESSAGE_ID', 'NONE'] as const;
export type ReplyPattern = (typeof REPLY_PATTERNS)[number];

/** Even a message that is there already needs this long to come from a remote broker. */
const SHORTEST_REMOTE_WAIT_MS = 250;

export function receiveFrom(
  broker: JmsBroker,
  selection: Selection,
  { timeout, ...rest }: Omit<Wait, 'timedOut'>,
  runtime: Runtime,
): Promise<Received<JmsMessage>> {
  const source = describeDestination(selection.destination);
  const wait = {
    ...rest,
    timeout: broker.isRemote && timeout >= 0 ? Math.max(timeout, SHORTEST_REMOTE_WAIT_MS) : timeout,
    timedOut: () => new MuleError(JmsErrors.TIMEOUT, `No message came from ${source} within ${timeout} ms`),
  };
  return receive(broker.feed(selection), wait, runtime);
}

/** Sends a request, and hands its reply to `use`. Without a `replyTo`, the reply comes by a temporary queue. */
export async function exchange<T>(
  broker: JmsBroker,
  message: JmsMessage,
  { pattern, timeout }: { readonly pattern: ReplyPattern; readonly timeout: number },
  runtime: Runtime,
  use: (reply: Received<JmsMessage>) => Promise<T>,
): Promise<T> {
  const temporary = message.replyTo ? undefined : await broker.temporaryQueue();
  const destination = message.replyTo ?? temporary!.destination;
  const outgoing = { ...message, replyTo: destination };
  const isShared = !temporary && pattern !== 'NONE';
  const knownId = pattern === 'CORRELATION_ID' ? message.correlationId : undefined;
  // A message has its id only once it is sent.
  const sendsFirst = isShared && knownId === undefined;
  try {
    if (sendsFirst) await broker.send(outgoing);
    const selector = isShared ? correlatedWith(knownId ?? outgoing.id) : undefined;
    const request = (): Promise<void> | void => (sendsFirst ? undefined : broker.send(outgoing));
    return await use(await receiveFrom(broker, { destination, selector }, { timeout, request }, runtime));
  } finally {
    await temporary?.remove();
  }
}
