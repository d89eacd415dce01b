import { type Change, StateConflict, TRANSIENT_PREFIX } from '../../state/store.ts';
import type { Data } from '../../values/value.ts';
import { KeyLocks } from '../concurrency/key-locks.ts';
import type { MuleEvent } from '../event.ts';
import type { Run } from '../run.ts';
import type { Runtime } from '../runtime.ts';
import { defineRole, type Role } from '../spec/element.ts';
import { type Backing, type Kept, MemoryBacking, STORE_PREFIX, StateBacking, type Write } from './backing.ts';
import { lockKey } from './cluster-locks.ts';
import { digestOf } from './digest.ts';
import { type Expiry, Sweeper } from './expiry.ts';
import { HeldValues } from './held-values.ts';
import { LoadGuard } from './load-guard.ts';
import { listingAsMark, uneditedSinceNow } from './stored-marks.ts';

export const OBJECT_STORE: Role<ObjectStore> = defineRole('object store');

/** A run that reads more keys than this is looking things up, so they are not listed as its marks. */
const MOST_LISTED_MARKS = 10;
/** Going back to an old credential would lock the app out, so these are never held back. */
const CREDENTIAL_KEY = /(access|refresh|auth|bearer|session)[\W_]?(token|id)|^token$|secret|password/i;

/** How long a run on another node may take to let go of an id before it counts as having it. */
const ID_PATIENCE_MS = 1000;

export interface StoreSettings {
  readonly name: string;
  readonly persistent: boolean;
  readonly expiry?: Expiry | undefined;
}

export class ObjectStore {
  readonly name: string;
  readonly persistent: boolean;
  private readonly runtime: Runtime;
  private chosenBacking: Backing | undefined = undefined;
  private readonly timeToLive: number;
  private readonly locks = new KeyLocks();
  private readonly held: HeldValues;
  private readonly guard = new LoadGuard((key, written, before) => this.restore(key, written, before));
  /** The keys that each scheduled run has read, with the conditions on storing them. */
  private readonly readBy = new WeakMap<Run, Map<string, Change[]>>();

  constructor(runtime: Runtime, { name, persistent, expiry }: StoreSettings) {
    this.name = name;
    this.persistent = persistent;
    this.runtime = runtime;
    this.held = new HeldValues(runtime);
    this.timeToLive = expiry?.timeToLive ?? Number.POSITIVE_INFINITY;
    if (expiry && (expiry.timeToLive ?? expiry.maxEntries) !== undefined) {
      runtime.onStart(() => new Sweeper(this.backing, expiry, runtime).start());
    }
  }

  /** As in a Mule cluster, nodes share even the stores that are not persistent. */
  private get backing(): Backing {
    const { runtime, persistent, name } = this;
    this.chosenBacking ??=
      persistent || runtime.state.isShared
        ? new StateBacking(runtime, (persistent ? '' : TRANSIENT_PREFIX) + STORE_PREFIX + name)
        : new MemoryBacking(runtime);
    return this.chosenBacking;
  }

  async get(key: string): Promise<Data | undefined> {
    const held = this.held.get(key);
    return held ? held.data : this.live(await this.backing.get(key))?.data();
  }

  async has(key: string): Promise<boolean> {
    const held = this.held.get(key);
    return (held ? held.data : this.live(await this.backing.get(key))) !== undefined;
  }

  /** A flow's own read. In a scheduled run, it makes the key a watermark. */
  async retrieve(key: string, { run }: MuleEvent): Promise<Data | undefined> {
    if (CREDENTIAL_KEY.test(key)) return this.get(key);
    if (run.scheduled) return this.readMark(key, run);
    const data = await this.get(key);
    this.guard.noteRead(key, data, run);
    return data;
  }

  async readMark(key: string, run: Run): Promise<Data | undefined> {
    await this.noteRead(key, run);
    this.held.noteRead(key);
    const data = await this.get(key);
    this.guard.noteRead(key, data, run);
    return data;
  }

  /** A flow's own write. A watermark is held back until its run has done its work. */
  async store(key: string, data: Data, event: MuleEvent): Promise<void> {
    const { run, error } = event;
    if (this.isMark(key, event)) return this.locks.run(key, async () => this.hold(key, data, run));
    if (error || CREDENTIAL_KEY.test(key)) return this.put(key, data, run);
    if (this.isStoppedByLoad(key, run)) return;
    await this.put(key, data, run);
    this.guard.noteWrite(key, data, run);
  }

  /** A flow's own write of a key that must be free. Resolves to false if it is taken. */
  async storeIfAbsent(key: string, data: Data, event: MuleEvent): Promise<boolean> {
    const { run } = event;
    const wasRemoved = this.held.get(key) !== undefined && !(await this.has(key));
    if (wasRemoved && this.isMark(key, event)) return this.store(key, data, event).then(() => true);
    if (!event.error && this.isStoppedByLoad(key, run)) return true;
    if (!(await this.putIfAbsent(key, data))) return false;
    // It may be a lock, whose removal must then be as final as this write.
    for (let reader: Run | undefined = run; reader; reader = reader.parent)
      this.readBy.get(reader)?.delete(key);
    this.guard.noteWrite(key, data, run);
    return true;
  }

  /** A flow's own removal. That of a watermark is held back too, since a new value usually follows. */
  async discard(key: string, event: MuleEvent): Promise<Data | undefined> {
    const { run, error } = event;
    if (this.isMark(key, event)) {
      return this.locks.run(key, async () => {
        const data = await this.get(key);
        if (data !== undefined) this.hold(key, undefined, run);
        return data;
      });
    }
    const data = await this.remove(key);
    if (!error) this.guard.noteWrite(key, undefined, run);
    return data;
  }

