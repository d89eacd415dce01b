import { setMaxListeners } from 'node:events';
import { backOffDelay } from '../engine/concurrency/back-off.ts';
import { STANDBY_CHECK_MS } from '../engine/concurrency/one-node.ts';
import type { Flow } from '../engine/flow.ts';
import type { ScheduleStatus } from '../engine/life-cycle.ts';
import { type MuleError, toMuleError } from '../engine/mule-error.ts';
import type { Runtime } from '../engine/runtime.ts';
import type { Source } from '../engine/source.ts';
import { type Lease, StateConflict } from '../state/store.ts';
import { follow, type Schedule, type Tick } from './schedule.ts';
import { lastTick, leaseOfFlow, noteTick, tickAfter } from './tick-log.ts';

/** The time for which this process runs a source: until it is stopped, or its lease passes to another. */
export interface Term {
  readonly runtime: Runtime;
  readonly flow: Flow;
  readonly lease: Lease;
  /** Aborted when the term is over. */
  readonly signal: AbortSignal;
  /** Tells listeners why work is held up or, given nothing, that it no longer is. */
  setObstacle(error: MuleError | undefined): void;
}

/** What a source does during one term. Nothing here rejects. */
export interface Duty {
  /** One run. It reports its own failure, and resolves to it. */
  tick(): Promise<MuleError | undefined>;
  /** Resolves when the work that ticks left going has ended. */
  settled?(): Promise<void>;
  /** Whether a tick that failed to connect is tried again with back-off, instead of on schedule. */
  readonly retries?: boolean;
  /** Whether a tick may begin during another. */
  readonly overlaps?: boolean;
}

/** A source that runs on a schedule, or when fired, in one process at a time. */
export class ScheduledSource implements Source {
  private readonly runtime: Runtime;
  private readonly schedule: Schedule;
  private readonly takeUp: (term: Term) => Duty;
  private readonly ticks = new Set<Promise<unknown>>();
  private stopper = new AbortController();
  private serving: Promise<void> = Promise.resolve();
  /** Resolves once it is known whether this process has the source. */
  private ready: Promise<void> = Promise.resolve();
  private current: { readonly term: Term; readonly duty: Duty } | undefined = undefined;
  /** When it was last started. */
  private startedAt = 0;
  private obstacle: MuleError | undefined = undefined;
  private status: ScheduleStatus = {
    flow: '',
    phase: 'stopped',
    lastRunAt: undefined,
    nextRunAt: undefined,
    error: undefined,
  };

  constructor(runtime: Runtime, schedule: Schedule, takeUp: (term: Term) => Duty) {
    this.runtime = runtime;
    this.schedule = schedule;
    this.takeUp = takeUp;
  }

  start(flow: Flow): void {
    this.stopper = new AbortController();
    this.status = { ...this.status, flow: flow.name };
    const { signal } = this.stopper;
    const begun = new Promise<void>((ready) => {
      // The work of an earlier start ends first, so that no item runs twice at once.
      this.serving = this.serving.then(() => this.serve(flow, signal, ready)).finally(ready);
    });
    this.ready = this.runtime.work.track(() => begun);
  }

  stop(): void {
    this.stopper.abort();
  }

  async fire(): Promise<void> {
    await this.ready;
    if (!this.current) return;
    const { term, duty } = this.current;
    await this.runtime.work.track(async () => {
      await this.run(term, duty);
      await duty.settled?.();
    });
  }

  private async serve(flow: Flow, stopped: AbortSignal, ready: () => void): Promise<void> {
    this.startedAt = this.runtime.clock.now();
    while (!stopped.aborted) {
      const lease = await this.acquire(flow);
      if (lease) {
        await this.serveTerm(flow, lease, stopped, ready);
        continue;
      }
      this.update({ phase: 'standby', nextRunAt: undefined });
      ready();
      await this.runtime.clock.sleep(STANDBY_CHECK_MS, stopped);
    }
    this.update({ phase: 'stopped', nextRunAt: undefined });
  }

  private async acquire({ name }: Flow): Promise<Lease | undefined> {
    try {
      const lease = await this.runtime.state.acquire(leaseOfFlow(name));
      if (!lease && this.status.phase !== 'standby') {
        this.runtime.log.info('Another process runs this schedule, so this one stands by', name);
      }
      if (lease && this.status.phase === 'standby') {
        this.runtime.log.info('This process now runs the schedule', name);
      }
      this.status = { ...this.status, error: undefined };
      return lease;
    } catch (error) {
      if (!this.status.error) this.runtime.reportFault(error, name);
      this.update({ error: toMuleError(error) });
      return undefined;
    }
  }

