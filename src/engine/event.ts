import type { Bindings } from '../dataweave/script.ts';
import { objectOf } from '../values/object.ts';
import type { Data, DwArray } from '../values/value.ts';
import { errorValue } from './bindings/error-value.ts';
import type { LogSubject } from './log.ts';
import { type Message, messageValue } from './message.ts';
import type { MuleError } from './mule-error.ts';
import type { Run } from './run.ts';
import type { Transaction } from './transaction.ts';
import { Variables } from './variables.ts';

/** What a Mule 3 message carries besides its payload and flow variables (which are `vars`). */
export interface PropertyScopes {
  readonly inbound: Variables;
  readonly outbound: Variables;
  readonly session: Variables;
  readonly record: Variables;
  readonly inboundAttachments: Variables;
  readonly outboundAttachments: Variables;
}

export const NO_PROPERTIES: PropertyScopes = {
  inbound: Variables.NONE,
  outbound: Variables.NONE,
  session: Variables.NONE,
  record: Variables.NONE,
  inboundAttachments: Variables.NONE,
  outboundAttachments: Variables.NONE,
};

/** The records that an aggregator has gathered, in the order of its payload. */
export interface RecordGroup {
  readonly size: number;
  readonly payloads: DwArray;
  /** Fails the record at a position, counted from 0, and leaves the event and the other records be. */
  failRecord(position: number, error: MuleError): void;
}

/** What processors inside a batch job can know of, and do to, the records that the event stands for. */
export interface BatchScope {
  /** The current record's errors in earlier steps, by step name, oldest first. */
  readonly stepErrors: ReadonlyMap<string, MuleError>;
  /** Present inside an aggregator. Connectors reach it through `groupBehind`. */
  readonly group?: RecordGroup | undefined;
}

export const EVENT_NAMES = [
  'payload',
  'attributes',
  'vars',
  'error',
  'message',
  'correlationId',
  'flow',
] as const;

/**
 * What passes through a flow. Processors change it in place, so an error handler sees it as it was at the
 * failure. Whoever needs a private copy (a route, a `target`) calls `fork`.
 */
export class MuleEvent implements Message, Bindings {
  payload: Data;
  attributes: Data;
  vars: Variables = Variables.NONE;
  properties: PropertyScopes = NO_PROPERTIES;
  /** Set inside an error handler. */
  error: MuleError | undefined = undefined;
  transaction: Transaction | undefined = undefined;
  batch: BatchScope | undefined = undefined;
  /** Set by a Mule 3 filter: the rest of the flow is skipped, without an error. */
  halted = false;
  /** How many flow references deep it is. */
  depth = 0;
  /** Set in a processor that is not the last work of its run. See `last-work.ts`. */
  hasWorkAhead = false;
  /** The flow, other than a sub-flow, that a reference has taken it into. */
  calledFlow: string | undefined = undefined;
  /** The span that it is in, while traces are on. */
  span: unknown = undefined;
  /** Set inside `tracing:with-correlation-id`. */
  scopedCorrelationId: string | undefined = undefined;
  readonly run: Run;

  constructor(run: Run, payload: Data = null, attributes: Data = null) {
    this.run = run;
    this.payload = payload;
    this.attributes = attributes;
  }

  get correlationId(): string {
    return this.scopedCorrelationId ?? this.run.correlationId;
  }

  /** What a log line about this event shows. */
  get logSubject(): LogSubject {
    const { run, scopedCorrelationId: correlationId } = this;
    return correlationId === undefined
      ? run
      : { flow: run.flow, correlationId, loggingVariables: run.loggingVariables };
  }

  /** A copy. Work that outlives the run, as `async` does, passes a run of its own. */
  fork(run: Run = this.run): MuleEvent {
    const copy = new MuleEvent(run);
    copy.adopt(this);
    copy.error = this.error;
    copy.depth = this.depth;
    copy.hasWorkAhead = this.hasWorkAhead;
    copy.scopedCorrelationId = this.scopedCorrelationId;
    copy.span = this.span;
    copy.calledFlow = this.calledFlow;
    if (run === this.run) {
      copy.transaction = this.transaction;
      copy.batch = this.batch;
    } else run.loggingVariables ??= this.run.loggingVariables;
    return copy;
  }

  /** Takes over the message and variables of another event, usually a fork that has done its work. */
  adopt(other: MuleEvent): void {
    this.payload = other.payload;
    this.attributes = other.attributes;
    this.vars = other.vars;
    this.properties = other.properties;
    this.halted = other.halted;
  }

  /** `undefined` removes the variable. */
  setVariable(name: string, data: Data | undefined): void {
    this.vars = this.vars.with(name, data);
  }

  variable(name: string): Data | undefined {
    return this.vars.get(name);
  }

  binding(name: string): Data {
    switch (name) {
      case 'payload':
        return this.payload;
      case 'attributes':
        return this.attributes;
      case 'vars':
        return this.vars.toObject();
      case 'error':
        return this.error ? errorValue(this.error) : null;
      case 'message':
        return messageValue(this);
      case 'correlationId':
        return this.correlationId;
      case 'flow':
        return objectOf({ name: this.run.flow });
      default:
        return null;
    }
  }
}
