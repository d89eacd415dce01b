// Taking a single message: `consume`, and the second half of request-reply.
import { CoreErrors } from '../engine/error-type.ts';
import { MuleError } from '../engine/mule-error.ts';
import type { Runtime } from '../engine/runtime.ts';
import type { MaybePromise } from '../values/maybe-promise.ts';
import type { Consumer, Delivery, Feed } from './broker.ts';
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
    return this.settle(() => (this.delivery.reject ? this.delivery.reject() : this.delivery.ack()));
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
  /** Makes the error for when nothing comes. */
  timedOut(): MuleError;
  /** Sends a request, once its reply can no longer be missed. */
  request?(): MaybePromise<void>;
}

/** How long a wait with no end lasts in a run that has to end. */
const LONGEST_WAIT_ONCE_MS = 10_000;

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
  // A reply is worth waiting for while the app stops: its request has gone out.
  const interrupt = (): void => {
    failure = new MuleError(CoreErrors.CONNECTIVITY, 'The app stopped while it waited for a message');
    wake();
  };
  try {
    await wait.request?.();
    if (!wait.request) runtime.stopping.addEventListener('abort', interrupt, { signal: timer.signal });
    if (!wait.request && runtime.stopping.aborted) interrupt();
    const endless = runtime.once ? LONGEST_WAIT_ONCE_MS : Number.POSITIVE_INFINITY;
    void runtime.clock.sleep(wait.timeout < 0 ? endless : wait.timeout, timer.signal).then(() => {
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
    timer.abort(null);
  }
}

/**
 * Settles a consumed message: with its transaction, by the app's own hand, or now. It returns the id to
 * acknowledge it by, if that is left to the app.
 */
export async function accept<M>(
  received: Received<M>,
  transaction: { readonly received: Received<M>[] } | undefined,
  isManual: boolean,
  runtime: Runtime,
): Promise<string | undefined> {
  if (transaction) transaction.received.push(received);
  else if (isManual) return runtime.service(Receipts).issue(received);
  else await received.ack();
  return undefined;
}
