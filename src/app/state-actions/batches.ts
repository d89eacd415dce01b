/** What `hinny batch` and the console do to job instances. It needs only the state, running app or not. */
import {
  type Counts,
  dropRecords,
  INSTANCES_PREFIX,
  type Instance,
  type InstanceStatus,
  instanceOf,
  isOpen,
  isResumable,
  readCounts,
  saveInstance,
  unchanged,
} from '../../components/batch/instance.ts';
import { type Change, entriesOf, StateConflict, type StateStore } from '../../state/store.ts';
import { DataError } from '../../values/data-error.ts';

import { MASKING_BY_NAME } from '../masking/data-masking.ts';

export interface BatchInstanceReport {
  readonly job: string;
  readonly id: string;
  readonly status: InstanceStatus;
  readonly createdAt: string;
  readonly endedAt: string | undefined;
  readonly elapsedMs: number;
  readonly total: number;
  readonly successful: number;
  readonly failed: number;
  readonly unprocessed: number;
  readonly resumable: boolean;
  /** If its records came from the failed list: the id of the instance that first loaded them. */
  readonly retryOf: string | undefined;
  readonly steps: readonly { readonly name: string; readonly successful: number; readonly failed: number }[];
  /** Why its input, loading or on-complete phase failed. */
  readonly error: { readonly type: string; readonly message: string } | undefined;
}

export interface BatchSelection {
  readonly job?: string | undefined;
  /** Ids, or their beginnings. Each must stand for one instance. With none, all instances are meant. */
  readonly ids?: readonly string[] | undefined;
}

/** Oldest first. */
export async function listBatches(
  state: StateStore,
  selection: BatchSelection = {},
): Promise<BatchInstanceReport[]> {
  const reports: BatchInstanceReport[] = [];
  for (const instance of await select(state, selection)) {
    reports.push(reportOf(instance, await readCounts(state, instance)));
  }
  return reports;
}

/** Each job's latest instances, and all that are unfinished. Newest first. */
export async function currentBatches(
  state: StateStore,
  latestOfEach: number,
): Promise<BatchInstanceReport[]> {
  const reports: BatchInstanceReport[] = [];
  const seen = new Map<string, number>();
  for (const instance of (await select(state, {})).reverse()) {
    const age = seen.get(instance.job) ?? 0;
    seen.set(instance.job, age + 1);
    if (age >= latestOfEach && instance.status === 'SUCCESSFUL') continue;
    const report = reportOf(instance, await readCounts(state, instance));
    if (age < latestOfEach || isOpen(instance) || report.resumable) reports.push(report);
  }
  return reports;
}

/** Returns the instances that it has queued again. The limit on failed records starts afresh. */
export function resumeBatches(state: StateStore, selection: BatchSelection): Promise<BatchInstanceReport[]> {
  return changeEach(state, selection, 'resume', (instance, counts) => {
    if (!isResumable(instance, counts)) return undefined;
    const forgiven = counts.failed;
    return [{ ...instance, status: 'EXECUTING', forgiven, endedAt: undefined, error: undefined }];
  });
}

/** Returns the instances that it has stopped. Their unprocessed records are kept, unless `discard` is set. */
export function cancelBatches(
  state: StateStore,
  selection: BatchSelection,
  { discard = false } = {},
): Promise<BatchInstanceReport[]> {
  return changeEach(state, selection, 'cancel', (instance, counts) => {
    const isExecuting = instance.status === 'EXECUTING';
    if (!discard) return isExecuting ? [{ ...instance, status: 'STOPPED' }] : undefined;
    if (!isExecuting && !isResumable(instance, counts)) return undefined;
    return [{ ...instance, status: 'CANCELLED', endedAt: Date.now() }, ...dropRecords(instance)];
  });
}

async function changeEach(
  state: StateStore,
  selection: BatchSelection,
  verb: string,
  change: (instance: Instance, counts: Counts) => [Instance, ...Change[]] | undefined,
): Promise<BatchInstanceReport[]> {
  const changes: Change[] = [];
  const reports: BatchInstanceReport[] = [];
  for (const instance of await select(state, selection)) {
    const counts = await readCounts(state, instance);
    const [changed, ...others] = change(instance, counts) ?? [];
    if (changed) {
      changes.push(unchanged(instance), ...saveInstance(changed), ...others);
      reports.push(reportOf(changed, counts));
    } else if (selection.ids?.length) {
      throw new DataError(`Instance ${instance.id} is ${instance.status}, with nothing to ${verb}`);
    }
  }
  try {
    await state.commit(changes);
    return reports;
  } catch (error) {
    // The running app has just moved one of them on.
    if (error instanceof StateConflict) return changeEach(state, selection, verb, change);
    throw error;
  }
}

async function select(state: StateStore, { job, ids = [] }: BatchSelection): Promise<Instance[]> {
  const instances: Instance[] = [];
  for (const space of await state.spaces(INSTANCES_PREFIX)) {
    if (job !== undefined && space !== INSTANCES_PREFIX + job) continue;
    for await (const entry of entriesOf(state, space)) instances.push(instanceOf(entry));
  }
  instances.sort((first, second) => (first.key < second.key ? -1 : 1));
  return ids.length === 0 ? instances : [...new Set(ids.map((id) => onlyMatch(instances, id)))];
}

function onlyMatch(instances: readonly Instance[], id: string): Instance {
  const exact = instances.filter((instance) => instance.id === id);
  const matches = exact.length > 0 ? exact : instances.filter((instance) => instance.id.startsWith(id));
  if (matches.length === 1) return matches[0]!;
  throw new DataError(
    matches.length === 0
      ? `There is no batch instance "${id}"`
      : `"${id}" fits ${matches.length} batch instances: give more of the id, or name the job`,
  );
}

function reportOf(instance: Instance, counts: Counts): BatchInstanceReport {
  const { job, id, status, total, createdAt, endedAt, error } = instance;
  const { successful, failed, elapsedMs } = counts;
  return {
    job,
    id,
    status,
    createdAt: new Date(createdAt).toISOString(),
    endedAt: endedAt === undefined ? undefined : new Date(endedAt).toISOString(),
    elapsedMs,
    total,
    successful,
    failed,
    unprocessed: total - successful - failed,
    resumable: isResumable(instance, counts),
    retryOf: instance.retryOf?.id,
    steps: instance.steps.map((name) => ({ name, ...counts.ofStep(name) })),
    error: error && { type: error.types[0]!, message: MASKING_BY_NAME.text(error.message) },
  };
}
