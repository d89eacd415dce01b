import { toText } from '../formats/index.ts';
import type { MaybePromise } from '../values/maybe-promise.ts';
import type { Data } from '../values/value.ts';
import { Semaphore } from './concurrency/semaphore.ts';
import { type ErrorHandler, runGuarded, runInTransaction } from './error-handler.ts';
import { MuleEvent } from './event.ts';
import type { Site } from './location.ts';
import { type MuleError, toMuleError } from './mule-error.ts';
import type { Processor } from './processor.ts';
import { Run } from './run.ts';
import type { Runtime } from './runtime.ts';
import type { Source } from './source.ts';
import type { Transaction } from './transaction.ts';

export interface FlowDefinition {
  readonly name: string;
  readonly site: Site;
  readonly body: Processor;
  readonly isSubFlow?: boolean;
  readonly source?: Source | undefined;
  /** Whether its source starts with the app. The default is yes. */
  readonly startsWithApp?: boolean;
  readonly errorHandler?: ErrorHandler | undefined;
  readonly maxConcurrency?: number | undefined;
  /** Whether its Mule 3 exception strategy ends the redelivery of a message, with REDELIVERY_EXHAUSTED. */
  readonly countsRedeliveries?: boolean;
}

export class Flow {
  readonly name: string;
  readonly definition: FlowDefinition;
  /** A source should take no more work at once than this, so that the backlog stays where it is durable. */
  readonly maxConcurrency: number | undefined;
  private readonly runtime: Runtime;
  private readonly limit: Semaphore | undefined;

  constructor(definition: FlowDefinition, runtime: Runtime) {
    this.name = definition.name;
    this.definition = definition;
    this.maxConcurrency = definition.maxConcurrency;
    this.runtime = runtime;
    this.limit = definition.maxConcurrency ? new Semaphore(definition.maxConcurrency) : undefined;
  }

  /** Whether another event would have to wait. */
  get isBusy(): boolean {
    return this.limit?.isFull ?? false;
  }

  newEvent(payload: Data = null, attributes: Data = null, correlationId?: string): MuleEvent {
    return new MuleEvent(new Run(this.name, correlationId ?? this.generatedId()), payload, attributes);
  }

  private generatedId(): string | undefined {
    const id = this.runtime.correlationIds?.run(new MuleEvent(new Run(this.name)));
    return id === undefined || id instanceof Promise ? undefined : toText(id);
  }

  /**
   * A whole run, as a source begins it: counted as work in flight, reported, and ended by committing what it
   * deferred. It throws the `MuleError` that no handler dealt with, which has been logged.
   * A `transaction` that the source began is committed or rolled back here.
   */
  process(event: MuleEvent, transaction?: Transaction): MaybePromise<void> {
    this.runtime.work.begin();
    this.runtime.events.emit('flow-start', event);
    let result: MaybePromise<void>;
    try {
      result = event.run.scheduled
        ? event.run.withBranches(() => this.execute(event, transaction))
        : this.execute(event, transaction);
    } catch (error) {
      throw this.failed(event, error);
    }
    if (result instanceof Promise || event.run.hasHandovers) return this.awaitEnd(event, result);
    return this.ended(event, undefined);
  }

  /** The processors and their error handler, within someone else's run, as `flow-ref` calls them. */
  execute(event: MuleEvent, transaction?: Transaction): MaybePromise<void> {
    if (this.limit) return this.limit.runEagerly(() => this.runBody(event, transaction));
    return this.runBody(event, transaction);
  }

  private runBody(event: MuleEvent, transaction: Transaction | undefined): MaybePromise<void> {
    const { body, errorHandler, isSubFlow } = this.definition;
    const handler = errorHandler ?? (isSubFlow ? undefined : this.runtime.defaultErrorHandler?.());
    if (transaction) return runInTransaction(body, handler, event, transaction);
    return runGuarded(body, handler, event);
  }

  private async awaitEnd(event: MuleEvent, result: MaybePromise<void>): Promise<void> {
    try {
      await result;
      if (event.run.hasHandovers) await event.run.handOver(this.runtime.state);
    } catch (error) {
      throw this.failed(event, error);
    }
    this.ended(event, undefined);
  }

  private failed(event: MuleEvent, error: unknown): MuleError {
    const failure = toMuleError(error);
    event.run.abandon();
    this.runtime.logError(failure, event);
    this.ended(event, failure);
    return failure;
  }

  private ended(event: MuleEvent, error: MuleError | undefined): void {
    this.runtime.events.emit('flow-end', { flow: this.name, event, error });
    this.runtime.work.end();
  }
}
