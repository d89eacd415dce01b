import { backOffDelay } from '../engine/concurrency/back-off.ts';
import type { MuleError } from '../engine/mule-error.ts';
import type { MaybePromise } from '../values/maybe-promise.ts';
import type { Recorder } from './recorder.ts';
import type { Term } from './scheduled-source.ts';

/** A flow that never waits has touched nothing outside, so this many of its items share one commit. */
const ITEMS_PER_BURST = 200;
const BURST_MS = 20;
/** An item that cannot connect this often, while others get through, is itself at fault. */
const STRIKES = 5;

export interface Job {
  /** Jobs with the same id run one at a time, in order. */
  readonly id: string | undefined;
  /**
   * Runs the item to its end, or gives the connectivity error that stopped it, to be run again later.
   * With `lastTry` such an error ends it as failed. It does not throw.
   */
  run(lastTry: boolean): MaybePromise<MuleError | undefined>;
  /** It will not be run, since the source has stopped. */
  dropped?(): void;
}

interface Setback {
  strikes: number;
  /** How many jobs had ended when this one last failed to connect. */
  endedBefore: number;
}

/** Runs a source's items: so many at once, in order for each id, and with a pause while a system is down. */
export class Dispatcher {
  private readonly term: Term;
  private readonly recorder: Recorder;
  private readonly concurrency: number;
  private readonly setbacks = new Map<Job, Setback>();
  /** For each id that has a job ready or running, the jobs that wait behind it. */
  private readonly followers = new Map<string, Job[]>();
  private ready: Job[] = [];
  private next = 0;
  private unstarted = 0;
  private unended = 0;
  private running = 0;
  private ended = 0;
  private pauses = 0;
  private waits = 0;
  private halted = false;
  private watchers: (() => void)[] = [];

  constructor(term: Term, recorder: Recorder, concurrency: number) {
    this.term = term;
    this.recorder = recorder;
    this.concurrency = concurrency;
    this.halted = term.signal.aborted;
    term.signal.addEventListener('abort', () => this.halt());
  }

  /** Whether it runs no more jobs. What is left stays where it is durable. */
  get isHalted(): boolean {
    return this.halted;
  }

  busyIds(): Iterable<string> {
    return this.followers.keys();
  }

  add(jobs: readonly Job[]): void {
    if (this.halted) {
      for (const job of jobs) job.dropped?.();
      return;
    }
    if (this.unended === 0 && jobs.length > 0) this.term.runtime.work.begin();
    this.unended += jobs.length;
    this.unstarted += jobs.length;
    for (const job of jobs) {
      const queue = job.id === undefined ? undefined : this.followers.get(job.id);
      (queue ?? this.ready).push(job);
      if (!queue && job.id !== undefined) this.followers.set(job.id, []);
    }
    this.pump();
  }

  /** Resolves when every job has started, and few enough are held up for more to be fetched. */
  room(): Promise<void> {
    return this.until(() => this.halted || (this.unstarted === 0 && this.setbacks.size <= this.concurrency));
  }

  idle(): Promise<void> {
    return this.until(() => this.unended === 0);
  }

  private async until(holds: () => boolean): Promise<void> {
    while (!holds()) await new Promise<void>((wake) => this.watchers.push(wake));
  }

  private get canStart(): boolean {
    // After a pause, one job finds out whether the system is back.
    const limit = this.pauses > 0 ? 1 : this.concurrency;
    return this.waits === 0 && this.running < limit && this.next < this.ready.length;
  }

  private pump(): void {
    const burstEnds = performance.now() + BURST_MS;
    let burst = 0;
    while (this.canStart) {
      if (!this.start(this.ready[this.next++]!)) continue;
      if (++burst === ITEMS_PER_BURST || performance.now() > burstEnds) break;
    }
    if (burst > 0) void this.holdFor(this.recorder.flushed());
    if (this.next === this.ready.length || this.next > 4096) {
      this.ready = this.ready.slice(this.next);
      this.next = 0;
    }
    if (this.watchers.length > 0) for (const wake of this.watchers.splice(0)) wake();
  }

  /** Returns whether the job ran without waiting. */
  private start(job: Job): boolean {
    const setback = this.setbacks.get(job);
    if (!setback) this.unstarted--;
    const result = job.run((setback?.strikes ?? 0) >= STRIKES && setback!.endedBefore < this.ended);
    if (!(result instanceof Promise)) {
      this.conclude(job, result);
      return true;
    }
    this.running++;
    void result.then((obstacle) => {
      this.running--;
      this.conclude(job, obstacle);
      this.pump();
    });
    return false;
  }

  private conclude(job: Job, obstacle: MuleError | undefined): void {
    if (obstacle) {
      this.putBack(job, obstacle);
      return;
    }
    this.ended++;
    if (this.pauses > 0 && this.waits === 0) this.recover();
    if (this.setbacks.size > 0) this.setbacks.delete(job);
    if (job.id !== undefined) {
      const follower = this.followers.get(job.id)?.shift();
      if (follower) this.ready.push(follower);
      else this.followers.delete(job.id);
    }
    this.countOut(1);
  }

  private putBack(job: Job, obstacle: MuleError): void {
    const { runtime, signal, flow } = this.term;
    const setback = this.setbacks.get(job) ?? { strikes: 0, endedBefore: this.ended };
    if (setback.endedBefore < this.ended) setback.strikes++;
    setback.endedBefore = this.ended;
    this.setbacks.set(job, setback);
    // Where order is not asked for, the others go first, in case the fault lies with this item.
    if (this.concurrency === 1) this.ready.splice(this.next, 0, job);
    else this.ready.push(job);
    if (runtime.once || this.halted) {
      this.halt();
      return;
    }
    if (this.pauses > 0 && this.waits > 0) return;
    if (this.pauses === 0) {
      runtime.log.warn('Paused until the connection is back. No item is lost.', flow.name);
    }
    this.term.setObstacle(obstacle);
    void this.holdFor(runtime.clock.sleep(backOffDelay(++this.pauses), signal));
  }

  private recover(): void {
    this.pauses = 0;
    this.term.setObstacle(undefined);
    this.term.runtime.log.info('Items are getting through again', this.term.flow.name);
  }

  /** Starts nothing until `wait` resolves, or ever again if it gives false. */
  private async holdFor(wait: Promise<unknown>): Promise<void> {
    this.waits++;
    if ((await wait) === false) this.halt();
    this.waits--;
    this.pump();
  }

  halt(): void {
    this.halted = true;
    const waiting = [...this.ready.splice(this.next), ...[...this.followers.values()].flat()];
    this.followers.clear();
    for (const job of waiting) job.dropped?.();
    this.countOut(waiting.length);
    for (const wake of this.watchers.splice(0)) wake();
  }

  private countOut(jobs: number): void {
    this.unended -= jobs;
    if (this.unended === 0 && jobs > 0) this.term.runtime.work.end();
  }
}
