import { setImmediate } from 'node:timers/promises';
import { StateConflict } from '../../state/store.ts';
import { messageOf } from '../mule-error.ts';
import type { Runtime } from '../runtime.ts';
import type { Backing, Kept } from './backing.ts';

const ENTRIES_PER_TURN = 500;
/** Expired entries are already hidden, so the whole store is read for them only this often in a lifetime. */
const PURGES_PER_LIFETIME = 4;

/** Times are in milliseconds. */
export interface Expiry {
  readonly timeToLive: number | undefined;
  readonly maxEntries: number | undefined;
  readonly interval: number;
}

/** Removes a store's expired and surplus entries. */
export class Sweeper {
  private readonly backing: Backing;
  private readonly expiry: Expiry;
  private readonly runtime: Runtime;
  private nextPurge = Number.NEGATIVE_INFINITY;

  constructor(backing: Backing, expiry: Expiry, runtime: Runtime) {
    this.backing = backing;
    this.expiry = expiry;
    this.runtime = runtime;
  }

  /** Sweeps now, since the app may run for less than an interval, and then after each one. */
  async start(): Promise<void> {
    await this.sweep();
    void this.repeat();
  }

  private async repeat(): Promise<void> {
    const { clock, stopping, work } = this.runtime;
    for (;;) {
      await clock.sleep(this.expiry.interval, stopping);
      if (stopping.aborted) return;
      await work.track(() => this.sweep());
    }
  }

  private async sweep(): Promise<void> {
    try {
      await this.removeExpired();
      await this.removeSurplus();
    } catch (error) {
      this.runtime.log.warn(`Old entries of an object store could not be removed: ${messageOf(error)}`);
    }
  }

  private async removeExpired(): Promise<void> {
    const { timeToLive } = this.expiry;
    const now = this.runtime.clock.now();
    if (timeToLive === undefined || now < this.nextPurge) return;
    await this.removeWhere(({ storedAt }) => storedAt <= now - timeToLive);
    this.nextPurge = now + timeToLive / PURGES_PER_LIFETIME;
  }

  private async removeSurplus(): Promise<void> {
    const { maxEntries } = this.expiry;
    if (maxEntries === undefined || (await this.backing.size()) <= maxEntries) return;
    const ages: [key: string, storedAt: number][] = [];
    for await (const entries of this.turns()) {
      for (const { key, storedAt } of entries) ages.push([key, storedAt]);
    }
    ages.sort(([, first], [, second]) => first - second);
    const surplus = new Map(ages.slice(0, Math.max(ages.length - maxEntries, 0)));
    await this.removeWhere(({ key, storedAt }) => surplus.get(key) === storedAt);
  }

  private async removeWhere(isDue: (entry: Kept) => boolean): Promise<void> {
    for await (const entries of this.turns()) {
      await Promise.all(entries.filter(isDue).map((entry) => this.remove(entry)));
    }
  }

  private async remove(entry: Kept): Promise<void> {
    // An entry that has been stored again since the sweep read it stays.
    if ((await this.backing.get(entry.key))?.storedAt !== entry.storedAt) return;
    const write = this.backing.remove(entry);
    write.apply();
    await this.runtime.state.commit([...entry.unchanged, ...write.changes]).catch((error) => {
      if (!(error instanceof StateConflict)) throw error;
    });
  }

  /** The entries, a few at a time, so that a large store holds up neither flows nor a stop. */
  private async *turns(): AsyncGenerator<Kept[]> {
    const entries: Kept[] = [];
    for await (const entry of this.backing.all()) {
      if (entries.push(entry) < ENTRIES_PER_TURN) continue;
      yield entries.splice(0);
      await setImmediate();
      if (this.runtime.stopping.aborted) return;
    }
    yield entries;
  }
}
