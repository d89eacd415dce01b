import { backOff } from '../engine/concurrency/back-off.ts';
import { type MuleError, toMuleError } from '../engine/mule-error.ts';
import type { Runtime } from '../engine/runtime.ts';
import { type Claim, StateUnavailable } from '../state/store.ts';
import type { Consumer, Watcher } from './broker.ts';
import { LocalDelivery, type MessageKind } from './local-delivery.ts';
import { MOST_BYTES_AHEAD, Pace } from './pace.ts';
import { roughSize } from './rough-size.ts';
import { dequeuing, messageIn } from './stored-messages.ts';

/** What a queue keeps in memory. The rest waits in the state store. */
const WINDOW_MESSAGES = 10_000;
const WINDOW_BYTES = 32 << 20;
/** The size of a message is known only once it is claimed, so they are claimed a few at a time. */
const PAGE_MESSAGES = 64;

/**
 * A queue inside the process. Durable messages, and whatever does not fit in memory, go through a queue of the
 * state store, from which any node may claim them.
 */
export class LocalQueue<M> {
  /** The name in the state store. Without one, the queue is in memory alone. */
  readonly name: string | undefined;
  readonly kind: MessageKind<M>;
  /** Once it is, its broker has forgotten it, and makes another of that name when one is needed. */
  isRetired = false;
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
    if (this.runtime.state.isShared || this.isRetired) return false;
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

  retireIfIdle(): boolean {
    if (this.hasConsumers || this.ready.length > 0 || this.writes > 0 || this.loading) return false;
    this.unwatch?.();
    this.isRetired = true;
    return true;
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
      const delivery = removeFirst(this.ready, matches);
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
    this.loading = this.claimAhead().then(
      () => this.loaded(undefined),
      (error) => this.loaded(toMuleError(error)),
    );
    return this.loading;
  }

  private loaded(failure: MuleError | undefined): void {
    if (failure) {
      this.mayHaveStored = true;
      for (const watcher of [...this.watchers]) watcher.lost(failure);
    }
    this.loading = undefined;
    if (!failure) this.notify();
    this.runtime.work.end();
  }

  /** Priorities need the whole window. Other queues claim as much as their flow will soon get through. */
  private async claimAhead(): Promise<void> {
    const { kind, pace } = this;
    const bytesBefore = this.readyBytes;
    let left = pace.size;
    const wantsMore = (): boolean =>
      kind.priorityOf ? !this.isFull : left > 0 && this.readyBytes - bytesBefore < MOST_BYTES_AHEAD;
    do {
      const wanted = Math.min(kind.priorityOf ? pace.size : left, PAGE_MESSAGES);
      left -= wanted;
      await this.claimPage(wanted);
    } while (this.mayHaveStored && wantsMore());
  }

  private async claimPage(wanted: number): Promise<void> {
    const { kind } = this;
    const { state } = this.runtime;
    this.mayHaveStored = false;
    const claims = await state.claim(this.name!, wanted);
    if (claims.length === wanted) this.mayHaveStored = true;
    for (const [index, claim] of claims.entries()) {
      try {
        const reading = messageIn(claim, kind, state);
        const message = reading instanceof Promise ? await reading : reading;
        const size = Math.max(claim.value.length, roughSize(kind.payloadOf(message)));
        this.add(new LocalDelivery(this, message, size, claim), false);
        if (kind.priorityOf) this.pace.count(size);
      } catch (error) {
        await Promise.allSettled(claims.slice(index).map((unread) => state.release(unread)));
        throw error;
      }
    }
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

function removeFirst<T>(items: T[], matches: ((item: T) => boolean) | undefined): T | undefined {
  const index = matches ? items.findIndex(matches) : 0;
  if (index < 0) return undefined;
  return index === 0 ? items.shift() : items.splice(index, 1)[0];
}
