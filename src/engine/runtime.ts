import { EventEmitter, setMaxListeners } from 'node:events';
import type { HostFunction } from '../dataweave/script.ts';
import { type Clock, systemClock } from '../state/clock.ts';
import type { StateStore } from '../state/store.ts';
import type { MaybePromise } from '../values/maybe-promise.ts';
import { Work } from './concurrency/work.ts';
import type { ErrorHandler } from './error-handler.ts';
import type { MuleEvent } from './event.ts';
import type { Expression } from './expression.ts';
import { FailedList } from './failed/failed-list.ts';
import type { Flow } from './flow.ts';
import type { LifeCycleEvents } from './life-cycle.ts';
import { describeSite } from './location.ts';
import { Logger, LogLevels } from './log.ts';
import { type MuleError, toMuleError } from './mule-error.ts';
import { Secrets } from './settings/secrets.ts';

export type Hook = () => MaybePromise<void>;

/**
 * What every component of one app shares. It exists from loading on, but `check` never starts it:
 * so a component's `create` only builds and registers hooks, and touches no state, file or network.
 */
export class Runtime {
  readonly clock: Clock;
  readonly events = new EventEmitter<LifeCycleEvents>();
  readonly work = new Work();
  readonly secrets = new Secrets();
  readonly logLevels = new LogLevels();
  readonly flows = new Map<string, Flow>();
  /** Functions for DataWeave besides Mule's own, by their full names. MUnit adds its matchers here. */
  readonly scriptFunctions = new Map<string, HostFunction>();
  readonly failed: FailedList = new FailedList(this);
  /** The queues that may hold messages in memory, by their names in the state. */
  readonly localQueues = new Map<string, { depth(): Promise<number> }>();
  /** Run in order, before any source starts. */
  readonly startHooks: Hook[] = [];
  /** Run in reverse order, after the work in flight has ended: the place to close connections. */
  readonly stopHooks: Hook[] = [];
  /** Run before each commit to the state: the place to sync output that was written without waiting. */
  readonly commitHooks: (() => void)[] = [];
  /** Whether this is `run --once`: nothing may wait for ever, and a failure is reported, not retried. */
  once = false;
  defaultErrorHandler: (() => ErrorHandler) | undefined = undefined;

  /** Gives a new run its correlation id, in place of a UUID. */
  correlationIds: Expression | undefined = undefined;
  /** Hides the secrets in a message of the log. */
  maskLog = (message: string): string => this.secrets.mask(message);
  /** How long a stop waits for the work in flight, in milliseconds. */
  gracePeriod = 25_000;
  private readonly stopController = new AbortController();
  private readonly loggers = new Map<string, Logger>();
  private readonly services = new Map<unknown, unknown>();
  private store: StateStore | undefined = undefined;

  constructor(clock: Clock = systemClock) {
    this.clock = clock;
    setMaxListeners(0, this.stopController.signal);
  }

  /** Aborted when the app begins to stop: take no new work, and finish what is in hand. */
  get stopping(): AbortSignal {
    return this.stopController.signal;
  }

  /** There from the start hooks on. */
  get state(): StateStore {
    if (!this.store) throw new Error('The app has not been started');
    return this.store;
  }

  /** Hinny's own messages. */
  get log(): Logger {
    return this.logger('hinny');
  }

  attach(store: StateStore): void {
    this.store = store;
  }

  /** It is never shortened, since that would make work repeat that could have finished. */
  extendGracePeriod(milliseconds: number): void {
    this.gracePeriod = Math.max(milliseconds, this.gracePeriod);
  }

  beginStopping(): void {
    this.stopController.abort();
  }

  onStart(hook: Hook): void {
    this.startHooks.push(hook);
  }

  onStop(hook: Hook): void {
    this.stopHooks.push(hook);
  }

  /** The app's one instance of something that components share, made on first use. */
  service<T>(type: new (runtime: Runtime) => T): T {
    if (!this.services.has(type)) this.services.set(type, new type(this));
    return this.services.get(type) as T;
  }

  logger(category: string): Logger {
    if (!this.loggers.has(category)) this.loggers.set(category, new Logger(category, this));
    return this.loggers.get(category)!;
  }

  /** Logs the error, unless it has been logged. `about` is its event, or the name of its flow. */
  logError(error: MuleError, about: MuleEvent | string): void {
    if (error.logged) return;
    error.logged = true;
    const known = typeof about === 'string' || !error.isConnectivity ? undefined : about.run.knownOutages;
    if (known?.has(error.message)) return;
    known?.add(error.message);
    const place = error.site ? ` in ${describeSite(error.site)}` : '';
    this.log.error(`${error.type}${place}: ${error.message}`, typeof about === 'string' ? about : about.run);
  }

  /** Logs a failure of background work, and counts it against `--once`. */
  reportFault(error: unknown, flow: string): void {
    const failure = toMuleError(error);
    this.logError(failure, flow);
    this.events.emit('fault', { flow, error: failure });
  }
}
