import { backOff } from '../engine/back-off.ts';
import { type MuleError, toMuleError } from '../engine/mule-error.ts';
import type { Runtime } from '../engine/runtime.ts';
import { type Change, type Claim, StateUnavailable } from '../state/store.ts';
import type { MaybePromise } from '../values/maybe-promise.ts';
import type { Consumer, Delivery, Watcher } from './broker.ts';
import { Pace } from './pace.ts';

/** What a queue keeps in memory. The rest waits in the state store. */
const WINDOW_MESSAGES = 10_000;
const WINDOW_BYTES = 32 << 20;

/** What a queue needs to know of its kind of message. */
export interface MessageKind<M> {
  encode(message: M): Uint8Array;
  decode(bytes: Uint8Array): M;
  /** Roughly, in bytes. */
  sizeOf(message: M): number;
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

/**
 * A queue inside the process. Durable messages, and whatever does not fit in memory, go through a queue of the
 * state store, from which any node may claim them.
 */
export class LocalQueue<M> {
  /** The name in the state store. Without one, the queue is in memory alone. */
  readonly name: string | undefined;
  readonly kind: MessageKind<M>;
  private readonly runtime: Runtime;
  private readonly watchers = new Set<Watcher>();
  private ready: LocalDelivery<M>[] = [];
  private readyBytes = 0;
  private pace = new Pace(1);
  private unwatch: (() => void) | undefined = undefined;
  private mayHaveStored: boolean;
  private loading: Promise<void> | undefined = undefined;
  private writes = 0;

  constructor(name: string | undefined, kind: MessageKind<M>, runtime: Runtime) {
    this.name = name;
    this.kind = kind;
    this.runtime = runtime;
    this.mayHaveStored = name !== undefined;
  }

  get hasConsumers(): boolean {
    return this.watchers.size > 0;
  }

  /** Whether a new message can stay in memory without overtaking one in the store, or missing other nodes. */
  get hasRoomInMemory(): boolean {
    if (this.runtime.state.isShared) return false;
    return !this.isFull && !this.mayHaveStored && this.writes === 0 && !this.loading;
  }

  private get isFull(): boolean {
    return this.ready.length >= WINDOW_MESSAGES || this.readyBytes >= WINDOW_BYTES;
  }

  async depth(): Promise<number> {
    const inMemory = this.ready.reduce((count, { claim }) => (claim ? count : count + 1), 0);
    return inMemory + this.writes + (this.name === undefined ? 0 : await this.runtime.state.depth(this.name));
  }

  /** Finds out whether an earlier run left anything. Until then, every message is stored. */
  async survey(): Promise<void> {
    if (this.name !== undefined) this.mayHaveStored = (await this.runtime.state.depth(this.name)) > 0;
  }

  put(message: M): void {
    this.add(new LocalDelivery(this, message, this.kind.sizeOf(message)), false);
  }

  add(delivery: LocalDelivery<M>, first: boolean): void {
    const { ready, kind } = this;
    const { priorityOf } = kind;
    let place = first ? 0 : ready.length;
    if (priorityOf && !first) {
      const priority = priorityOf(delivery.message);
      while (place > 0 && priorityOf(ready[place - 1]!.message) < priority) place--;
    }
    if (place === ready.length) ready.push(delivery);
    else ready.splice(place, 0, delivery);
    this.readyBytes += delivery.size;
    if (!this.loading) this.notify();
  }

  /** A message is on its way to the store. Call `written` once that has ended, either way. */
  beginWrite(): void {
    this.writes++;
  }

  written(): void {
    this.writes--;
    this.mayHaveStored = true;
  }

  async open(watcher: Watcher, matches?: (message: M) => boolean): Promise<Consumer<M>> {
    this.watchers.add(watcher);
    if (this.name !== undefined && !this.unwatch) {
      this.pace = new Pace(Math.max(watcher.appetite, 1));
      this.mayHaveStored = true;
      this.unwatch = this.runtime.state.watch(this.name, () => {
        this.mayHaveStored = true;
        if (this.kind.priorityOf) void this.load();
        else this.notify();
      });
    }
    if (this.ready.length === 0 || this.kind.priorityOf) await this.load();
    const isRequest = (message: M): boolean => this.kind.isRequest(message) && (matches?.(message) ?? true);
    return {
      take: () => this.take(matches),
      takeRequest: () => this.take(isRequest),
      close: () => this.leave(watcher),
    };
  }

