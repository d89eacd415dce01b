import { FAILED_SPACE, RETRYING_SPACE } from '../../engine/failed/failed-list.ts';
import type { Runtime } from '../../engine/runtime.ts';
import type { NodeInfo, StateStore } from '../../state/store.ts';
import { type BatchInstanceReport, currentBatches } from './batches.ts';
import { eachFailed, type ListedFailure } from './failed.ts';
import { storeSizes } from './stores.ts';
import { listWatermarks, type WatermarkReport } from './watermarks.ts';

/** These hold blocks of records, which their instance reports on. */
const BATCH_QUEUES = 'batch/';
const SCHEDULE_LEASES = 'flow/';

export interface NodeReport extends Pick<NodeInfo, 'id' | 'host' | 'pid'> {
  readonly startedAt: string;
  /** The flows whose scheduler or poll it runs. */
  readonly schedules: readonly string[];
}

export interface QueueReport {
  readonly name: string;
  readonly depth: number;
}

export interface FailedCounts {
  readonly total: number;
  readonly retrying: number;
}

/** The failed items that have a place and a type of error in common. */
export interface FailureGroup {
  readonly place: string;
  readonly type: string;
  count: number;
  lastFailedAt: string;
}

export interface StatusReport {
  readonly running: boolean;
  readonly nodes: readonly NodeReport[];
  readonly watermarks: readonly WatermarkReport[];
  /** Each job's latest instance, and all that are unfinished. */
  readonly batches: readonly BatchInstanceReport[];
  readonly failed: FailedCounts & { readonly groups: readonly FailureGroup[] };
  readonly queues: readonly QueueReport[];
  readonly stores: readonly { readonly name: string; readonly entries: number }[];
}

export async function readStatus(state: StateStore): Promise<StatusReport> {
  const nodes = await listNodes(state);
  const groups = new FailureGroups();
  for await (const item of eachFailed(state)) groups.add(item);
  return {
    running: nodes.length > 0,
    nodes,
    watermarks: await listWatermarks(state),
    batches: await currentBatches(state, 1),
    failed: { ...(await countFailed(state)), groups: groups.largestFirst() },
    queues: await listQueues(state),
    stores: await storeSizes(state),
  };
}

export async function listNodes(state: StateStore): Promise<NodeReport[]> {
  return (await state.nodes()).map(({ id, host, pid, startedAt, leases }) => ({
    id,
    host,
    pid,
    startedAt: new Date(startedAt).toISOString(),
    schedules: leases
      .filter((lease) => lease.startsWith(SCHEDULE_LEASES))
      .map((lease) => lease.slice(SCHEDULE_LEASES.length)),
  }));
}

export async function countFailed(state: StateStore): Promise<FailedCounts> {
  return { total: await state.count(FAILED_SPACE), retrying: await state.count(RETRYING_SPACE) };
}

/** Only the running app can give `local`, and so count the messages that are in its memory. */
export async function listQueues(
  state: StateStore,
  local: Runtime['localQueues'] = new Map(),
): Promise<QueueReport[]> {
  const stored = (await state.queues('')).filter((name) => !name.startsWith(BATCH_QUEUES));
  const names = [...new Set([...stored, ...local.keys()])].sort();
  return Promise.all(
    names.map(async (name) => ({ name, depth: await (local.get(name)?.depth() ?? state.depth(name)) })),
  );
}

/** A flow, or a step of a batch job. */
export function placeOfFailure({ flow, job, step }: ListedFailure): string {
  return job ? `${job} / ${step}` : flow;
}

export class FailureGroups {
  private readonly groups = new Map<string, FailureGroup>();

  /** Items come oldest first. */
  add(item: ListedFailure): void {
    const place = placeOfFailure(item);
    const { type } = item.error;
    const key = `${type} ${place}`;
    const group = this.groups.get(key) ?? { place, type, count: 0, lastFailedAt: '' };
    group.count++;
    group.lastFailedAt = item.failedAt;
    this.groups.set(key, group);
  }

  largestFirst(): FailureGroup[] {
    return [...this.groups.values()].sort((first, second) => second.count - first.count);
  }
}
