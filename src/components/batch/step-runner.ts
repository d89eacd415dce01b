/** Runs the app's processors on a record or a group. A connectivity error is thrown; any other fails records. */
import type { MuleEvent } from '../../engine/event.ts';
import { type MuleError, toMuleError } from '../../engine/mule-error.ts';
import { Run } from '../../engine/run.ts';
import { Variables } from '../../engine/variables.ts';
import { readContent } from '../../formats/index.ts';
import { detached } from '../../mel/runtime/edit.ts';
import { Content } from '../../values/content.ts';
import type { MaybePromise } from '../../values/maybe-promise.ts';
import type { Data, DwArray, Value } from '../../values/value.ts';
import { type AggregatorDefinition, policyAccepts, type StepDefinition } from './definition.ts';
import { EditableRecords } from './editable-records.ts';
import { type BatchRecord, NO_ERRORS, type RecordState } from './record.ts';
import type { Running } from './settlement.ts';
import { StuckRecords } from './stuck-records.ts';

export interface GroupOutcome {
  /** What the aggregator threw, which fails all its records. */
  readonly error: MuleError | undefined;
  /** By position in the group. */
  readonly recordErrors: ReadonlyMap<number, MuleError>;
}

export class StepRunner {
  readonly stuck = new StuckRecords();
  private readonly running: Running;
  private readonly onFailure: () => void;
  private readonly logged = new Set<string>();

  /** `onFailure` is called for each record that fails for the first time. */
  constructor(running: Running, onFailure: () => void = () => {}) {
    this.running = running;
    this.onFailure = onFailure;
  }

  runRecord(record: BatchRecord, step: StepDefinition): MaybePromise<void> {
    if (!policyAccepts(step, record.hasFailed)) return record.block.moveOn(record);
    const event = this.eventFor(record);
    try {
      const accepted = step.acceptExpression ? step.acceptExpression(event) : true;
      const result =
        accepted instanceof Promise
          ? accepted.then((answer) => this.process(record, step, event, answer))
          : this.process(record, step, event, accepted);
      if (result instanceof Promise) return result.catch((error) => this.fail(record, blame(error, event)));
    } catch (error) {
      this.fail(record, blame(error, event));
    }
  }

  /** Runs a group of a fixed size, and ends the step for its records. */
  async runRecords(aggregator: AggregatorDefinition, group: readonly BatchRecord[]): Promise<void> {
    const payloads = group.map((record) => groupItem(record.gathered!.payload, aggregator));
    const records = this.running.job.mel && new EditableRecords(group, payloads);
    const outcome = await this.runGroup(aggregator, payloads, group.length, records?.list);
    records?.applyEdits();
    let position = 0;
    for (const record of group) this.leaveGroup(record, outcome, position++);
  }

  async runGroup(
    { body }: AggregatorDefinition,
    payloads: DwArray,
    size: number,
    records?: DwArray,
  ): Promise<GroupOutcome> {
    const recordErrors = new Map<number, MuleError>();
    const event = this.running.variables.newEvent(this.newRun(), payloads);
    if (records && event.variable('records') === undefined) event.setVariable('records', records);
    const failRecord = (position: number, error: MuleError): void => void recordErrors.set(position, error);
    event.batch = { stepErrors: NO_ERRORS, group: { size, payloads, failRecord } };
    try {
      await body(event);
      await event.run.handOver(this.running.job.runtime.state);
      return { error: undefined, recordErrors };
    } catch (error) {
      return { error: blame(error, event), recordErrors };
    }
  }

  /** Ends the step for a record that was at `position` in its group. */
  leaveGroup(record: BatchRecord, outcome: GroupOutcome, position: number): void {
    const error = outcome.recordErrors.get(position) ?? outcome.error;
    if (error) this.fail(record, error);
    else record.block.pass(record, record.gathered!);
  }

  private newRun(): Run {
    return new Run(this.running.job.flow, this.running.instance.correlationId);
  }

  private eventFor(record: BatchRecord): MuleEvent {
    const { payload, vars, recordVars } = this.running.job.mel?.editsInPlace
      ? copyOf(record.state)
      : record.state;
    const event = this.running.variables.newEvent(this.newRun(), payload);
    event.vars = vars;
    if (recordVars !== event.properties.record) {
      event.properties = { ...event.properties, record: recordVars };
    }
    event.batch = record;
    event.run.onPassed = this.stuck.witness();
    return event;
  }

  private process(
    record: BatchRecord,
    step: StepDefinition,
    event: MuleEvent,
    accepted: boolean,
  ): MaybePromise<void> {
    if (!accepted) return record.block.moveOn(record);
    const result = step.body(event);
    if (result instanceof Promise) return result.then(() => this.processed(record, step, event));
    return this.processed(record, step, event);
  }

  private processed(record: BatchRecord, step: StepDefinition, event: MuleEvent): void {
    if (event.run.hasHandovers) record.deferring = [...(record.deferring ?? []), event.run];
    if (event.halted) {
      record.block.moveOn(record);
      return;
    }
    const vars = this.running.job.mel ? record.state.vars : event.vars;
    const state = { payload: event.payload, vars, recordVars: event.properties.record };
    if (step.aggregator) record.block.gather(record, state);
    else record.block.pass(record, state);
  }

  fail(record: BatchRecord, error: MuleError): void {
    const { job } = this.running;
    const step = job.steps[record.step]!.name;
    const place = error.site ? ` at ${error.site.location.file}:${error.site.location.line}` : '';
    const kind = `in step "${step}" of batch job "${job.name}" with ${error.type}${place}`;
    if (!this.logged.has(kind)) {
      this.logged.add(kind);
      job.runtime.log.error(`Record ${record.number} failed ${kind}: ${error.message}`, this.newRun());
    }
    if (!record.hasFailed) this.onFailure();
    record.block.fail(record, error);
  }
}

/** A record's payload as an item of its aggregator's. As in Mule, content loses its type unless asked. */
export function groupItem(payload: Data, { preserveMimeTypes }: AggregatorDefinition): Value {
  if (!(payload instanceof Content)) return payload;
  return preserveMimeTypes ? readContent(payload) : payload.body;
}

/** So that a record that fails can be kept as it entered the step. */
function copyOf({ payload, vars, recordVars }: RecordState): RecordState {
  const { names, data } = recordVars;
  return { payload: detached(payload), vars, recordVars: new Variables(names, data.map(detached)) };
}

/** The error to hold against the records. A system that is out of reach is not their fault. */
function blame(error: unknown, { run }: MuleEvent): MuleError {
  run.abandon();
  const failure = toMuleError(error);
  if (failure.isConnectivity) throw failure;
  return failure;
}
