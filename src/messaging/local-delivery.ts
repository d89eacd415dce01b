import type { MuleError } from '../engine/mule-error.ts';
import type { Claim } from '../state/store.ts';
import type { MaybePromise } from '../values/maybe-promise.ts';
import type { Delivery } from './broker.ts';
import type { LocalQueue } from './local-queue.ts';
import type { MessageCodec } from './stored-messages.ts';

/** What a queue needs to know of its kind of message. */
export interface MessageKind<M> extends MessageCodec<M> {
  /** Whether its sender is waiting for a reply. */
  isRequest(message: M): boolean;
  /** Higher goes first. A queue of such messages reads a whole window ahead, to find them. */
  priorityOf?(message: M): number;
  isExpired?(message: M): boolean;
  deadLetter?(delivery: LocalDelivery<M>, cause: MuleError): Promise<boolean>;
}

export class LocalDelivery<M> implements Delivery<M> {
  readonly queue: LocalQueue<M>;
  readonly message: M;
  readonly size: number;
  /** Absent if the message is only in memory. */
  readonly claim: Claim | undefined;
  count = 1;

  constructor(queue: LocalQueue<M>, message: M, size: number, claim?: Claim) {
    this.queue = queue;
    this.message = message;
    this.size = size;
    this.claim = claim;
  }

  ack(): MaybePromise<void> {
    return this.claim && this.queue.forget(this.claim);
  }

  release(): void {
    this.count++;
    this.queue.add(this, true);
  }

  deadLetter(cause: MuleError): MaybePromise<boolean> {
    return this.queue.kind.deadLetter?.(this, cause) ?? false;
  }
}
