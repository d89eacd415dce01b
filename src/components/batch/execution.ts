import { setImmediate } from 'node:timers/promises';
import type { Semaphore } from '../../engine/concurrency/semaphore.ts';
import { type Claim, StateConflict } from '../../state/store.ts';
import type { Block } from './block.ts';
import { decodeBlock } from './block-codec.ts';
import { BlockSupply } from './block-supply.ts';
import { isStreaming, type StepDefinition } from './definition.ts';
import { GroupBuffer } from './group-buffer.ts';
import type { BatchRecord } from './record.ts';
import { type Running, Settlement } from './settlement.ts';
import { type PassHost, StepPass } from './step-pass.ts';
import { StepRunner } from './step-runner.ts';

/** How long it starts new blocks before it lets answers and commits in. */
const TIME_SLICE_MS = 25;
/** Groups that end promptly keep few records alive, and those are most of the garbage collector's work. */
const TIME_SLICE_WITH_GROUPS_MS = 2;
/** Blocks that wait for a record that cannot connect let this many others start beyond `maxConcurrency`. */
const MOST_SLOTS_LENT = 3;
const GIVE_WAY_MS = 100;

/** One of the job's `maxConcurrency` lines of work: a block, and those of the groups that its records fill. */
type Task = Set<Block>;

interface OpenBlock {
  readonly claim: Claim;
  /** How many tasks have had records of it in hand, and have not ended. */
  tasks: number;
}

export interface ExecutionOptions {
  readonly slots: Semaphore;
  /** How many more records may fail. */
  readonly failuresLeft: number;
  /** Whether this node is the one that counts the instance's running time. */
  readonly keepsTime: boolean;
}

/**
 * This node's share of an instance's process phase. It takes blocks through the steps in memory until there
 * are none to claim, or it is interrupted. A block stays claimed while its records wait in an aggregator.
 */
export class Execution implements PassHost {
  /** Whether it has committed anything. */
  progressed = false;
  private readonly running: Running;
  private readonly options: ExecutionOptions;
  readonly runner: StepRunner;
  private readonly supply: BlockSupply;
  private readonly buffers: readonly GroupBuffer[];
  private readonly open = new Map<Block, OpenBlock>();
  private failuresLeft: number;
  private interrupted = false;
  private fault: unknown = undefined;
  private tasksStarted = 0;
  private tasksEnded = 0;
  private tasksGivingWay = 0;
  private slotsLent = 0;
  private onTaskEnd: () => void = () => {};
  private timedUpTo: number;

  constructor(running: Running, options: ExecutionOptions) {
    const { runtime, steps } = running.job;
    this.running = running;
    this.options = options;
    this.failuresLeft = options.failuresLeft;
    this.runner = new StepRunner(running, () => this.failuresLeft--);
    this.supply = new BlockSupply(runtime.state, running.instance);
    this.buffers = steps.map(() => new GroupBuffer());
    this.timedUpTo = runtime.clock.now();
  }

  /** Rejects, once all that was done has been committed, if a system or the store was out of reach. */
  async run(): Promise<void> {
    await this.dispatch().catch((error) => this.interrupt(error));
    while (this.tasksEnded < this.tasksStarted) await this.nextTaskEnd();
    await this.settle([...this.open.keys()]);
    await this.supply.close();
    if (this.fault) throw this.fault;
  }

  /** Ends the work after the records in hand. The others go back to the store as they are. */
  interrupt(fault?: unknown): void {
    this.interrupted = true;
    this.fault ??= fault;
  }

  /** Takes account of failures on other nodes. */
  allowFailures(left: number): void {
    this.failuresLeft = Math.min(this.failuresLeft, left);
  }

  get isInterrupted(): boolean {
    return this.interrupted;
  }

  async giveWay(): Promise<boolean> {
    const { clock, stopping } = this.running.job.runtime;
    const { slots } = this.options;
    const lends = this.slotsLent < MOST_SLOTS_LENT;
    const endedBefore = this.tasksEnded;
    this.tasksGivingWay++;
    if (lends) {
      this.slotsLent++;
      slots.release();
    }
    await clock.sleep(GIVE_WAY_MS, stopping);
    if (lends) {
      await slots.acquire();
      this.slotsLent--;
    }
    const othersRun =
      this.tasksEnded > endedBefore || this.tasksStarted - this.tasksEnded > this.tasksGivingWay;
    this.tasksGivingWay--;
    return othersRun;
  }

  /** After too many failures, records finish the step that their block is in, and begin no other. */
  private get mayBeginStep(): boolean {
    return this.failuresLeft >= 0 && !this.interrupted;
  }

  private async dispatch(): Promise<void> {
    const { slots } = this.options;
    const hasGroups = this.running.job.steps.some(({ aggregator }) => aggregator?.size);
    let sliceEnd = 0;
    while (!this.interrupted) {
      if (performance.now() > sliceEnd) {
        await setImmediate();
        sliceEnd = performance.now() + (hasGroups ? TIME_SLICE_WITH_GROUPS_MS : TIME_SLICE_MS);
      }
      await slots.acquire();
      const endedBefore = this.tasksEnded;
      let work: ((task: Task) => Promise<void>) | undefined;
      try {
        const claim = this.mayBeginStep ? await this.supply.next() : undefined;
        const isIdle = endedBefore === this.tasksStarted;
        if (claim) work = (task) => this.runBlock(claim, task);
        else if (isIdle) work = this.shortGroup();
        if (!work && isIdle) return;
      } finally {
        if (!work) slots.release();
      }
      if (work) void this.runTask(work);
      else if (this.tasksEnded === endedBefore) await this.nextTaskEnd();
    }
  }

