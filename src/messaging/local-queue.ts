import { backOff } from '../engine/concurrency/back-off.ts';
import { toMuleError } from '../engine/mule-error.ts';
import type { Runtime } from '../engine/runtime.ts';
import { type Claim, StateUnavailable } from '../state/store.ts';
import type { Consumer, Watcher } from './broker.ts';
import { LocalDelivery, type MessageKind } from './local-delivery.ts';
import { Pace } from './pace.ts';
import { dequeuing, messageIn } from './stored-messages.ts';
import { roughSize } from './values.ts';

/** What a queue keeps in memory. The rest waits in the state store. */
const WINDOW_MESSAGES = 10_000;
const WINDOW_BYTES = 32 << 20;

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
  /** While finished work cannot be recorded, no more is begun: a crash would repeat it all. */
  private stalledAcks = 0;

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

  get isFull(): boolean {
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
    this.add(new LocalDelivery(this, message, roughSize(this.kind.payloadOf(message))), false);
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
    const isWanted = matches && (({ message }: LocalDelivery<M>): boolean => matches(message));
    // One that has been given back would only fail again, and again.
    const isNewRequest = ({ message, count }: LocalDelivery<M>): boolean =>
      count === 1 && this.kind.isRequest(message) && (matches?.(message) ?? true);
    return {
      take: () => (this.stalledAcks > 0 ? undefined : this.take(isWanted)),
      takeRequest: () => this.take(isNewRequest),
      close: () => this.leave(watcher),
    };
  }

  /** Removes a stored message. Its work is done, so a store that is briefly out of use is waited for. */
  async forget(claim: Claim): Promise<void> {
    const { state, stopping, once } = this.runtime;
    let failures = 0;
    try {
      for (;;) {
        try {
          return await state.commit(dequeuing(claim));
        } catch (error) {
          if (!(error instanceof StateUnavailable) || stopping.aborted || once) throw error;
          if (++failures === 1) this.stalledAcks++;
          await backOff(this.runtime, failures, stopping);
        }
      }
    } finally {
      if (failures > 0 && --this.stalledAcks === 0) this.notify();
    }
  }

  /** What is only in memory, and should be kept for the next run. Nobody will wait for a reply then. */
  leftovers(): M[] {
    return this.ready
      .filter(({ claim, message }) => !claim && !this.kind.isRequest(message))
      .map(({ message }) => message);
  }

  private take(matches: ((delivery: LocalDelivery<M>) => boolean) | undefined): LocalDelivery<M> | undefined {
    for (;;) {
      const { ready } = this;
      const index = matches ? ready.findIndex(matches) : 0;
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
    const { state } = this.runtime;
    do {
      const wanted = pace.size;
      this.mayHaveStored = false;
      const claims = await state.claim(this.name!, wanted);
      if (claims.length === wanted) this.mayHaveStored = true;
      for (const [index, claim] of claims.entries()) {
        try {
          const reading = messageIn(claim, kind, state);
          const message = reading instanceof Promise ? await reading : reading;
          const size = Math.max(claim.value.length, roughSize(kind.payloadOf(message)));
          this.add(new LocalDelivery(this, message, size, claim), false);
          if (kind.priorityOf) pace.count(size);
        } catch (error) {
          await Promise.allSettled(claims.slice(index).map((unread) => state.release(unread)));
          throw error;
        }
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
