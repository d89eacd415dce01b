import { CoreErrors } from '../../engine/error-type.ts';
import { MuleError } from '../../engine/mule-error.ts';
import { policyAccepts, type StepDefinition } from './definition.ts';
import type { BatchRecord, RecordFailure, RecordState } from './record.ts';

/** Records that leave the store together, and what has become of them since. It is committed as a whole. */
export class Block {
  readonly records: BatchRecord[] = [];
  readonly failures: RecordFailure[] = [];
  /** How many records each step has passed and failed. */
  readonly passed: number[];
  readonly failed: number[];
  /** Whether there is anything to commit. */
  changed = false;
  private readonly steps: readonly StepDefinition[];
  private readonly lastStepForSound: number;
  private readonly lastStepForFailed: number;

  constructor(steps: readonly StepDefinition[]) {
    this.steps = steps;
    this.passed = steps.map(() => 0);
    this.failed = steps.map(() => 0);
    this.lastStepForSound = steps.findLastIndex((step) => policyAccepts(step, false));
    this.lastStepForFailed = steps.findLastIndex((step) => policyAccepts(step, true));
  }

  /** The record has been through the step's processors, and now belongs to its aggregator. */
  gather(record: BatchRecord, state: RecordState): void {
    record.gathered = state;
    this.changed = true;
  }

  pass(record: BatchRecord, state: RecordState): void {
    this.passed[record.step]!++;
    record.state = state;
    this.moveOn(record);
  }

  fail(record: BatchRecord, error: MuleError): void {
    this.failed[record.step]!++;
    this.noteFailure(record, this.steps[record.step]!.name, error);
    for (const run of record.deferring ?? []) run.abandon();
    // Later steps see what the aggregator saw, but a retry starts from the top of the step.
    record.state = record.gathered ?? record.state;
    this.moveOn(record);
  }

  /** For a record that was stored by an earlier version of the app. */
  failForMissingStep(record: BatchRecord, step: string): void {
    const advice = 'Give a step that name again, then retry the record';
    const error = new MuleError(CoreErrors.ROUTING, `The job no longer has a step "${step}". ${advice}`);
    this.noteFailure(record, step, error);
    record.status = 'done';
    this.changed = true;
  }

  /** Sends the record to the next step, or ends it if no later step could take it. */
  moveOn(record: BatchRecord): void {
    const last = record.hasFailed ? this.lastStepForFailed : this.lastStepForSound;
    record.gathered = undefined;
    record.status = ++record.step > last ? 'done' : 'moving';
    this.changed = true;
  }

  private noteFailure(record: BatchRecord, step: string, error: MuleError): void {
    if (!record.hasFailed) this.failures.push({ number: record.number, step, state: record.state, error });
    record.stepErrors = new Map(record.stepErrors).set(step, error);
  }
}
