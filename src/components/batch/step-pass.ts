import { backOffDelay } from '../../engine/concurrency/back-off.ts';
import { type MuleError, toMuleError } from '../../engine/mule-error.ts';
import type { JobDefinition, StepDefinition } from './definition.ts';
import type { BatchRecord } from './record.ts';
import type { StepRunner } from './step-runner.ts';
import type { StuckRecord } from './stuck-records.ts';

/** So many records in a row that cannot connect are an outage, whatever their errors say. */
const MOST_STUCK_IN_A_ROW = 10;
/** How often a record that alone cannot connect is tried again, with back-off, before it fails. */
const RETRIES = 4;
/** Where order is kept, this many records may be tried to learn whether a stuck one is alone. */
const MOST_OVERTAKINGS = 3;

/** The execution that a pass is part of. */
export interface PassHost {
  readonly runner: StepRunner;
  readonly isInterrupted: boolean;
  /** Lets other blocks run for a moment. Resolves to false if there are none. */
  giveWay(): Promise<boolean>;
}

/** Takes some records through a step's processors. It rejects at an outage, and leaves the rest as they are. */
export class StepPass {
  private readonly job: JobDefinition;
  private readonly step: StepDefinition;
  private readonly host: PassHost;
  private stuck: StuckRecord[] = [];
  private stuckInARow = 0;
  private overtakings = 0;

  constructor(job: JobDefinition, step: StepDefinition, host: PassHost) {
    this.job = job;
    this.step = step;
    this.host = host;
  }

  async run(records: readonly BatchRecord[]): Promise<void> {
    const { host, step } = this;
    for (const record of records) {
      if (host.isInterrupted) return;
      if (record.gathered) continue;
      try {
        const result = host.runner.runRecord(record, step);
        if (result instanceof Promise) await result;
        this.stuckInARow = 0;
      } catch (error) {
        await this.setAside(record, toMuleError(error));
      }
      if (this.stuck.length > 0 && this.keepsOrder) await this.limitOvertaking();
    }
    while (this.stuck.length > 0 && !host.isInterrupted) {
      const mayLearnMore = this.hasLoneRecord || ((await host.giveWay()) && !this.keepsOrder);
      if (this.hasLoneRecord) await this.retryLoneRecords();
      else if (!mayLearnMore) throw this.stuck[0]!.error;
    }
  }

  /** Then as few records as possible may pass a stuck one. */
  private get keepsOrder(): boolean {
    return this.job.maxConcurrency === 1;
  }

  private get hasLoneRecord(): boolean {
    return this.stuck.some(({ isAlone }) => isAlone);
  }

  private async limitOvertaking(): Promise<void> {
    await this.retryLoneRecords();
    if (this.stuck.length === 0) this.overtakings = 0;
    else if (this.overtakings++ === MOST_OVERTAKINGS) throw this.stuck[0]!.error;
  }

  private async setAside(record: BatchRecord, firstError: MuleError): Promise<void> {
    let error: MuleError | undefined = firstError;
    if (this.keepsOrder && this.stuck.length === 0 && !error.details.isInterruption) {
      await this.wait(1);
      if (!this.host.isInterrupted) error = await this.attempt(record);
    }
    if (!error) return;
    if (++this.stuckInARow === MOST_STUCK_IN_A_ROW) throw error;
    this.stuck.push(this.host.runner.stuck.add(record, error));
  }

  private async retryLoneRecords(): Promise<void> {
    const { runner } = this.host;
    let lone = this.stuck.filter(({ isAlone }) => isAlone);
    this.stuck = this.stuck.filter(({ isAlone }) => !isAlone);
    for (let retry = 1; lone.length > 0; retry++) {
      if (retry > 1) await this.wait(retry - 1);
      const stillLone: StuckRecord[] = [];
      for (const earlier of lone) {
        if (this.host.isInterrupted) return;
        const error = await this.attempt(earlier.record);
        runner.stuck.delete(earlier);
        if (!error || this.host.isInterrupted) continue;
        const stuck = runner.stuck.add(earlier.record, error);
        if (stuck.site !== earlier.site) {
          this.stuck.push(stuck);
        } else if (retry < RETRIES) {
          stillLone.push(stuck);
        } else {
          runner.stuck.delete(stuck);
          runner.fail(stuck.record, error);
        }
      }
      lone = stillLone;
    }
  }

  /** Resolves to the connectivity error, if there is one. */
  private async attempt(record: BatchRecord): Promise<MuleError | undefined> {
    try {
      await this.host.runner.runRecord(record, this.step);
      return undefined;
    } catch (error) {
      return toMuleError(error);
    }
  }

  private wait(failures: number): Promise<void> {
    const { clock, stopping } = this.job.runtime;
    return clock.sleep(backOffDelay(failures), stopping);
  }
}
