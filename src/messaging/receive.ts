// Taking a single message: `consume`, and the second half of request-reply.
import { CoreErrors } from '../engine/error-type.ts';
import { MuleError } from '../engine/mule-error.ts';
import type { Runtime } from '../engine/runtime.ts';
import type { MaybePromise } from '../values/maybe-promise.ts';
import { type Consumer, type Delivery, type Feed, rejectForGood } from './broker.ts';
import { Receipts } from './receipts.ts';

/** A message with the consumer that was opened for it, which closes when the message is settled. */
export class Received<M> {
  readonly delivery: Delivery<M>;
  private readonly consumer: Consumer<M> | undefined;

  constructor(delivery: Delivery<M>, consumer?: Consumer<M>) {
    this.delivery = delivery;
    this.consumer = consumer;
  }

  ack(): Promise<void> {
    return this.settle(() => this.delivery.ack());
  }

  release(): Promise<void> {
    return this.settle(() => this.delivery.release());
  }

  reject(): Promise<void> {
    return this.settle(() => rejectForGood(this.delivery));
  }

  async close(): Promise<void> {
    await this.consumer?.close();
  }

  private async settle(verdict: () => MaybePromise<void>): Promise<void> {
    try {
      await verdict();
    } finally {
      await this.close();
    }
  }
}

export interface Wait {
  /** In milliseconds. A negative one has no end. */
  readonly timeout: number;
  readonly isRemote: boolean;
  /** Makes the error for when nothing comes. */
  timedOut(): MuleError;
  /** Sends a request, once its reply can no longer be missed. */
  request?(): MaybePromise<void>;
}

/** How long a wait with no end lasts in a run that has to end. */
const LONGEST_WAIT_ONCE_MS = 10_000;
/** Even a message that is there already needs this long to come from a remote broker. */
const SHORTEST_REMOTE_WAIT_MS = 250;

function lengthOf({ timeout, isRemote }: Wait, { once }: Runtime): number {
  if (timeout < 0) return once ? LONGEST_WAIT_ONCE_MS : Number.POSITIVE_INFINITY;
  return isRemote ? Math.max(timeout, SHORTEST_REMOTE_WAIT_MS) : timeout;
}

export async function receive<M>(feed: Feed<M>, wait: Wait, runtime: Runtime): Promise<Received<M>> {
  let wake = (): void => {};
  let failure: MuleError | undefined;
  const consumer = await feed({
    appetite: 0,
    ready: () => wake(),
    lost(error) {
      failure = error;
      wake();
    },
  });
  const timer = new AbortController();
  const interrupt = (): void => {
    failure = new MuleError(CoreErrors.CONNECTIVITY, 'The app stopped while it waited for a message');
    wake();
  };
  try {
    // A reply is worth waiting for while the app stops: its request has gone out.
    if (wait.request) await wait.request();
    else if (runtime.stopping.aborted) interrupt();
    else runtime.stopping.addEventListener('abort', interrupt);
    void runtime.clock.sleep(lengthOf(wait, runtime), timer.signal).then(() => {
      if (!timer.signal.aborted) failure ??= wait.timedOut();
      wake();
    });
    for (;;) {
      const delivery = consumer.take();
      if (delivery) return new Received(delivery, consumer);
      if (failure) throw failure;
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
    }
  } catch (error) {
    await consumer.close();
    throw error;
  } finally {
    runtime.stopping.removeEventListener('abort', interrupt);
    timer.abort(null);
  }
}

/** Acknowledges a message now or, if that is left to the app, gives the id to do it by. */
export async function accept<M>(
  received: Received<M>,
  isManual: boolean,
  runtime: Runtime,
): Promise<string | undefined> {
  if (isManual) return runtime.service(Receipts).issue(received);
  await received.ack();
  return undefined;
}
