import { randomUUID } from 'node:crypto';
import type { Change, StateStore } from '../state/store.ts';
import type { MaybePromise } from '../values/maybe-promise.ts';
import { Work } from './concurrency/work.ts';
import type { Site } from './location.ts';

/** State that must become durable together with the work of a run, and not before: a watermark, say. */
export interface Handover {
  changes(): readonly Change[];
  /** Called once: after the changes were committed, or when they have been given up. */
  settled(committed: boolean): void;
  /** The work behind it is done, so it should last even if the run fails. */
  keep?(): void;
  /** The attempt that deferred it has failed, and another will be made. */
  doubt?(): void;
}

/** An item that its source offers again until its end has been recorded. */
export interface PolledItem {
  /** The same on each offer. */
  readonly identity: string;
  /** Changes that tidy up after the run, for the commit that records the item's end. */
  readonly leftovers: Change[];
}

/** A loop that is under way. The handovers of its finished items are those between these counts. */
export interface LoopProgress {
  readonly from: number;
  to: number;
}

class Branches extends Work {
  hasFailed = false;
}

const NO_CHANGES: readonly Change[] = [];
const NO_SCOPES: readonly object[] = [];

/** One execution of a flow, from its source to its end. Every copy of the event shares it. */
export class Run {
  readonly flow: string;
  /** Whether a scheduler or poll began it. */
  scheduled = false;
  /** The conditions on what it stores, so that a node that has been replaced does not write over its successor. */
  fence: readonly Change[] = NO_CHANGES;
  /** Shown in each of its log lines. */
  loggingVariables: Readonly<Record<string, string>> | undefined = undefined;
  /** The outages that its source has logged and is waiting out, so that each attempt does not log them again. */
  knownOutages: Set<string> | undefined = undefined;
  /** The polled item that it is for, if any. */
  item: PolledItem | undefined = undefined;
  /** Set while a batch job that it gave records to has not taken them, so that no mark may move. */
  failedLoad: { readonly job: string; isInOnComplete: boolean } | undefined = undefined;
  /** How many batch jobs it has loaded. */
  loads = 0;
  /** Ways to take back the marks that it has written. */
  undoneByFailedLoad: Map<object, () => Promise<void>> | undefined = undefined;
  /** How many handovers it has been given, the settled ones included. */
  deferred = 0;
  /** The loops that it is in, outside transactions. */
  loops: Set<LoopProgress> | undefined = undefined;
  /** How many parallel scopes it is in. */
  parallelScopes = 0;
  /** The `async` scopes that it has begun, if it is scheduled. */
  branches: Branches | undefined = undefined;
  /** For the run of such a scope: the run that began it. */
  parent: Run | undefined = undefined;
  /** The `async` scopes through which it came about. */
  asyncScopes: readonly object[] = NO_SCOPES;
  /** Whether it is scheduled and has read a key, which may be a mark. */
  readsMarks = false;
  /** Hears of each processor that has waited and then succeeded, as one that connects does. */
  onPassed: ((site: Site) => void) | undefined = undefined;
  private id: string | undefined;
  private handovers: Handover[] | undefined = undefined;

  constructor(flow: string, correlationId?: string) {
    this.flow = flow;
    this.id = correlationId;
  }

  get correlationId(): string {
    this.id ??= randomUUID();
    return this.id;
  }

  get hasHandovers(): boolean {
    return this.handovers !== undefined;
  }

  /** Holds the changes back until the run succeeds, or loads a batch job as its last work. */
  defer(handover: Handover): void {
    this.handovers ??= [];
    this.handovers.push(handover);
    this.deferred++;
  }

  /** The last commit of a batch job's load. */
  async commitLoad(state: StateStore, changes: readonly Change[], isLastWork: boolean): Promise<void> {
    if (isLastWork && !this.branches?.inFlight) await this.handOver(state, changes);
    else await state.commit(this.fenced(changes));
    this.loads++;
  }

  /** At a failure: keeps what the finished items of its loops have deferred. */
  keepLoopProgress(loops: Iterable<LoopProgress> = this.loops ?? []): void {
    // Work that goes on beside a loop mixes its handovers with the loop's.
    if (this.parallelScopes > 0 || this.branches?.inFlight || this.branches?.hasFailed) return;
    for (const { from, to } of loops) for (const handover of this.between(from, to)) handover.keep?.();
  }

  /** For a failed attempt, which began when `deferred` was at `from`. */
  doubtSince(from: number): void {
    for (const handover of this.between(from, this.deferred)) handover.doubt?.();
  }

  private between(from: number, to: number): Handover[] {
    const handovers = this.handovers ?? [];
    const settled = this.deferred - handovers.length;
    return handovers.slice(Math.max(from - settled, 0), Math.max(to - settled, 0));
  }

  /** A run for an `async` scope, which must call `endBranch`. A scheduled run's marks cover its work too. */
  beginBranch(correlationId: string): Run {
    const branch = new Run(this.flow, correlationId);
    if (!this.scheduled) return branch;
    branch.scheduled = true;
    branch.parent = this;
    for (let run: Run | undefined = this; run; run = run.parent) {
      run.branches ??= new Branches();
      run.branches.begin();
    }
    return branch;
  }

  endBranch(hasFailed: boolean): void {
    for (let run = this.parent; run; run = run.parent) {
      run.branches!.hasFailed ||= hasFailed;
      run.branches!.end();
    }
  }

  /** Does its work and then, if its marks have to, waits for its `async` scopes. */
  async withBranches(work: () => MaybePromise<void>): Promise<void> {
    try {
      await work();
    } finally {
      if (this.readsMarks) await this.branches?.idle();
    }
  }

  /** Makes what another run has deferred this run's to commit. */
  takeOver(other: Run): void {
    for (const handover of other.handovers ?? []) this.defer(handover);
    other.handovers = undefined;
  }

  /** Commits what was deferred, in one transaction with `changes`. */
  async handOver(state: StateStore, changes: readonly Change[] = []): Promise<void> {
    if (this.readsMarks && this.branches?.hasFailed) this.abandon();
    const handovers = this.handovers ?? [];
    this.handovers = undefined;
    let committed = false;
    try {
      const all = [...changes, ...handovers.flatMap((handover) => handover.changes())];
      await state.commit(this.fenced(all));
      committed = true;
    } finally {
      for (const handover of handovers) handover.settled(committed);
    }
  }

  fenced(changes: readonly Change[]): readonly Change[] {
    return changes.length === 0 || this.fence.length === 0 ? changes : [...this.fence, ...changes];
  }

  /** Gives up what was deferred, so that the next run starts where this one did. */
  abandon(): void {
    const handovers = this.handovers ?? [];
    this.handovers = undefined;
    for (const handover of handovers) handover.settled(false);
  }
}
