import { messageOf, toMuleError } from '../../engine/mule-error.ts';
import type { Runtime } from '../../engine/runtime.ts';
import type { Consumer, Delivery, Watcher } from '../../messaging/broker.ts';
import { follow, type Schedule } from '../../polling/schedule.ts';
import type { CircuitBreaker } from './circuit-breaker.ts';
import { LARGEST_BATCH, LONGEST_POLL_MS, type MqMessage, type MqQueue } from './queue.ts';

/** Locks are renewed this often within their time. */
const RENEWALS_PER_LOCK = 3;
/** The wait before looking again at a tripped circuit, or at a queue whose poll came back empty. */
const IDLE_MS = 100;

export interface Fetching {
  /** The most messages to hold that no flow has begun on. */
  readonly most: number;
  /** Without one, it polls without a break. */
  readonly schedule?: Schedule | undefined;
}

/** Fetches a queue's messages ahead, and keeps their locks until they are settled. */
export class Subscriber implements Consumer<MqMessage> {
  private readonly queue: MqQueue;
  private readonly fetching: Fetching;
  private readonly breaker: CircuitBreaker | undefined;
  private readonly watcher: Watcher;
  private readonly runtime: Runtime;
  private readonly closed = new AbortController();
  private readonly waiting: Delivery<MqMessage>[] = [];
  private renewal: NodeJS.Timeout | undefined = undefined;
  private polling: Promise<void> | undefined = undefined;
  private onRoom: (() => void) | undefined = undefined;
  private trial: Delivery<MqMessage> | undefined = undefined;

  constructor(
    queue: MqQueue,
    fetching: Fetching,
    breaker: CircuitBreaker | undefined,
    watcher: Watcher,
    runtime: Runtime,
  ) {
    this.queue = queue;
    this.fetching = fetching;
    this.breaker = breaker;
    this.watcher = watcher;
    this.runtime = runtime;
  }

  async open(): Promise<this> {
    const { runtime, queue, closed } = this;
    const { schedule } = this.fetching;
    // The first answer shows that the login and the queue are in order.
    if (!schedule || runtime.once) await this.fetch(0);
    else await queue.client.logIn();
    this.renewal = setInterval(() => {
      queue
        .renewLocks()
        .catch((error) => runtime.log.warn(`Some messages may come again: ${messageOf(error)}`));
    }, queue.lockTime / RENEWALS_PER_LOCK).unref();
    if (schedule && runtime.once) return this;
    const polling = schedule ? this.pollOn(schedule) : this.pollForEver();
    this.polling = polling.catch((error) => {
      if (!closed.signal.aborted) setImmediate(() => this.watcher.lost(toMuleError(error)));
    });
    return this;
  }

  take(): Delivery<MqMessage> | undefined {
    this.onRoom?.();
    return this.breaker?.isTripped && this.waiting[0] !== this.trial ? undefined : this.waiting.shift();
  }

  async close(): Promise<void> {
    this.closed.abort();
    this.onRoom?.();
    clearInterval(this.renewal);
    await this.polling;
    await this.giveBack();
  }

  private async pollOn(schedule: Schedule): Promise<void> {
    const { clock } = this.runtime;
    const due = schedule.first(clock.now());
    const poll = async (): Promise<void> => void (await this.fetch(0));
    if (due !== undefined) {
      await follow(schedule, { due, number: 1 }, clock, this.closed.signal, poll, () => {});
    }
  }

  private async pollForEver(): Promise<void> {
    const { signal } = this.closed;
    while (!signal.aborted) {
      if (this.waiting.length >= this.fetching.most && !this.breaker?.isTripped) {
        await new Promise<void>((resolve) => {
          this.onRoom = resolve;
        });
      } else if ((await this.fetch(LONGEST_POLL_MS)) === 0) await this.runtime.clock.sleep(IDLE_MS, signal);
    }
  }

  private async fetch(pollingTime: number): Promise<number> {
    const { breaker, waiting } = this;
    const isTrial = breaker?.isTripped ?? false;
    if (isTrial && waiting[0] !== this.trial) await this.giveBack();
    const room = Math.min(
      isTrial ? Number(breaker!.mayTry) : this.fetching.most - waiting.length,
      LARGEST_BATCH,
    );
    if (room <= 0) return 0;
    const deliveries = await this.queue.fetch(room, pollingTime, this.closed.signal);
    if (deliveries.length === 0) return 0;
    if (isTrial) {
      breaker!.beginTrial();
      this.trial = deliveries[0];
    }
    waiting.push(...deliveries);
    this.watcher.ready();
    return deliveries.length;
  }

  /** A message that cannot be given back returns when its lock runs out. */
  private async giveBack(): Promise<void> {
    await Promise.allSettled(this.waiting.splice(0).map((delivery) => delivery.release()));
  }
}
