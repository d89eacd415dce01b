import type { MaybePromise } from '../values/maybe-promise.ts';
import type { Flow } from './flow.ts';
import type { Processor } from './processor.ts';

/** Where a flow's events come from. It hands each to `Flow.process`, and acknowledges it only afterwards. */
export interface Source {
  /**
   * Begins to take work. A server that is down is no reason to fail: log it and keep trying.
   * Under `runtime.once`, a source with a schedule does not follow it, and waits for `fire`.
   */
  start(flow: Flow): MaybePromise<void>;
  /** Takes no more work; it may be started again. It need not wait for events in flight: the app does. */
  stop(): MaybePromise<void>;
  /** For schedulers and polls: runs once, now. It reports its own failures, and does not reject. */
  fire?(): Promise<void>;
  /** Set if a caller waits for each event's answer. */
  readonly answersCallers?: boolean;
  /** Set for a one-way Mule 3 endpoint, whose failed messages Mule would deliver again. */
  readonly redelivers?: boolean;
  /** Where a Mule 3 endpoint listens, as `MULE_REPLYTO` spells it. */
  readonly address?: string | undefined;
  /** Wraps the flow's processors, inside its error handler. A redelivery policy sets it. */
  guard?: ((body: Processor) => Processor) | undefined;
}
