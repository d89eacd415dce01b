import type { Runtime } from '../engine/runtime.ts';
import type { Change } from '../state/store.ts';
import type { MaybePromise } from '../values/maybe-promise.ts';
import type { Broker, Delivery } from './broker.ts';
import type { LocalDelivery, MessageKind } from './local-delivery.ts';
import { LocalQueue } from './local-queue.ts';
import { clearAbandonedPieces, dequeuing, enqueuing } from './stored-messages.ts';

export interface Posting<M> {
  readonly queue: LocalQueue<M>;
  readonly message: M;
  /** `overflow` is in memory for as long as there is room. */
  readonly keeping: 'durable' | 'overflow' | 'memory';
}

/** Named local queues, and atomic changes to them. */
export class LocalBroker<M> implements Broker<Posting<M>, M> {
  private readonly prefix: string;
  private readonly kind: MessageKind<M>;
  private readonly runtime: Runtime;
  private readonly queues = new Map<string, LocalQueue<M>>();

  constructor(prefix: string, kind: MessageKind<M>, runtime: Runtime) {
    this.prefix = prefix;
    this.kind = kind;
    this.runtime = runtime;
    runtime.onStart(async () => {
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
    let queue = this.queues.get(name);
    if (!queue) {
      queue = new LocalQueue(`${this.prefix}/${name}`, this.kind, this.runtime);
      this.queues.set(name, queue);
      this.runtime.localQueues.set(queue.name!, queue);
    }
    return queue;
  }

  temporaryQueue(): LocalQueue<M> {
    return new LocalQueue(undefined, this.kind, this.runtime);
  }

  send(posting: Posting<M>): MaybePromise<void> {
    return staysInMemory(posting) ? posting.queue.put(posting.message) : this.commit([posting], []);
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
    for (const { queue, message } of inMemory) queue.put(message);
  }
}

function staysInMemory<M>({ queue, keeping }: Posting<M>): boolean {
  return (
    keeping === 'memory' || queue.name === undefined || (keeping === 'overflow' && queue.hasRoomInMemory)
  );
}
