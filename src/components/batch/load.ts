/** The load phase. No step sees a record, and no mark moves, until all of them are in the store. */
import { randomUUID } from 'node:crypto';
import { CoreErrors } from '../../engine/error-type.ts';
import type { MuleEvent } from '../../engine/event.ts';
import { MuleError, toMuleError } from '../../engine/mule-error.ts';
import { type Change, type Lease, StateConflict } from '../../state/store.ts';
import { encodedBlocks } from '../../values/spool.ts';
import { encodeLoaded } from './block-codec.ts';
import { runOnComplete } from './completion.ts';
import type { JobDefinition } from './definition.ts';
import { type Input, recordsOf } from './input.ts';
import {
  addTo,
  dropRecords,
  dropVariables,
  type Instance,
  instancesSpace,
  newKey,
  partOf,
  readInstance,
  saveInstance,
  unchanged,
} from './instance.ts';
import { storeVariables } from './job-variables.ts';
import { LoadReceipt } from './load-receipt.ts';
import { NO_COUNTS, resultValue } from './result.ts';
import { storeError } from './stored-error.ts';

const BYTES_PER_COMMIT = 1 << 20;

export const INSTANCE_ID_VARIABLE = 'batchJobInstanceId';

export class Load {
  private readonly job: JobDefinition;
  private readonly instance: Instance;
  /** The condition of every commit: at first that the id is free, then that the instance is still loading. */
  private fence: Change;
  /** Held once the load has outgrown one commit. Whoever can take it knows that the loader has died. */
  private lease: Lease | undefined = undefined;
  private receipt: LoadReceipt | undefined = undefined;
  private pending: Change[] = [];
  private pendingBytes = 0;

  static async begin(job: JobDefinition, event: MuleEvent): Promise<Load> {
    const id = job.instanceId ? await job.instanceId(event) : randomUUID();
    const receipt = await LoadReceipt.open(job, event.run);
    const earlier = job.instanceId && (await readInstance(job.runtime.state, job.name, id));
    // One that never loaded did nothing, and the next attempt at the same input needs its id.
    const isTaken = earlier && earlier.status !== 'FAILED_LOADING' && earlier.status !== 'FAILED_INPUT';
    if (isTaken && !receipt?.isFor(id)) throw repeatedId(job, id);
    const absent: Change = { kind: 'expect', space: instancesSpace(job.name), key: id, value: undefined };
    const load = new Load(job, id, event.correlationId, earlier && !isTaken ? unchanged(earlier) : absent);
    load.receipt = receipt;
    return load;
  }

  private constructor(job: JobDefinition, id: string, correlationId: string, idIsFree: Change) {
    const createdAt = job.runtime.clock.now();
    const steps = job.steps.map(({ name }) => name);
    const key = newKey(createdAt);
    this.job = job;
    this.instance = { job: job.name, id, key, status: 'LOADING', createdAt, correlationId, total: 0, steps };
    this.fence = idIsFree;
  }

  get id(): string {
    return this.instance.id;
  }

  /** Queues the event's payload. If that is its run's last work, what the run has deferred commits with it. */
  async load(event: MuleEvent): Promise<Instance> {
    try {
      const input = recordsOf(event.payload);
      const earlier = this.receipt?.instanceWith(() => encodedBlocks(input.records, this.job.blockSize));
      const loaded = earlier ?? (await this.write(input, event));
      const changes = earlier ? [] : [this.fence, ...this.pending];
      const isLastWork = !event.hasWorkAhead && !event.transaction?.active;
      await event.run.commitLoad(this.job.runtime.state, changes, isLastWork);
      if (event.run.failedLoad?.job === this.job.name) event.run.failedLoad = undefined;
      return loaded;
    } catch (error) {
      throw await this.fail(event, 'FAILED_LOADING', error);
    } finally {
      await this.lease?.release();
    }
  }

