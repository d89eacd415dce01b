import type { App } from '../app/app.ts';
import { endsWithin } from '../engine/concurrency/deadline.ts';
import { MuleEvent } from '../engine/event.ts';
import { describeSite, type Location } from '../engine/location.ts';
import type { LogEntry } from '../engine/log.ts';
import { type MuleError, toMuleError } from '../engine/mule-error.ts';
import type { Processor } from '../engine/processor.ts';
import { Run } from '../engine/run.ts';
import { ASSERTION_ERROR } from './errors.ts';
import type { Problem, TestResult } from './results.ts';
import { Session, TestRecord } from './session.ts';
import { DEFAULT_TIME_OUT, type HookName, Suite, type TestCase } from './suite.ts';
import type { SuiteFile, TestOutline } from './suite-files.ts';
import { judge, problemOf } from './verdict.ts';
import type { Watchdog } from './watchdog.ts';

const MOST_LOG_ENTRIES = 1000;
/** A step is called slow after this long, or after half its time if that comes first. */
const SLOW_MS = 10_000;
/** A time-out that is this late has been kept from firing. */
const STUCK_MS = 3000;
const GRACE_PERIOD_MS = 1000;
const LONGEST_STOP_MS = 10_000;

export type Outcome = Pick<TestResult, 'status' | 'problem' | 'log'>;

/** Hears of the steps of a suite that take long. */
export interface Supervisor {
  readonly watchdog: Watchdog | undefined;
  slow(note: string): void;
  /** Called by the watchdog, in the middle of a script that does not end. */
  stuck(outcome: Outcome): void;
}

/** One loaded app, and the tests of one suite run on it in turn. */
export class SuiteRun {
  private readonly app: App;
  private readonly file: SuiteFile;
  private readonly suite: Suite;
  private readonly session: Session;
  private readonly supervisor: Supervisor;
  private readonly start: Location;
  private beforeSuite: TestRecord | undefined = undefined;
  /** A batch job that has lost a connection tries again later, when its mocks would be gone. */
  private awaitsOutage = false;
  private log: LogEntry[] = [];

  constructor(app: App, file: SuiteFile, supervisor: Supervisor) {
    this.supervisor = supervisor;
    this.app = app;
    this.file = file;
    this.suite = app.runtime.service(Suite);
    this.session = app.runtime.service(Session);
    this.start = { file: file.file, line: 1, column: 1 };
    app.events.on('log', (entry) => {
      if (this.log.push(entry) > MOST_LOG_ENTRIES) this.log.shift();
    });
    app.events.on('fault', ({ error }) => {
      this.noteIfAssertion(error);
      this.awaitsOutage ||= error.isConnectivity;
    });
    app.events.on('flow-end', ({ error }) => this.noteIfAssertion(error));
  }

  /** After a time-out or an outage the app may still be at work, so the next test needs a fresh one. */
  get isSpoilt(): boolean {
    return this.session.admitted !== undefined;
  }

  /** Gives what every test comes to, if the suite cannot or should not run. */
  async open(): Promise<Outcome | undefined> {
    const { config, hooks } = this.suite;
    if (!config) return this.outcome(this.notLoaded(this.start, 'The suite needs a sound <munit:config>'));
    const broken = this.file.hooks.find(({ line }) => !hooks.some(({ site }) => site.location.line === line));
    if (broken) return this.outcome(this.notLoaded(broken, 'A before or after scope could not be loaded'));

    let isIgnored = false;
    const problem = await this.guarded(this.start, DEFAULT_TIME_OUT, async () => {
      isIgnored = await config.ignore(this.newEvent(this.file.file));
      if (isIgnored) return;
      await this.app.start({ sources: false });
      this.beforeSuite = this.session.current;
      await this.runHooks('before-suite', this.newEvent('before-suite'));
      for (const flow of config.startsSources ? this.app.runtime.flows.values() : []) {
        if (flow.definition.startsWithApp ?? true) await this.startIfLoaded(flow.name);
      }
    });
    if (isIgnored) return { status: 'ignored', log: [] };
    return problem && this.outcome(problem);
  }

  async run({ name, location }: TestOutline): Promise<Outcome> {
    this.log = [];
    const test = this.suite.tests.get(name);
    if (test?.site.location.line !== location.line) {
      return this.outcome(this.notLoaded(location, 'The test could not be loaded'));
    }
    const record = new TestRecord(this.beforeSuite);
    this.session.current = record;
    const event = this.newEvent(name);

    let isIgnored = false;
    const problem = await this.guarded(location, test.timeOut, async () => {
      isIgnored = await test.ignore(event);
      if (isIgnored) return undefined;
      await this.runHooks('before-test', event);
      return judge(test, await this.execute(test, event), event);
    });
    if (isIgnored) return { status: 'ignored', log: [] };
    const afterEvent = event.fork(this.newEvent(name).run);
    const later = await this.guarded(location, test.timeOut, () => this.runHooks('after-test', afterEvent));
    record.ending.abort();
    if (this.awaitsOutage) this.session.admitted = new Set();
    return this.outcome(problem ? withUnusedMocks(problem, record) : later);
  }

