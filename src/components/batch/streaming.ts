/** A streaming aggregator: one group of all the records, on one node, once nothing else is left to do. */
import type { Change, Entry } from '../../state/store.ts';
import { SpoolBuilder } from '../../values/spool.ts';
import type { Block } from './block.ts';
import { decodeBlock } from './block-codec.ts';
import { partOf } from './instance.ts';
import { commitPatiently } from './patient-commit.ts';
import { type Running, Settlement } from './settlement.ts';
import { type GroupOutcome, groupItem, StepRunner } from './step-runner.ts';
import { restoreError, type StoredError, storeError } from './stored-error.ts';

const BLOCKS_PER_PAGE = 16;

interface StoredOutcome {
  readonly error?: StoredError | undefined;
  readonly recordErrors: readonly [position: number, error: StoredError][];
}

export class StreamedGroup {
  private readonly running: Running;
  private readonly fence: readonly Change[];
  private readonly runner: StepRunner;
  /** What the keys of this step's held blocks start with. */
  private readonly prefix: string;

  /** Deals with the first step that holds records. Every commit includes `fence`. */
  static async runFirst(running: Running, fence: readonly Change[]): Promise<void> {
    const [first] = await running.job.runtime.state.scan(partOf(running.instance, 'held'), { limit: 1 });
    if (!first) return;
    const group = new StreamedGroup(running, fence, first.key.slice(0, first.key.lastIndexOf('/') + 1));
    const outcome = (await group.storedOutcome()) ?? (await group.aggregate());
    if (outcome) await group.release(outcome);
  }

  private constructor(running: Running, fence: readonly Change[], prefix: string) {
    this.running = running;
    this.fence = fence;
    this.prefix = prefix;
    this.runner = new StepRunner(running);
  }

  /** The outcome is stored before any record moves on, so a restart neither repeats nor splits the group. */
  private async aggregate(): Promise<GroupOutcome | undefined> {
    const { job } = this.running;
    const { stopping, secrets } = job.runtime;
    const payloads = new SpoolBuilder();
    let step: number | undefined;
    for await (const page of this.pages()) {
      for (const record of page.flatMap(({ block }) => block.records)) {
        if (!record.gathered) continue;
        step = record.step;
        payloads.add(groupItem(record.gathered.payload, job.steps[step]!.aggregator!));
      }
      await new Promise(setImmediate);
    }
    if (stopping.aborted) return undefined;
    if (step === undefined) return { error: undefined, recordErrors: new Map() };

    const { aggregator } = job.steps[step]!;
    const outcome = await this.runner.runGroup(aggregator!, payloads.build(), payloads.length);
    const stored: StoredOutcome = {
      error: outcome.error && storeError(outcome.error, secrets),
      recordErrors: [...outcome.recordErrors].map(([position, error]) => [
        position,
        storeError(error, secrets),
      ]),
    };
    await commitPatiently(job, [...this.fence, this.note('outcome', stored)]);
    return outcome;
  }

  private async storedOutcome(): Promise<GroupOutcome | undefined> {
    const stored = await this.noted<StoredOutcome>('outcome');
    if (!stored) return undefined;
    return {
      error: stored.error && restoreError(stored.error),
      recordErrors: new Map(stored.recordErrors.map(([position, error]) => [position, restoreError(error)])),
    };
  }

  private async release(outcome: GroupOutcome): Promise<void> {
    const space = partOf(this.running.instance, 'held');
    let position = (await this.noted<number>('position')) ?? 0;
    for await (const page of this.pages()) {
      const settlement = new Settlement(this.running);
      settlement.include(...this.fence);
      for (const { entry, block } of page) {
        for (const record of block.records) {
          if (record.gathered) this.runner.leaveGroup(record, outcome, position++);
        }
        // The condition keeps a commit that is tried twice from counting twice.
        const { key, value } = entry;
        settlement.include({ kind: 'expect', space, key, value }, { kind: 'remove', space, key });
        settlement.add(block, 'held', 'blocks');
      }
      settlement.include(this.note('position', position));
      await settlement.commit();
    }
  }

  /** Ends early if the app is stopping. */
  private async *pages(): AsyncGenerator<{ entry: Entry; block: Block }[]> {
    const { job, instance, variables } = this.running;
    const { state, stopping } = job.runtime;
    for (let after = this.prefix; !stopping.aborted; ) {
      const found = await state.scan(partOf(instance, 'held'), { after, limit: BLOCKS_PER_PAGE });
      const entries = found.filter(({ key }) => key.startsWith(this.prefix));
      if (entries.length === 0) return;
      yield entries.map((entry) => ({ entry, block: decodeBlock(entry.value, job, variables.vars) }));
      after = entries.at(-1)!.key;
    }
  }

  private note(name: string, value: unknown): Change {
    const space = partOf(this.running.instance, 'streamed');
    return { kind: 'put', space, key: this.prefix + name, value: Buffer.from(JSON.stringify(value)) };
  }

  private async noted<T>(name: string): Promise<T | undefined> {
    const { job, instance } = this.running;
    const entry = await job.runtime.state.get(partOf(instance, 'streamed'), this.prefix + name);
    return entry && JSON.parse(Buffer.from(entry.value).toString());
  }
}
