import type { Semaphore } from '../../engine/concurrency/semaphore.ts';
import { type Change, type Lease, StateConflict } from '../../state/store.ts';
import { complete } from './completion.ts';
import type { JobDefinition } from './definition.ts';
import { Execution } from './execution.ts';
import {
  type Counts,
  type Instance,
  isOpen,
  partOf,
  readCounts,
  readInstance,
  unchanged,
} from './instance.ts';
import { JobVariables } from './job-variables.ts';
import { abandonLoad } from './load.ts';
import type { Running } from './settlement.ts';
import { StreamedGroup } from './streaming.ts';

/** A node holds one of an instance's seats while it has blocks in hand. This many can work on it at once. */
const SEATS = 32;

/** Takes one instance as far as this node can. All that it knows comes from the store, which nodes share. */
export class InstanceDriver {
  /** Whether any work has been committed. */
  progressed = false;
  private readonly job: JobDefinition;
  private readonly id: string;
  private readonly slots: Semaphore;
  private variables: JobVariables | undefined = undefined;
  private execution: Execution | undefined = undefined;

  constructor(job: JobDefinition, id: string, slots: Semaphore) {
    this.job = job;
    this.id = id;
    this.slots = slots;
  }

  /** Resolves to whether the instance is over. If not, it is waiting for its load or for another node. */
  async drive(): Promise<boolean> {
    const { state, stopping } = this.job.runtime;
    while (!stopping.aborted) {
      const instance = await this.read();
      if (!instance || !isOpen(instance)) return true;
      const counts = await readCounts(state, instance);
      const moved = this.hasBlocksToRun(instance, counts)
        ? await this.execute(instance, counts)
        : await this.asOwner(instance);
      if (!moved) break;
    }
    return false;
  }

  interrupt(): void {
    this.execution?.interrupt();
  }

  /** Reports progress, and notices what other processes have done: a cancellation, or failed records. */
  async observe(): Promise<void> {
    const { execution } = this;
    const instance = execution && (await this.read());
    if (!execution || !instance) return;
    if (instance.status !== 'EXECUTING') return execution.interrupt();
    const counts = await readCounts(this.job.runtime.state, instance);
    execution.allowFailures(this.failuresLeft(instance, counts));
    if (execution === this.execution) this.reportProgress(instance, counts);
  }

  private read(): Promise<Instance | undefined> {
    return readInstance(this.job.runtime.state, this.job.name, this.id);
  }

  private failuresLeft({ retryOf, forgiven = 0 }: Instance, { failed }: Counts): number {
    const { maxFailedRecords } = this.job;
    return retryOf || maxFailedRecords < 0 ? Number.POSITIVE_INFINITY : maxFailedRecords + forgiven - failed;
  }

  private hasBlocksToRun(instance: Instance, counts: Counts): boolean {
    return counts.queued > 0 && this.failuresLeft(instance, counts) >= 0;
  }

  private async execute(instance: Instance, counts: Counts): Promise<boolean> {
    const running = await this.running(instance);
    for (let number = 0; number < SEATS; number++) {
      const seat = await this.takeSeat(instance, number);
      if (!seat) continue;
      const failuresLeft = this.failuresLeft(instance, counts);
      const execution = new Execution(running, { slots: this.slots, failuresLeft, keepsTime: number === 0 });
      this.execution = execution;
      seat.lost.addEventListener('abort', () => execution.interrupt());
      try {
        if (this.job.runtime.stopping.aborted) return false;
        this.reportProgress(instance, counts);
        await execution.run();
        return execution.progressed;
      } finally {
        this.progressed ||= execution.progressed;
        this.execution = undefined;
        await seat.release();
      }
    }
    return false;
  }

  /** Does what only one node may do. Resolves to whether it is worth looking at the instance again at once. */
  private async asOwner(known: Instance): Promise<boolean> {
    const lease = await this.job.runtime.state.acquire(partOf(known, 'owner'));
    if (!lease) return false;
    try {
      // The last owner may have moved it on just before it let go.
      const instance = await this.read();
      if (instance?.key !== known.key || !isOpen(instance)) return true;
      return await this.conclude(instance, [{ kind: 'hold', lease }, unchanged(instance)]);
    } catch (error) {
      if (error instanceof StateConflict) return true;
      throw error;
    } finally {
      await lease.release();
    }
  }

  private async conclude(instance: Instance, fence: readonly Change[]): Promise<boolean> {
    const { state } = this.job.runtime;
    if (instance.status === 'LOADING') {
      await state.commit([...fence, ...abandonLoad(this.job, instance)]);
      return true;
    }
    let counts = await readCounts(state, instance);
    if (this.hasBlocksToRun(instance, counts)) return true;
    if (counts.queued > 0) {
      // Too many records have failed. The counts are final once every node has put its blocks back.
      if (await this.isAnySeatTaken(instance)) return false;
      counts = await readCounts(state, instance);
    }
    const running = await this.running(instance);
    const streams = counts.held > 0 && this.failuresLeft(instance, counts) >= 0;
    await (streams ? StreamedGroup.runFirst(running, fence) : complete(running, counts, fence));
    return true;
  }

  private takeSeat(instance: Instance, number: number): Promise<Lease | undefined> {
    return this.job.runtime.state.acquire(partOf(instance, `seat/${number}`));
  }

  private async isAnySeatTaken(instance: Instance): Promise<boolean> {
    for (let number = 0; number < SEATS; number++) {
      const seat = await this.takeSeat(instance, number);
      if (!seat) return true;
      await seat.release();
    }
    return false;
  }

  private async running(instance: Instance): Promise<Running> {
    this.variables ??= await JobVariables.read(this.job.runtime.state, instance.retryOf ?? instance);
    return { job: this.job, instance, variables: this.variables };
  }

  private reportProgress({ job, id, total }: Instance, { successful, failed }: Counts): void {
    this.job.runtime.events.emit('batch-progress', { job, instance: id, total, successful, failed });
  }
}
