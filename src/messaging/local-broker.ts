import type { Runtime } from '../engine/runtime.ts';
import type { Change } from '../state/store.ts';
import type { MaybePromise } from '../values/maybe-promise.ts';
import type { Broker, Delivery } from './broker.ts';
import type { LocalDelivery, MessageKind } from './local-delivery.ts';
import { LocalQueue } from './local-queue.ts';
import { clearAbandonedPieces, dequeuing, enqueuing } from './stored-messages.ts';

/** Queues that an expression has named are forgotten, when idle, once there are this many. */
const MOST_IDLE_QUEUES = 100;

/** While there is room, `memory` stays in this process, and `overflow` does unless it would overtake a message. */
type Keeping = 'durable' | 'overflow' | 'memory';

/** A message that somebody in this process waits on stays here. */
export function keepingFor(isAwaited: boolean, isPersistent: boolean): Keeping {
  if (isAwaited) return 'memory';
  return isPersistent ? 'durable' : 'overflow';
}

export interface Posting<M> {
  readonly queue: LocalQueue<M>;
  readonly message: M;
  readonly keeping: Keeping;
}

/** Named local queues, and atomic changes to them. */
export class LocalBroker<M> implements Broker<Posting<M>, M> {
  private readonly prefix: string;
  private readonly kind: MessageKind<M>;
  private readonly runtime: Runtime;
  /** By their names in the state store. */
  private readonly queues = new Map<string, LocalQueue<M>>();
  /** Those first named while the app runs. Nothing may keep one, except to post to it. */
  private readonly passing = new Set<LocalQueue<M>>();
  private sweepAt = MOST_IDLE_QUEUES;
  private hasStarted = false;

  constructor(prefix: string, kind: MessageKind<M>, runtime: Runtime) {
    this.prefix = prefix;
    this.kind = kind;
    this.runtime = runtime;
    runtime.onStart(async () => {
      this.hasStarted = true;
      await clearAbandonedPieces(runtime);
      for (const queue of this.queues.values()) await queue.survey();
    });
    // First in the list is last to run: listeners have given back their messages by then.
    runtime.stopHooks.unshift(async () => {
      for (const queue of this.queues.values()) {
        await this.commit(
          queue.leftovers().map((message) => ({ queue, message, keeping: 'durable' })),
          [],
        );
      }
    });
  }

  queue(name: string): LocalQueue<M> {
    return this.named(`${this.prefix}/${name}`);
  }

  temporaryQueue(): LocalQueue<M> {
    return new LocalQueue(undefined, this.kind, this.runtime);
  }

  send(posting: Posting<M>): MaybePromise<void> {
    return staysInMemory(posting) ? this.put(posting) : this.commit([posting], []);
  }

  async commit(postings: readonly Posting<M>[], deliveries: readonly Delivery<M>[]): Promise<void> {
    const stored: Posting<M>[] = [];
    const inMemory: Posting<M>[] = [];
    for (const posting of postings) (staysInMemory(posting) ? inMemory : stored).push(posting);
    for (const { queue } of stored) queue.beginWrite();
    try {
      const changes: Change[] = [];
      for (const { queue, message } of stored) {
        const own = enqueuing(queue.name!, message, this.kind, this.runtime);
        changes.push(...(own instanceof Promise ? await own : own));
      }
      for (const { claim } of deliveries as LocalDelivery<M>[]) if (claim) changes.push(...dequeuing(claim));
      await this.runtime.state.commit(changes);
    } finally {
      for (const { queue } of stored) queue.written();
    }
    for (const posting of inMemory) this.put(posting);
  }

  private put({ queue, message }: Posting<M>): void {
    this.current(queue).put(message);
  }

  /** A queue may have been forgotten while a message for it waited, as in a transaction. */
  private current(queue: LocalQueue<M>): LocalQueue<M> {
    return queue.isRetired ? this.named(queue.name!) : queue;
  }

  private named(name: string): LocalQueue<M> {
    const known = this.queues.get(name);
    if (known) return known;
    if (this.passing.size >= this.sweepAt) this.sweep();
    const queue = new LocalQueue(name, this.kind, this.runtime);
    this.queues.set(name, queue);
    this.runtime.localQueues.set(name, queue);
    if (this.hasStarted) this.passing.add(queue);
    return queue;
  }

  private sweep(): void {
    for (const queue of this.passing) {
      if (!queue.retireIfIdle()) continue;
      this.passing.delete(queue);
      this.queues.delete(queue.name!);
      this.runtime.localQueues.delete(queue.name!);
    }
    this.sweepAt = Math.max(MOST_IDLE_QUEUES, 2 * this.passing.size);
  }
}

function staysInMemory<M>({ queue, keeping }: Posting<M>): boolean {
  if (queue.name === undefined) return true;
  if (keeping === 'memory') return !queue.isFull;
  return keeping === 'overflow' && queue.hasRoomInMemory;
}