  /** Gives the failure of an after-suite scope, if there is one. */
  async close(): Promise<Outcome | undefined> {
    this.log = [];
    this.session.current = new TestRecord(this.beforeSuite);
    const afterSuite = (): Promise<undefined> => this.runHooks('after-suite', this.newEvent('after-suite'));
    const problem = this.beforeSuite && (await this.guarded(this.start, DEFAULT_TIME_OUT, afterSuite));
    this.session.admitted = new Set();
    this.session.current.ending.abort();
    this.app.runtime.gracePeriod = GRACE_PERIOD_MS;
    await endsWithin(LONGEST_STOP_MS, this.app.stop());
    return problem && this.outcome(problem);
  }

  /** Resolves to the error that ended the test early. */
  private async execute({ phases, sources }: TestCase, event: MuleEvent): Promise<MuleError | undefined> {
    const flows = await Promise.all(sources.map((source) => source(event)));
    const [first, ...others] = phases;
    try {
      // Sources start once the mocks are in place, so that an eager poll cannot reach the real thing.
      await this.runPhase(first!, event);
      for (const flow of flows) await this.app.resume(flow);
      for (const phase of others) await this.runPhase(phase, event);
      return undefined;
    } catch (error) {
      return toMuleError(error);
    } finally {
      for (const flow of flows.filter((name) => this.app.isSourceRunning(name))) await this.app.pause(flow);
      await this.app.runtime.work.idle();
    }
  }

  private async runPhase(phase: Processor, event: MuleEvent): Promise<void> {
    try {
      await phase(event);
    } catch (error) {
      event.run.abandon();
      throw error;
    }
    if (event.run.hasHandovers) await event.run.handOver(this.app.runtime.state);
    if (!this.isSpoilt) await this.app.runtime.work.idle();
  }

  private async runHooks(name: HookName, event: MuleEvent): Promise<undefined> {
    event.halted = false;
    for (const hook of this.suite.hooks) if (hook.name === name) await this.runPhase(hook.body, event);
  }

  /** A source that could not be loaded has been reported, and matters only to a test that calls it. */
  private async startIfLoaded(flow: string): Promise<void> {
    const { faults } = this.session.current;
    await this.app.resume(flow).catch((error) => {
      if (faults.at(-1) !== error) throw error;
      faults.pop();
    });
  }

  /** Runs a step of the suite to its end or its time-out, and finds what went wrong in it. */
  private async guarded(
    location: Location,
    timeOut: number,
    work: () => Promise<Problem | undefined>,
  ): Promise<Problem | undefined> {
    const record = this.session.current;
    const { supervisor } = this;
    const late = (): Problem => ({
      status: 'error',
      message: `It did not end within ${timeOut} ms: ${this.activityOf(record)}`,
      location,
    });
    const notice = setTimeout(
      () => supervisor.slow(`${this.activityOf(record)}, and may take up to ${timeOut} ms`),
      Math.min(SLOW_MS, timeOut / 2),
    );
    supervisor.watchdog?.arm(timeOut + STUCK_MS, () => supervisor.stuck(this.outcome(late())));

    let problem: Problem | undefined;
    const running = work()
      .catch((error) => problemOf(toMuleError(error), location))
      .then((found) => {
        problem = found;
      });
    const hasEnded = await endsWithin(timeOut, running);
    clearTimeout(notice);
    supervisor.watchdog?.disarm();
    if (!hasEnded) {
      problem = late();
      this.session.admitted = new Set();
      record.ending.abort();
    }
    const [fault] = record.faults.splice(0);
    return fault ? problemOf(fault, location) : problem;
  }

  private activityOf({ busyIn }: TestRecord): string {
    if (busyIn) return `it is in ${describeSite(busyIn)}`;
    if (this.app.phase === 'starting') return 'the app is still starting';
    return 'it waits for background work, such as a batch job or a message that is tried again';
  }

  private newEvent(name: string): MuleEvent {
    const event = new MuleEvent(new Run(name), '');
    this.session.admitted?.add(event.run);
    return event;
  }

  private noteIfAssertion(error: MuleError | undefined): void {
    if (error?.type === ASSERTION_ERROR) this.session.current.faults.push(error);
  }

  /** The first error of the file from that place on is the reason. */
  private notLoaded(location: Location, summary: string): Problem {
    const cause = this.app.project.diagnostics.find(
      ({ severity, file, line }) => severity === 'error' && file === location.file && line >= location.line,
    );
    return {
      status: 'error',
      message: cause ? `${summary}: ${cause.message}` : summary,
      location: cause ?? location,
    };
  }

  private outcome(problem: Problem | undefined): Outcome {
    if (!problem) return { status: 'passed', log: [] };
    const message = this.app.runtime.secrets.mask(problem.message);
    return { status: problem.status, problem: { ...problem, message }, log: [...this.log] };
  }
}

/** A mock that picks nothing, often by an id that has changed, is a common cause. */
function withUnusedMocks(problem: Problem, { mocks, usedMocks }: TestRecord): Problem {
  const notes = mocks
    .filter((mock) => !usedMocks.has(mock))
    .map(({ site, selection }) => `Note: the mock at line ${site.location.line} was not used: ${selection}`);
  return { ...problem, message: [problem.message, ...notes].join('\n') };
}