  /** Removes a stored message. Its work is done, so a store that is briefly out of use is waited for. */
  async forget(claim: Claim): Promise<void> {
    const { state, stopping, once } = this.runtime;
    for (let failures = 1; ; failures++) {
      try {
        return await state.commit([{ kind: 'ack', claim }]);
      } catch (error) {
        if (!(error instanceof StateUnavailable) || stopping.aborted || once) throw error;
        await backOff(this.runtime, failures, stopping);
      }
    }
  }

  /** The changes that keep what is only in memory for the next run. Nobody will wait for a reply then. */
  leftovers(): Change[] {
    const { name: queue, kind } = this;
    if (queue === undefined) return [];
    return this.ready
      .filter(({ claim, message }) => !claim && !kind.isRequest(message))
      .map(({ message }) => ({ kind: 'enqueue', queue, value: kind.encode(message) }));
  }

  private take(matches: ((message: M) => boolean) | undefined): LocalDelivery<M> | undefined {
    for (;;) {
      const { ready } = this;
      const index = matches ? ready.findIndex(({ message }) => matches(message)) : 0;
      const delivery = index === 0 ? ready.shift() : index > 0 ? ready.splice(index, 1)[0] : undefined;
      if (!delivery) {
        if (!this.runtime.stopping.aborted) void this.load();
        return undefined;
      }
      this.readyBytes -= delivery.size;
      if (delivery.claim && !this.kind.priorityOf) this.pace.count(delivery.size);
      if (!this.kind.isExpired?.(delivery.message)) return delivery;
      // If this fails, the message is found to have expired again in the next run.
      void this.runtime.work.track(async () => delivery.ack()).catch(() => {});
    }
  }

  private load(): Promise<void> | undefined {
    if (this.loading || !this.mayHaveStored || this.isFull) return this.loading;
    this.runtime.work.begin();
    this.loading = this.claimPages()
      .catch((error) => {
        this.mayHaveStored = true;
        for (const watcher of [...this.watchers]) watcher.lost(toMuleError(error));
        return false;
      })
      .then((succeeded) => {
        this.loading = undefined;
        if (succeeded) this.notify();
        this.runtime.work.end();
      });
    return this.loading;
  }

  private async claimPages(): Promise<boolean> {
    const { kind, pace } = this;
    do {
      const wanted = pace.size;
      this.mayHaveStored = false;
      const claims = await this.runtime.state.claim(this.name!, wanted);
      if (claims.length === wanted) this.mayHaveStored = true;
      for (const claim of claims) {
        this.add(new LocalDelivery(this, kind.decode(claim.value), claim.value.length, claim), false);
        if (kind.priorityOf) pace.count(claim.value.length);
      }
    } while (kind.priorityOf && this.mayHaveStored && !this.isFull);
    return true;
  }

  /** With no consumer here, claims go back, so that another node can have them. */
  private async leave(watcher: Watcher): Promise<void> {
    const keepsWindow = this.kind.priorityOf && !this.runtime.state.isShared;
    if (!this.watchers.delete(watcher) || this.hasConsumers || keepsWindow) return;
    await this.loading;
    if (this.hasConsumers) return;
    this.unwatch?.();
    this.unwatch = undefined;
    const claimed = this.ready.filter(({ claim }) => claim);
    if (claimed.length === 0) return;
    this.ready = this.ready.filter(({ claim }) => !claim);
    this.mayHaveStored = true;
    for (const { size } of claimed) this.readyBytes -= size;
    // A claim that cannot be given back lapses by itself.
    await Promise.allSettled(claimed.map(({ claim }) => this.runtime.state.release(claim!)));
  }

  private notify(): void {
    for (const watcher of this.watchers) watcher.ready();
  }
}
