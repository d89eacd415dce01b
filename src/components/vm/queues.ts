import { CoreErrors, defineErrors } from '../../engine/error-type.ts';
import { MuleError } from '../../engine/mule-error.ts';
import type { Runtime } from '../../engine/runtime.ts';
import { decodeData, encodeData } from '../../formats/index.ts';
import {
  type Redelivery,
  USUAL_REDELIVERIES,
  usualRedeliveryDelay,
} from '../../messaging/listener-options.ts';
import { keepingFor, LocalBroker, type Posting } from '../../messaging/local-broker.ts';
import type { MessageKind } from '../../messaging/local-delivery.ts';
import type { LocalQueue } from '../../messaging/local-queue.ts';
import type { Data } from '../../values/value.ts';

export const VmErrors = defineErrors('VM', {
  EMPTY_QUEUE: CoreErrors.ANY,
  QUEUE_TIMEOUT: CoreErrors.ANY,
  PUBLISH_CONSUMER_FLOW_ERROR: CoreErrors.ANY,
});

const ROOM_CHECK_MS = 10;

export interface VmMessage {
  readonly payload: Data;
  /** Mule 3's outbound properties and session. */
  readonly properties: Data;
  readonly correlationId: string | undefined;
  readonly sentAt: number;
  /** Set on a request, which stays in this process: that is where its sender waits. */
  readonly replyTo?: LocalQueue<VmMessage> | undefined;
  /** Set on the reply to a request that failed. */
  readonly failure?: MuleError;
}

const VM_MESSAGES: MessageKind<VmMessage> = {
  encode: ({ payload, properties, correlationId, sentAt }) =>
    encodeData([payload, properties, correlationId ?? null, sentAt]),
  decode(bytes) {
    const [payload, properties, id, sentAt] = decodeData(bytes) as [Data, Data, string | null, number];
    return { payload, properties, correlationId: id ?? undefined, sentAt };
  },
  payloadOf: ({ payload }) => payload,
  withPayload: (message, payload) => ({ ...message, payload }),
  isRequest: ({ replyTo }) => replyTo?.hasConsumers ?? false,
};

export class VmBroker extends LocalBroker<VmMessage> {
  constructor(runtime: Runtime) {
    super('vm', VM_MESSAGES, runtime);
  }
}

export interface VmQueue {
  readonly name: string;
  readonly queue: LocalQueue<VmMessage>;
  readonly isPersistent: boolean;
  /** 0 for no limit. */
  readonly capacity: number;
}

export function postingTo({ queue, isPersistent }: VmQueue, message: VmMessage): Posting<VmMessage> {
  return { queue, message, keeping: keepingFor(message.replyTo !== undefined, isPersistent) };
}

/** Waits until a queue that has a capacity is below it. */
export async function roomIn(
  { name, queue, capacity }: VmQueue,
  timeout: number,
  { clock }: Runtime,
): Promise<void> {
  const deadline = clock.now() + timeout;
  while ((await queue.depth()) >= capacity) {
    if (clock.now() >= deadline) {
      throw new MuleError(VmErrors.QUEUE_TIMEOUT, `The queue ${name} was still full after ${timeout} ms`);
    }
    await clock.sleep(ROOM_CHECK_MS);
  }
}

/** Without a transaction, Mule runs a message once. With one, it would try for ever. */
export function vmRedelivery(isTransacted: boolean): Redelivery {
  return {
    usualLimit: isTransacted ? USUAL_REDELIVERIES : 0,
    delay: usualRedeliveryDelay,
  };
}
