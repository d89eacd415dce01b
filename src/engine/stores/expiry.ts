import { StateConflict } from '../../state/store.ts';
import type { Runtime } from '../runtime.ts';
import type { Backing, Kept } from './backing.ts';

const REMOVALS_PER_SYNC = 500;

/** Times are in milliseconds. */
export interface Expiry {
  readonly timeToLive: number | undefined;
  readonly maxEntries: number | undefined;
  readonly interval: number;
}

/** Removes a store's expired and surplus entries: at start, since a run may be short, and then at intervals. */
export function sweepRegularly(backing: Backing, expiry: Expiry, runtime: Runtime): void {
  const sweepNow = (): Promise<void> =>
    runtime.work
      .track(() => sweep(backing, expiry, runtime))
      .catch((error) => {
        runtime.log.warn(`Old entries of an object store could not be removed: ${error.message}`);
      });
  async function repeat(): Promise<void> {
    for (;;) {
      await runtime.clock.sleep(expiry.interval, runtime.stopping);
      if (runtime.stopping.aborted) return;
      await sweepNow();
    }
  }
  runtime.onStart(async () => {
    await sweepNow();
    void repeat();
  });
}

async function sweep(backing: Backing, { timeToLive, maxEntries }: Expiry, runtime: Runtime): Promise<void> {
  const oldest = runtime.clock.now() - (timeToLive ?? Number.POSITIVE_INFINITY);
  if (timeToLive !== undefined) await removeWhere(backing, runtime, ({ storedAt }) => storedAt <= oldest);
  if (maxEntries === undefined || (await backing.size()) <= maxEntries) return;

  const ages: Pick<Kept, 'key' | 'storedAt'>[] = [];
  for await (const { key, storedAt } of backing.all()) ages.push({ key, storedAt });
  ages.sort((a, b) => a.storedAt - b.storedAt);
  const excess = ages.slice(0, Math.max(ages.length - maxEntries, 0));
  const surplus = new Map(excess.map(({ key, storedAt }) => [key, storedAt]));
  await removeWhere(backing, runtime, ({ key, storedAt }) => surplus.get(key) === storedAt);
}

async function removeWhere(
  backing: Backing,
  runtime: Runtime,
  isDue: (entry: Kept) => boolean,
): Promise<void> {
  async function remove(entry: Kept): Promise<void> {
    // An entry that has been stored again since the sweep read it stays.
    if ((await backing.get(entry.key))?.storedAt !== entry.storedAt) return;
    const write = backing.remove(entry);
    write.apply();
    await runtime.state.commit([...entry.unchanged, ...write.changes]).catch((error) => {
      if (!(error instanceof StateConflict)) throw error;
    });
  }
  const due: Kept[] = [];
  for await (const entry of backing.all()) {
    if (isDue(entry) && due.push(entry) === REMOVALS_PER_SYNC) await Promise.all(due.splice(0).map(remove));
  }
  await Promise.all(due.map(remove));
}
