/** How job instances are kept in the state store. The running app and `hinny batch` share this. */
import { randomBytes } from 'node:crypto';
import type { Change, Entry, StateStore } from '../../state/store.ts';
import type { StoredError } from './stored-error.ts';

export type InstanceStatus =
  | 'LOADING'
  | 'EXECUTING'
  | 'SUCCESSFUL'
  | 'FAILED_INPUT'
  | 'FAILED_LOADING'
  | 'FAILED_PROCESS_RECORDS'
  | 'FAILED_ON_COMPLETE'
  | 'STOPPED'
  | 'CANCELLED';

/** An instance, as the app and its user know it, and as the store does. */
export interface InstanceRef {
  readonly id: string;
  /** Unique in the app, and sorts by creation. */
  readonly key: string;
}

export interface Instance extends InstanceRef {
  readonly job: string;
  readonly status: InstanceStatus;
  readonly createdAt: number;
  readonly endedAt?: number | undefined;
  readonly correlationId: string;
  readonly total: number;
  readonly steps: readonly string[];
  /** Failures from before the last `batch resume`, which no longer count towards the limit. */
  readonly forgiven?: number | undefined;
  /** Set if it holds records from the failed list: the instance that first loaded them. */
  readonly retryOf?: InstanceRef | undefined;
  /** Why the input, loading or on-complete phase failed. */
  readonly error?: StoredError | undefined;
}

export interface StepCounts {
  readonly successful: number;
  readonly failed: number;
}

export interface Counts extends StepCounts {
  /** Records in the queues, those being worked on included. */
  readonly queued: number;
  /** Records that wait for a streaming aggregator. */
  readonly held: number;
  readonly elapsedMs: number;
  ofStep(name: string): StepCounts;
}

export const INSTANCES_PREFIX = 'batch/instances/';
export const OPEN_PREFIX = 'batch/open/';

/** A job's instances, by id. */
export function instancesSpace(job: string): string {
  return `${INSTANCES_PREFIX}${job}`;
}

/** The ids of a job's loading and executing instances, by key: oldest first. */
export function openSpace(job: string): string {
  return `${OPEN_PREFIX}${job}`;
}

/** The name of one of an instance's queues, spaces, counter groups or leases. */
export function partOf(
  { key }: InstanceRef,
  part: 'blocks' | 'begun' | 'held' | 'streamed' | 'variables' | 'counts' | 'owner' | `seat/${number}`,
): string {
  return `batch/${key}/${part}`;
}

let keysMade = 0;

export function newKey(now: number): string {
  return `${sortable(now, 9)}${sortable(keysMade++ % 36 ** 4, 4)}${randomBytes(4).toString('hex')}`;
}

/** A whole number as text whose byte order is that of the numbers. */
export function sortable(number: number, width = 8): string {
  return Math.floor(number).toString(36).padStart(width, '0');
}

export function isOpen({ status }: Instance): boolean {
  return status === 'LOADING' || status === 'EXECUTING';
}

export function instanceOf({ value }: Entry): Instance {
  return JSON.parse(Buffer.from(value).toString());
}

export async function readInstance(
  state: StateStore,
  job: string,
  id: string,
): Promise<Instance | undefined> {
  const entry = await state.get(instancesSpace(job), id);
  return entry && instanceOf(entry);
}

export function saveInstance(instance: Instance): Change[] {
  const { job, id, key } = instance;
  return [
    { kind: 'put', space: instancesSpace(job), key: id, value: bytesOf(instance) },
    isOpen(instance)
      ? { kind: 'put', space: openSpace(job), key, value: Buffer.from(id) }
      : { kind: 'remove', space: openSpace(job), key },
  ];
}

/** The condition that the instance is stored just as `saveInstance` would store it. */
export function unchanged(instance: Instance): Change {
  return { kind: 'expect', space: instancesSpace(instance.job), key: instance.id, value: bytesOf(instance) };
}

function bytesOf(instance: Instance): Buffer {
  return Buffer.from(JSON.stringify(instance));
}

/** Removes the records that have not been through the steps. */
export function dropRecords(instance: InstanceRef): Change[] {
  return [
    { kind: 'purge', queue: partOf(instance, 'blocks') },
    { kind: 'purge', queue: partOf(instance, 'begun') },
    { kind: 'clear', space: partOf(instance, 'held') },
    { kind: 'clear', space: partOf(instance, 'streamed') },
  ];
}

export function dropVariables(instance: InstanceRef): Change {
  return { kind: 'clear', space: partOf(instance, 'variables') };
}

export function stepCounter(step: string, outcome: keyof StepCounts): string {
  return `${outcome}/${step}`;
}

export function addTo(instance: InstanceRef, counter: string, amount: number): Change {
  return { kind: 'add', group: partOf(instance, 'counts'), counter, amount };
}

export async function readCounts(state: StateStore, instance: InstanceRef): Promise<Counts> {
  return countsOf(await state.counters(partOf(instance, 'counts')));
}

export function countsOf(counters: ReadonlyMap<string, number>): Counts {
  const count = (name: string): number => counters.get(name) ?? 0;
  return {
    successful: count('successful'),
    failed: count('failed'),
    queued: count('queued'),
    held: count('held'),
    elapsedMs: count('elapsedMs'),
    ofStep: (name) => ({
      successful: count(stepCounter(name, 'successful')),
      failed: count(stepCounter(name, 'failed')),
    }),
  };
}

/** Whether `batch resume` has something to do. Such an instance never expires. */
export function isResumable({ status }: Instance, { queued, held }: Counts): boolean {
  if (status === 'FAILED_PROCESS_RECORDS') return queued + held > 0;
  return status === 'STOPPED' || status === 'FAILED_ON_COMPLETE';
}
