import type { BatchScope } from '../../engine/event.ts';
import type { MuleError } from '../../engine/mule-error.ts';
import type { Run } from '../../engine/run.ts';
import type { Variables } from '../../engine/variables.ts';
import type { Data } from '../../values/value.ts';
import type { Block } from './block.ts';

export const NO_ERRORS: ReadonlyMap<string, MuleError> = new Map();

/** What a record takes from step to step. */
export interface RecordState {
  readonly payload: Data;
  readonly vars: Variables;
  readonly recordVars: Variables;
}

export class BatchRecord implements BatchScope {
  readonly block: Block;
  /** Its place in the job's input, from 1. */
  readonly number: number;
  /** As it entered its current step. */
  state: RecordState;
  /** As the step's processors left it. Set only while the step's aggregator has yet to deal with it. */
  gathered: RecordState | undefined = undefined;
  /** The runs of its steps that have deferred changes, which are committed with the record. */
  deferring: Run[] | undefined = undefined;
  /** The index of its current step. */
  step = 0;
  /** `waiting` is for its group to fill; `held` is until a streaming aggregator has run. */
  status: 'moving' | 'waiting' | 'held' | 'done' = 'moving';
  stepErrors: ReadonlyMap<string, MuleError> = NO_ERRORS;

  constructor(block: Block, number: number, state: RecordState) {
    this.block = block;
    this.number = number;
    this.state = state;
  }

  get hasFailed(): boolean {
    return this.stepErrors.size > 0;
  }
}

/** A record's first failure, which puts it on the failed list. */
export interface RecordFailure {
  readonly number: number;
  readonly step: string;
  readonly state: RecordState;
  readonly error: MuleError;
}
