import type { Parking } from '../../engine/failed/failed-list.ts';
import { Run } from '../../engine/run.ts';
import type { Change } from '../../state/store.ts';
import type { Block } from './block.ts';
import { encodeBegun } from './block-codec.ts';
import type { JobDefinition } from './definition.ts';
import { addTo, type Instance, partOf, sortable, stepCounter } from './instance.ts';
import type { JobVariables } from './job-variables.ts';
import { commitPatiently } from './patient-commit.ts';
import type { BatchRecord } from './record.ts';
import { parkRecord } from './retries.ts';

/** An instance that is being worked on. */
export interface Running {
  readonly job: JobDefinition;
  readonly instance: Instance;
  readonly variables: JobVariables;
}

/**
 * One commit that takes blocks from where they were, counts what happened to their records, lists the
 * failed ones, and stores the unfinished ones as they now are. So every record is always in one place.
 */
export class Settlement {
  private readonly running: Running;
  private readonly run: Run;
  private readonly changes: Change[] = [];
  private readonly counts = new Map<string, number>();
  private readonly parkings: Parking[] = [];

  constructor(running: Running) {
    this.running = running;
    this.run = new Run(running.job.flow);
  }

  include(...changes: Change[]): void {
    this.changes.push(...changes);
  }

  count(counter: string, amount: number): void {
    if (amount !== 0) this.counts.set(counter, (this.counts.get(counter) ?? 0) + amount);
  }

  /** The caller includes the change that removes the block. Returns whether any record went to `queue`. */
  add(block: Block, from: 'queued' | 'held', queue: 'blocks' | 'begun'): boolean {
    const { job, instance } = this.running;
    this.count(from, -block.records.length);
    this.count('failed', block.failures.length);
    for (const [index, { name }] of job.steps.entries()) {
      this.count(stepCounter(name, 'successful'), block.passed[index]!);
      this.count(stepCounter(name, 'failed'), block.failed[index]!);
    }
    for (const failure of block.failures) this.parkings.push(parkRecord(this.running, failure));

    const held: BatchRecord[] = [];
    const unfinished: BatchRecord[] = [];
    let successful = 0;
    for (const record of block.records) {
      if (record.deferring) for (const run of record.deferring) this.run.takeOver(run);
      if (record.status !== 'done') (record.status === 'held' ? held : unfinished).push(record);
      else if (!record.hasFailed) successful++;
    }
    this.count('successful', successful);
    this.hold(held);
    if (unfinished.length === 0) return false;
    this.count('queued', unfinished.length);
    this.include({ kind: 'enqueue', queue: partOf(instance, queue), value: this.encode(unfinished) });
    return true;
  }

  async commit(): Promise<void> {
    const { job, instance } = this.running;
    const changes = [
      ...this.changes,
      ...this.parkings.flatMap((parking) => parking.changes),
      ...[...this.counts].map(([counter, amount]) => addTo(instance, counter, amount)),
    ];
    await commitPatiently(job, changes, this.run);
    for (const parking of this.parkings) parking.announce();
  }

  /** Keys sort by step and then by place in the input, which is the order that the aggregator sees. */
  private hold(records: readonly BatchRecord[]): void {
    const { job, instance } = this.running;
    this.count('held', records.length);
    const stepOf = ({ step, gathered }: BatchRecord): number => (gathered ? step : step - 1);
    for (const step of new Set(records.map(stepOf))) {
      const part = records.filter((record) => stepOf(record) === step);
      const key = `${sortable(step, 3)}/${job.steps[step]!.name}/${sortable(part[0]!.number)}`;
      this.include({ kind: 'put', space: partOf(instance, 'held'), key, value: this.encode(part) });
    }
  }

  private encode(records: readonly BatchRecord[]): Uint8Array {
    return encodeBegun(records, this.running.job, this.running.variables.vars);
  }
}