  /** Undoes the load, runs on-complete as part of the failing run, and returns the error for the flow. */
  async fail(
    event: MuleEvent,
    status: 'FAILED_INPUT' | 'FAILED_LOADING',
    cause: unknown,
  ): Promise<MuleError> {
    const { job } = this;
    const error = toMuleError(cause);
    const failed = failedLoad(job, this.instance, status, error);
    try {
      await job.runtime.state.commit([this.fence, ...undoLoad(failed)]);
    } catch (refusal) {
      if (refusal instanceof StateConflict && !this.lease) return repeatedId(job, this.id);
      // The store is out of reach. What was written is cleared away when the job next comes to it.
    }
    const report = event.fork();
    report.payload = resultValue(failed, NO_COUNTS);
    report.transaction = undefined;
    // Even if a handler goes on from the error, no mark may move past records that were not loaded.
    const { run } = event;
    const failure = { job: job.name, isInOnComplete: true };
    run.failedLoad = failure;
    await runOnComplete(job, report);
    failure.isInOnComplete = false;
    run.keepLoopProgress();
    run.abandon();
    for (const undo of run.undoneByFailedLoad?.values() ?? []) {
      await undo().catch((fault) => job.runtime.reportFault(fault, job.flow));
    }
    return error;
  }

  /** Leaves the last commit pending, and returns the instance as it will be after that. */
  private async write({ records, isJson }: Input, event: MuleEvent): Promise<Instance> {
    const queue = partOf(this.instance, 'blocks');
    let total = 0;
    for (const block of encodedBlocks(records, this.job.blockSize)) {
      this.receipt?.add(block);
      if (this.add({ kind: 'enqueue', queue, value: encodeLoaded(block.bytes, total + 1, isJson) })) {
        await this.flush();
      }
      total += block.count;
    }
    for (const change of storeVariables(this.instance, event)) if (this.add(change)) await this.flush();
    const loaded: Instance = { ...this.instance, status: 'EXECUTING', total };
    this.pending.push(addTo(loaded, 'queued', total), ...saveInstance(loaded));
    if (this.receipt) this.pending.push(this.receipt.storing(loaded));
    return loaded;
  }

  /** Returns whether it is time to commit. */
  private add(change: Change): boolean {
    this.pending.push(change);
    if ('value' in change) this.pendingBytes += change.value?.length ?? 0;
    return this.pendingBytes >= BYTES_PER_COMMIT;
  }

  private async flush(): Promise<void> {
    const { state } = this.job.runtime;
    if (!this.lease) {
      const lease = await state.acquire(partOf(this.instance, 'owner'));
      try {
        await state.commit([this.fence, ...saveInstance(this.instance)]);
        this.fence = unchanged(this.instance);
        this.lease = lease;
      } finally {
        if (!this.lease) await lease?.release();
      }
    }
    const changes = [this.fence, ...this.pending];
    this.pending = [];
    this.pendingBytes = 0;
    await state.commit(changes);
  }
}

/** The changes that clear away a load whose process died. Its source will offer the same input again. */
export function abandonLoad(job: JobDefinition, instance: Instance): Change[] {
  const error = new MuleError(CoreErrors.UNKNOWN, 'The load was cut short, so none of its records were run');
  return undoLoad(failedLoad(job, instance, 'FAILED_LOADING', error));
}

function failedLoad(
  { runtime }: JobDefinition,
  instance: Instance,
  status: Instance['status'],
  error: MuleError,
): Instance {
  return { ...instance, status, endedAt: runtime.clock.now(), error: storeError(error, runtime.secrets) };
}

function undoLoad(failed: Instance): Change[] {
  return [...dropRecords(failed), dropVariables(failed), ...saveInstance(failed)];
}

function repeatedId({ name }: JobDefinition, id: string): MuleError {
  return new MuleError(CoreErrors.UNKNOWN, `Batch job "${name}" already has an instance with the id "${id}"`);
}
