import type { MuleEvent } from '../engine/event.ts';
import type { ScheduleStatus } from '../engine/life-cycle.ts';
import type { MuleError } from '../engine/mule-error.ts';
import { History } from './history.ts';
import type { Measures } from './views.ts';

export const DURATION_BOUNDS_MS = [
  1,
  5,
  25,
  100,
  500,
  2500,
  10_000,
  60_000,
  600_000,
  Number.POSITIVE_INFINITY,
];
const HISTORY_SECONDS = 60;

/** What is known of one flow's runs and of its source. */
export class FlowRecord {
  runs = 0;
  failures = 0;
  handledErrors = 0;
  faults = 0;
  failedItems = 0;
  totalMs = 0;
  /** How many runs fell under each bound, and over the one before it. */
  readonly durations: number[] = DURATION_BOUNDS_MS.map(() => 0);
  readonly history = new History(HISTORY_SECONDS);
  failuresInARow = 0;
  lastFailure: MuleError | undefined = undefined;
  schedule: ScheduleStatus | undefined = undefined;
  /** Why its listener cannot reach the broker. */
  listenerError: MuleError | undefined = undefined;
  /** These two are as exact as samples are frequent. */
  lastRunAt: number | undefined = undefined;
  lastProgressAt: number;
  private readonly began = new Map<MuleEvent, number>();
  private sampled: { readonly at: number; readonly runs: number; readonly steps: number };

  constructor(now: number) {
    this.lastProgressAt = now;
    this.sampled = { at: now, runs: 0, steps: 0 };
  }

  get isBusy(): boolean {
    return this.began.size > 0 || this.schedule?.phase === 'running';
  }

  get measures(): Measures {
    const { runs, failures, totalMs } = this;
    return { calls: runs, errors: failures, inFlight: this.began.size, meanMs: runs && totalMs / runs };
  }

  begin(event: MuleEvent): void {
    this.began.set(event, performance.now());
  }

  end(event: MuleEvent, error: MuleError | undefined): void {
    const elapsedMs = performance.now() - this.began.get(event)!;
    this.began.delete(event);
    this.runs++;
    this.totalMs += elapsedMs;
    let bucket = 0;
    while (elapsedMs > DURATION_BOUNDS_MS[bucket]!) bucket++;
    this.durations[bucket]!++;
    this.failuresInARow = error ? this.failuresInARow + 1 : 0;
    if (!error) return;
    this.failures++;
    this.lastFailure = error;
  }

  /** `steps` is how many calls of its processors have ended. */
  sample(now: number, steps: number): void {
    const { runs, sampled } = this;
    this.history.add(runs - sampled.runs, sampled.at, now);
    if (runs > sampled.runs) this.lastRunAt = now;
    if (!this.isBusy || runs > sampled.runs || steps > sampled.steps) this.lastProgressAt = now;
    this.sampled = { at: now, runs, steps };
  }
}
