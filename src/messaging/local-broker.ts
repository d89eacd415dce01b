import type { Runtime } from '../engine/runtime.ts';
import type { Change } from '../state/store.ts';
import { Binary } from '../values/binary.ts';
import { Content } from '../values/content.ts';
import type { MaybePromise } from '../values/maybe-promise.ts';
import type { Data } from '../values/value.ts';
import type { Broker, Delivery } from './broker.ts';
import { type LocalDelivery, LocalQueue, type MessageKind } from './local-queue.ts';

/** The assumed size of a value that would have to be walked to be measured. */
const USUAL_VALUE_BYTES = 1024;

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
      for (const queue of this.queues.values()) await queue.survey();
    });
    // First in the list is last to run: listeners have given back their messages by then.
    runtime.stopHooks.unshift(() =>
      runtime.state.commit([...this.queues.values()].flatMap((queue) => queue.leftovers())),
    );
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
    const changes: Change[] = [];
    const stored: LocalQueue<M>[] = [];
    const inMemory: Posting<M>[] = [];
    for (const posting of postings) {
      const { queue, message } = posting;
      if (staysInMemory(posting)) inMemory.push(posting);
      else {
        changes.push({ kind: 'enqueue', queue: queue.name!, value: this.kind.encode(message) });
        stored.push(queue);
      }
    }
    for (const { claim } of deliveries as LocalDelivery<M>[]) if (claim) changes.push({ kind: 'ack', claim });
    for (const queue of stored) queue.beginWrite();
    try {
      await this.runtime.state.commit(changes);
    } finally {
      for (const queue of stored) queue.written();
    }
    for (const { queue, message } of inMemory) queue.put(message);
  }
}

function staysInMemory<M>({ queue, keeping }: Posting<M>): boolean {
  return (
    keeping === 'memory' || queue.name === undefined || (keeping === 'overflow' && queue.hasRoomInMemory)
  );
}

export function roughSize(data: Data): number {
  const body = data instanceof Content ? data.body : data;
  return typeof body === 'string' || body instanceof Binary ? body.length : USUAL_VALUE_BYTES;
}
