import type { MuleEvent } from './event.ts';
import type { FailedItemSummary } from './failed/failed-list.ts';
import type { LogEntry } from './log.ts';
import type { MuleError } from './mule-error.ts';

export interface BatchCounts {
  readonly job: string;
  readonly instance: string;
  readonly total: number;
  readonly successful: number;
  readonly failed: number;
}

/** Where a scheduler or a polling source stands. Times are in milliseconds since the epoch. */
export interface ScheduleStatus {
  readonly flow: string;
  /** On `standby`, another process that shares the state runs it. */
  readonly phase: 'waiting' | 'running' | 'standby' | 'stopped';
  readonly lastRunAt: number | undefined;
  readonly nextRunAt: number | undefined;
  /** Why its last run failed, or why its items are held up. */
  readonly error: MuleError | undefined;
}

/** Everything that an app tells the outside world. Logs, summaries and metrics are all listeners. */
export interface LifeCycleEvents {
  log: [LogEntry];
  /** A source, or a trigger, begins a run. The same event comes with its `flow-end`. */
  'flow-start': [MuleEvent];
  'flow-end': [{ readonly flow: string; readonly event: MuleEvent; readonly error: MuleError | undefined }];
  /** An on-error-continue dealt with an error, so its flow went on as a success. */
  'error-handled': [{ readonly flow: string; readonly error: MuleError }];
  /** Work that no flow stands for has failed: a poll, a connection, an `async` scope, an on-complete phase. */
  fault: [{ readonly flow: string; readonly error: MuleError }];
  'schedule-status': [ScheduleStatus];
  /** A listener has lost its broker or, with no error, has reached it. */
  'listener-status': [{ readonly flow: string; readonly error: MuleError | undefined }];
  'item-failed': [FailedItemSummary];
  'batch-progress': [BatchCounts];
  'batch-end': [BatchCounts & { readonly status: string; readonly elapsedMs: number }];
}
