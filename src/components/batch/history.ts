import { FAILED_SPACE, summaryOf } from '../../engine/failed/failed-list.ts';
import { type Change, entriesOf, StateConflict, type StateStore } from '../../state/store.ts';
import type { JobDefinition } from './definition.ts';
import {
  dropRecords,
  dropVariables,
  type Instance,
  instanceOf,
  instancesSpace,
  isResumable,
  partOf,
  readCounts,
  unchanged,
} from './instance.ts';

const REMOVALS_PER_COMMIT = 200;
/** A poll that finds nothing still makes an instance, perhaps every second. */
const EMPTY_HISTORY_MS = 3_600_000;

/** Forgets instances that ended long enough ago, unless some record still needs them. */
export async function expireHistory({ runtime, name, historyMs, instanceId }: JobDefinition): Promise<void> {
  const { state, clock, stopping } = runtime;
  const now = clock.now();
  let needed: Set<string> | undefined;
  let expired: Instance[] = [];
  for await (const entry of entriesOf(state, instancesSpace(name))) {
    if (stopping.aborted) return;
    const instance = instanceOf(entry);
    const isEmpty = instance.total === 0 && instance.status === 'SUCCESSFUL' && !instanceId;
    const keptFor = isEmpty ? Math.min(historyMs, EMPTY_HISTORY_MS) : historyMs;
    if (instance.endedAt === undefined || instance.endedAt > now - keptFor) continue;
    const counts = await readCounts(state, instance);
    if (isResumable(instance, counts)) continue;
    if (counts.failed > 0) {
      needed ??= await instancesWithFailedRecords(state, name);
      if (needed.has(instance.id)) continue;
    }
    if (expired.push(instance) < REMOVALS_PER_COMMIT) continue;
    await remove(state, expired);
    expired = [];
  }
  await remove(state, expired);
}

/**
 * The ids of instances whose variables a retry may need. A record moves between the failed list and a retry's
 * instance, in either direction, so the list is read both before and after the instances.
 */
async function instancesWithFailedRecords(state: StateStore, job: string): Promise<Set<string>> {
  const ids = new Set<string>();
  async function readFailedList(): Promise<void> {
    for await (const entry of entriesOf(state, FAILED_SPACE)) {
      const item = summaryOf(entry);
      if (item.job === job && item.instance) ids.add(item.instance);
    }
  }
  await readFailedList();
  for await (const entry of entriesOf(state, instancesSpace(job))) {
    const { retryOf, status } = instanceOf(entry);
    if (retryOf && (status === 'EXECUTING' || status === 'STOPPED')) ids.add(retryOf.id);
  }
  await readFailedList();
  return ids;
}

async function remove(state: StateStore, instances: readonly Instance[]): Promise<void> {
  const changes = instances.flatMap((instance): Change[] => [
    unchanged(instance),
    ...dropRecords(instance),
    dropVariables(instance),
    { kind: 'clear-counters', group: partOf(instance, 'counts') },
    { kind: 'remove', space: instancesSpace(instance.job), key: instance.id },
  ]);
  try {
    await state.commit(changes);
  } catch (error) {
    // Another node is doing the same.
    if (!(error instanceof StateConflict)) throw error;
  }
}