  private async serveTerm(flow: Flow, lease: Lease, stopped: AbortSignal, ready: () => void): Promise<void> {
    const { runtime } = this;
    const signal = AbortSignal.any([stopped, lease.lost]);
    setMaxListeners(0, signal);
    const setObstacle = (error: MuleError | undefined): void => {
      this.obstacle = error;
      this.update({});
    };
    const term: Term = { runtime, flow, lease, signal, setObstacle };
    const duty = this.takeUp(term);
    this.current = { term, duty };
    this.obstacle = undefined;
    this.update({ phase: 'waiting', error: undefined });
    ready();
    // Counted from the moment of the stop, so that the app waits for the lease to be given up.
    const over = whenAborted(signal, () => runtime.work.begin());
    if (!runtime.once) void this.keepSchedule(term, duty);
    await over;
    this.current = undefined;
    await Promise.all(this.ticks);
    await duty.settled?.();
    await lease.release();
    runtime.work.end();
  }

  private async keepSchedule(term: Term, duty: Duty): Promise<void> {
    const { state, clock } = this.runtime;
    const reading = (): Promise<Tick | undefined> => lastTick(state, term.flow.name, clock.now());
    const last = state.isShared ? await this.persist(term, reading) : undefined;
    const now = clock.now();
    const first = tickAfter(this.schedule, last, state.isShared ? this.startedAt : now, now);
    if (!first) return;
    const announce = (nextRunAt: number): void => this.update({ nextRunAt });
    await follow(
      this.schedule,
      first,
      clock,
      term.signal,
      (due) => this.runWhenDue(term, duty, due),
      announce,
    );
  }

  /** Tries a request to the state store until it works or the term is over. */
  private async persist<T>(term: Term, request: () => Promise<T>): Promise<T | undefined> {
    const { runtime, signal, flow } = term;
    for (let failures = 0; !signal.aborted; ) {
      try {
        return await request();
      } catch (error) {
        if (error instanceof StateConflict) await term.lease.release();
        if (signal.aborted) break;
        if (failures === 0) runtime.reportFault(error, flow.name);
        this.update({ error: toMuleError(error) });
        await runtime.clock.sleep(backOffDelay(++failures), signal);
      }
    }
    return undefined;
  }

  private async runWhenDue(term: Term, duty: Duty, due: Tick): Promise<void> {
    const { clock } = this.runtime;
    this.status = { ...this.status, nextRunAt: undefined };
    if (duty.overlaps) return void this.run(term, duty, due);
    for (let failures = 1; ; failures++) {
      const error = await this.run(term, duty, failures === 1 ? due : undefined);
      if (!duty.retries || !error?.isConnectivity) return;
      this.update({ nextRunAt: clock.now() + backOffDelay(failures) });
      await clock.sleep(backOffDelay(failures), term.signal);
    }
  }

  /** `due` is given for a tick of the schedule. Once that has been noted it runs, even if a stop has come. */
  private async run(term: Term, duty: Duty, due?: Tick): Promise<MuleError | undefined> {
    while (!duty.overlaps && this.ticks.size > 0) await Promise.all(this.ticks);
    if (term.signal.aborted) return undefined;
    const tick = this.runtime.work.track(async () => {
      this.update({ phase: 'running', lastRunAt: this.runtime.clock.now() });
      const mayRun = !due || !this.runtime.state.isShared || (await this.note(term, due));
      const error = mayRun ? await duty.tick() : undefined;
      this.ticks.delete(tick);
      this.update({ phase: this.ticks.size > 0 ? 'running' : 'waiting', error });
      return error;
    });
    this.ticks.add(tick);
    return tick;
  }

  private async note(term: Term, due: Tick): Promise<boolean> {
    const { runtime, lease, flow } = term;
    const noting = (): Promise<boolean> => noteTick(runtime.state, lease, flow.name, due).then(() => true);
    return (await this.persist(term, noting)) ?? false;
  }

  private update(changes: Partial<ScheduleStatus>): void {
    this.status = { ...this.status, ...changes };
    this.runtime.events.emit('schedule-status', {
      ...this.status,
      error: this.status.error ?? this.obstacle,
    });
  }
}

function whenAborted(signal: AbortSignal, atOnce: () => void): Promise<void> {
  return new Promise((resolve) => {
    const react = (): void => resolve(atOnce());
    if (signal.aborted) react();
    else signal.addEventListener('abort', react, { once: true });
  });
}