  /** What an error handler writes is about the failure, so it has to outlast it. */
  private isMark(key: string, { run, error }: MuleEvent): boolean {
    return !error && this.readerOf(key, run) !== undefined;
  }

  /** The run whose mark the key is: this one, or the outermost that read it among those that began this one. */
  private readerOf(key: string, run: Run): Run | undefined {
    const outer = run.parent && this.readerOf(key, run.parent);
    return outer ?? (this.readBy.get(run)?.has(key) ? run : undefined);
  }

  private isStoppedByLoad(key: string, run: Run): boolean {
    if (!this.guard.forbids(key, run)) return false;
    const cause = `Batch job "${run.failedLoad!.job}" did not load its records`;
    this.runtime.log.warn(`${cause}, so "${key}" keeps its earlier value`, run);
    return true;
  }

  private async restore(key: string, written: Data | undefined, before: Data | undefined): Promise<void> {
    if (digestOf((await this.get(key)) ?? null) !== digestOf(written ?? null)) return;
    await (before === undefined ? this.remove(key) : this.put(key, before));
  }

  put(key: string, data: Data, by?: Run): Promise<void> {
    return this.locks.run(key, () => {
      this.held.delete(key);
      const write = this.backing.put(key, data);
      return this.commit(write, write.changes.length > 0 ? by?.fence : undefined);
    });
  }

  /** Resolves to false if the key is taken. With `run`, the entry lasts only if that run succeeds. */
  putIfAbsent(key: string, data: Data, run?: Run): Promise<boolean> {
    return this.locks.run(key, async () => {
      const held = this.held.get(key);
      if (held?.data !== undefined) return false;
      if (run) return this.holdIfAbsent(key, data, run);
      const kept = await this.backing.get(key);
      if (!held && this.live(kept)) return false;
      this.held.delete(key);
      return this.commitIf(this.backing.put(key, data), kept?.unchanged ?? this.backing.absent(key));
    });
  }

  /** Resolves to what the key held. Of several that remove it at once, one gets it. */
  remove(key: string): Promise<Data | undefined> {
    return this.locks.run(key, async () => {
      const write = this.backing.remove({ key });
      const held = this.held.get(key);
      if (held) {
        this.held.delete(key);
        await this.commit(write);
        return held.data;
      }
      for (;;) {
        const kept = this.live(await this.backing.get(key));
        if (!kept || (await this.commitIf(write, kept.unchanged))) return kept?.data();
      }
    });
  }

  async clear(): Promise<void> {
    this.held.clear();
    await this.commit(this.backing.clear());
  }

  /** Each key, with a way to get its value. */
  async entries(): Promise<Map<string, () => Data>> {
    const held = this.held.entries();
    const entries = new Map<string, () => Data>();
    for await (const kept of this.backing.all()) if (this.live(kept)) entries.set(kept.key, kept.data);
    for (const [key, data] of held) {
      if (data === undefined) entries.delete(key);
      else entries.set(key, () => data);
    }
    return entries;
  }

  private live(kept: Kept | undefined): Kept | undefined {
    return kept && this.runtime.clock.now() - kept.storedAt < this.timeToLive ? kept : undefined;
  }

  private async noteRead(key: string, run: Run): Promise<void> {
    const keys = this.readBy.get(run) ?? new Map<string, Change[]>();
    this.readBy.set(run, keys);
    run.readsMarks = true;
    if (keys.has(key)) return;
    const changes: Change[] = [];
    keys.set(key, changes);
    if (!this.persistent || keys.size > MOST_LISTED_MARKS) return;
    const address = { store: this.name, key };
    changes.push(await uneditedSinceNow(this.runtime.state, address), listingAsMark(address, run.flow));
  }

  /** Stores the value for the app to see now, and to keep once the run hands over. `undefined` removes it. */
  hold(key: string, data: Data | undefined, run: Run): void {
    const reader = this.readerOf(key, run);
    if (reader) {
      if (this.isStoppedByLoad(key, run)) return;
      this.guard.noteWrite(key, data, run);
    }
    const write = data === undefined ? this.backing.remove({ key }) : this.backing.put(key, data);
    this.held.add(key, { data, write }, reader ?? run, reader && this.readBy.get(reader)?.get(key));
  }

  /** Other nodes cannot see a held value, so a lock stands in for it until its run has ended. */
  private async holdIfAbsent(key: string, data: Data, run: Run): Promise<boolean> {
    const { isShared } = this.runtime.state;
    const lock = isShared ? await lockKey(this.runtime, `${this.name}\n${key}`, ID_PATIENCE_MS) : undefined;
    if (isShared && !lock) return false;
    const unlock = (): void => void lock?.release();
    try {
      if (await this.has(key)) {
        unlock();
        return false;
      }
      this.hold(key, data, run);
    } catch (error) {
      unlock();
      throw error;
    }
    if (lock) run.defer({ changes: () => [], settled: unlock });
    return true;
  }

  private async commitIf(write: Write, conditions: readonly Change[]): Promise<boolean> {
    try {
      await this.commit(write, conditions);
      return true;
    } catch (error) {
      if (error instanceof StateConflict) return false;
      throw error;
    }
  }

  private async commit(write: Write, conditions: readonly Change[] = []): Promise<void> {
    await this.runtime.state.commit([...conditions, ...write.changes]);
    write.apply();
  }
}
