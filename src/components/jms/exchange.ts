// Request-reply, for both Mule versions.
import { MuleError } from '../../engine/mule-error.ts';
import type { Runtime } from '../../engine/runtime.ts';
import { type Received, receive, type Wait } from '../../messaging/receive.ts';
import {
  correlatedWith,
  type Destination,
  describeDestination,
  type JmsBroker,
  JmsErrors,
  type JmsMessage,
} from './message.ts';

export const REPLY_PATTERNS = ['CORRELATION_ID', 'MESSAGE_ID', 'NONE'] as const;
export type ReplyPattern = (typeof REPLY_PATTERNS)[number];

export function waitAt(destination: Destination, { isRemote }: JmsBroker, timeout: number): Wait {
  const source = describeDestination(destination);
  return {
    timeout,
    isRemote,
    timedOut: () => new MuleError(JmsErrors.TIMEOUT, `No message came from ${source} within ${timeout} ms`),
  };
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
    const wait = { ...waitAt(destination, broker, timeout), request };
    return await use(await receive(broker.feed({ destination, selector }), wait, runtime));
  } finally {
    await temporary?.remove();
  }
}