  /** With nothing left to claim or running, the first group that has any records will get no more. */
  private shortGroup(): ((task: Task) => Promise<void>) | undefined {
    const index = this.buffers.findIndex((buffer) => buffer.length > 0);
    return index < 0 || this.interrupted ? undefined : (task) => this.runGroup(index, task);
  }

  private nextTaskEnd(): Promise<void> {
    return new Promise((resolve) => {
      this.onTaskEnd = resolve;
    });
  }

  private async runTask(work: (task: Task) => Promise<void>): Promise<void> {
    const task: Task = new Set();
    this.tasksStarted++;
    await work(task).catch((error) => this.interrupt(error));
    await this.settle([...task].filter((block) => --this.open.get(block)!.tasks === 0 && isDue(block)));
    this.tasksEnded++;
    this.options.slots.release();
    this.onTaskEnd();
  }

  private async runBlock(claim: Claim, task: Task): Promise<void> {
    let block: Block;
    try {
      block = decodeBlock(claim.value, this.running.job, this.running.variables.vars);
    } catch (error) {
      await this.supply.giveBack([claim]);
      throw error;
    }
    this.open.set(block, { claim, tasks: 1 });
    task.add(block);
    const begunAt = performance.now();
    await this.advance(block.records, 0, task);
    this.supply.noteDuration(performance.now() - begunAt);
  }

  private async advance(records: readonly BatchRecord[], from: number, task: Task): Promise<void> {
    const { steps } = this.running.job;
    // A record that enters a group belongs from then on to whichever task runs that group.
    let inHand = records;
    for (let index = from; index < steps.length && inHand.length > 0 && this.mayBeginStep; index++) {
      const step = steps[index]!;
      const here = inHand.filter((record) => record.step === index && record.status === 'moving');
      await new StepPass(this.running.job, step, this).run(here);
      if (!step.aggregator || this.interrupted) continue;
      this.gather(here, step, index);
      inHand = inHand.filter((record) => record.status === 'moving');
      const size = step.aggregator.size ?? Number.POSITIVE_INFINITY;
      while (this.buffers[index]!.length >= size && !this.interrupted) await this.runGroup(index, task);
    }
  }

  private gather(records: readonly BatchRecord[], step: StepDefinition, index: number): void {
    if (!isStreaming(step)) {
      this.buffers[index]!.add(records.filter((record) => record.gathered));
      return;
    }
    // A streaming aggregator holds the next step back, even for records that are not its own.
    for (const record of records) {
      if (record.status !== 'moving') continue;
      record.status = 'held';
      record.block.changed = true;
    }
  }

  private async runGroup(index: number, task: Task): Promise<void> {
    const aggregator = this.running.job.steps[index]!.aggregator!;
    const group = this.buffers[index]!.take(aggregator.size!);
    for (const { block } of group) {
      if (task.has(block)) continue;
      task.add(block);
      this.open.get(block)!.tasks++;
    }
    await this.runner.runRecords(aggregator, group);
    await this.advance(group, index + 1, task);
  }

  private async settle(blocks: readonly Block[]): Promise<void> {
    if (blocks.length === 0) return;
    const claims = new Map(blocks.map((block) => [block, this.close(block)]));
    const changed = blocks.filter((block) => block.changed);
    try {
      if (changed.length > 0) await this.commit(changed, claims);
      for (const block of changed) claims.delete(block);
    } catch (error) {
      // After a conflict the blocks are another node's, or the instance has been cancelled.
      this.interrupt(error instanceof StateConflict ? undefined : error);
    }
    if (claims.size === 0) return;
    await this.supply.giveBack([...claims.values()]);
    this.supply.noteBegun();
  }

  private close(block: Block): Claim {
    const { claim } = this.open.get(block)!;
    this.open.delete(block);
    if (block.records.some((record) => record.status === 'waiting')) {
      for (const buffer of this.buffers) buffer.evict(block);
    }
    return claim;
  }

  private async commit(blocks: readonly Block[], claims: ReadonlyMap<Block, Claim>): Promise<void> {
    const settlement = new Settlement(this.running);
    let putBack = false;
    for (const block of blocks) {
      settlement.include({ kind: 'ack', claim: claims.get(block)! });
      if (settlement.add(block, 'queued', 'begun')) putBack = true;
    }
    const now = this.running.job.runtime.clock.now();
    if (this.options.keepsTime) settlement.count('elapsedMs', Math.round(now - this.timedUpTo));
    this.timedUpTo = now;
    await settlement.commit();
    this.progressed = true;
    if (putBack) this.supply.noteBegun();
  }
}

/**
 * Whether to commit a block that no task is working on. One that mostly waits for a group stays in memory.
 * Otherwise its waiting records go back to the store, so that they keep few finished ones in flight.
 */
function isDue({ records }: Block): boolean {
  let waiting = 0;
  for (const { status } of records) if (status === 'waiting') waiting++;
  return waiting * 2 <= records.length;
}
