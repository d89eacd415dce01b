import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import type { App } from '../app/app.ts';
import { type AppOptions, loadApp } from '../app/load.ts';
import type { Interceptor } from '../engine/processor.ts';
import type { Diagnostic } from '../project/diagnostics.ts';
import { type Layout, locate } from '../project/files/layout.ts';
import { DataError } from '../values/data-error.ts';
import { type MavenSettings, mavenSettingsOf } from './maven.ts';
import { freePorts } from './ports.ts';
import { Coverage, type TestResult } from './results.ts';
import { Session } from './session.ts';
import {
  type Parameterisation,
  SUITE_FOLDER,
  type SuiteFile,
  suiteFilesOf,
  TEST_CLASS_PATH,
  type TestOutline,
} from './suite-files.ts';
import { type Outcome, SuiteRun } from './suite-run.ts';
import { Watchdog } from './watchdog.ts';

const OWN_ELEMENT = /^(munit|munit-tools|mock|synchronize):/;
const IGNORED: Outcome = { status: 'ignored', log: [] };

/** A test, or what comes before or after the tests of a suite. */
type Step = Pick<TestResult, 'suite' | 'name' | 'location'>;

export interface TestOptions extends Omit<AppOptions, 'state'> {
  readonly suite?: RegExp | undefined;
  readonly test?: RegExp | undefined;
  readonly tags?: readonly string[] | undefined;
  onResult?(result: TestResult): void;
  onSlow?(step: Step, note: string): void;
  /** Has the results so far when a script holds the thread past a time-out. It must end the process. */
  onStuck?(report: TestReport): never;
}

export interface TestReport {
  readonly results: readonly TestResult[];
  readonly coverage: Coverage;
  /** What could not be loaded, whether or not a test reached it. */
  readonly unloaded: readonly Diagnostic[];
}

/** Runs an app's MUnit suites, each on a freshly loaded app with throwaway state. */
export async function runTests(path: string, options: TestOptions = {}): Promise<TestReport> {
  const watchdog = options.onStuck && new Watchdog();
  try {
    return await new TestRun(path, options, watchdog).run();
  } finally {
    await watchdog?.close();
  }
}

class TestRun {
  private readonly path: string;
  private readonly options: TestOptions;
  private readonly watchdog: Watchdog | undefined;
  private readonly layout: Layout;
  private readonly files: readonly SuiteFile[];
  private readonly maven: MavenSettings;
  private readonly results: TestResult[] = [];
  private readonly coverage = new Coverage();
  private readonly unloaded = new Map<string, Diagnostic>();

  constructor(path: string, options: TestOptions, watchdog: Watchdog | undefined) {
    this.path = path;
    this.options = options;
    this.watchdog = watchdog;
    this.layout = locate(path);
    this.files = suiteFilesOf(this.layout);
    this.maven = mavenSettingsOf(this.layout);
  }

  async run(): Promise<TestReport> {
    const suites = this.files.filter(({ isSuite }) => isSuite);
    if (suites.length === 0) throw new DataError(`${this.path} has no MUnit test in ${SUITE_FOLDER}`);
    for (const suite of suites.filter(({ file }) => this.options.suite?.test(nameOf(file)) ?? true)) {
      if (suite.fault) {
        const outcome: Outcome = { status: 'error', problem: { status: 'error', ...suite.fault }, log: [] };
        this.report(
          { suite: nameOf(suite.file), name: '(the suite)', location: suite.fault.location },
          outcome,
        );
      }
      for (const parameterisation of suite.parameterisations) {
        const waiting = suite.tests.filter((test) => this.isPicked(test));
        while (waiting.length > 0) await this.runOnFreshApp(suite, parameterisation, waiting);
      }
    }
    if (this.results.length === 0) {
      throw new DataError('No test matches the suite, name and tags that were given');
    }
    return this.soFar();
  }

  private soFar(): TestReport {
    return { results: this.results, coverage: this.coverage, unloaded: [...this.unloaded.values()] };
  }

  private isPicked({ name, tags }: TestOutline): boolean {
    const { test, tags: wanted } = this.options;
    return (test?.test(name) ?? true) && (wanted?.some((tag) => tags.includes(tag)) ?? true);
  }

  /** Takes tests off `waiting` until none is left, or one has spoilt the app. */
  private async runOnFreshApp(
    suite: SuiteFile,
    { name, properties }: Parameterisation,
    waiting: TestOutline[],
  ): Promise<void> {
    const title = nameOf(suite.file) + (name === undefined ? '' : ` [${name}]`);
    const scratch = mkdtempSync(join(tmpdir(), 'hinny-test-'));
    const temporary = join(scratch, 'files');
    const removeScratch = (): void => rmSync(scratch, { recursive: true, force: true });
    const top = { file: suite.file, line: 1, column: 1 };
    let step: Step = { suite: title, name: '(before the suite)', location: top };
    mkdirSync(temporary);
    try {
      const given = { ...properties, 'munit.temporary.directory': temporary };
      const run = new SuiteRun(await this.load(suite, given, join(scratch, 'state')), suite, {
        watchdog: this.watchdog,
        slow: (note) => this.options.onSlow?.(step, note),
        stuck: (outcome) => {
          this.report(step, outcome);
          removeScratch();
          this.options.onStuck?.(this.soFar());
        },
      });
      const ofAll = waiting.every(({ isIgnored }) => isIgnored) ? IGNORED : await run.open();
      while (waiting.length > 0 && (ofAll || !run.isSpoilt)) {
        const test = waiting.shift()!;
        step = { suite: title, name: test.name, location: test.location };
        const start = performance.now();
        const outcome = test.isIgnored ? IGNORED : (ofAll ?? (await run.run(test)));
        this.report(step, outcome, performance.now() - start);
        rmSync(temporary, { recursive: true, force: true });
        mkdirSync(temporary);
      }
      step = { suite: title, name: '(after the suite)', location: top };
      const closing = await run.close();
      if (closing) this.report({ ...step, location: closing.problem!.location }, closing);
    } finally {
      removeScratch();
    }
  }

  private async load(suite: SuiteFile, properties: Record<string, string>, state: string): Promise<App> {
    const { options, maven } = this;
    const isMule3 = this.layout.muleVersion === 3;
    const { elements, addFunctions } = await (isMule3
      ? import('./mule3/elements.ts')
      : import('./mule4/elements.ts'));
    const files = [suite, ...(isMule3 ? [] : this.files.filter(({ isSuite }) => !isSuite))];
    const ports = await freePorts([...maven.ports, ...files.flatMap((file) => file.ports)]);
    let session: Session;
    const app = await loadApp(
      this.path,
      {
        ...options,
        state,
        properties: { ...maven.properties, ...ports, ...options.properties, ...properties },
        elements: [...elements, ...(options.elements ?? [])],
        interceptors: [this.interceptor(() => session)],
      },
      {
        toleratesMissingProperties: true,
        firstOnClassPath: TEST_CLASS_PATH,
        extraConfigs: files.map(({ file }) => file),
        // A suite of MUnit 1 imports the parts of the app that it needs.
        onlyExtraConfigs: isMule3,
        prepare(runtime) {
          session = runtime.service(Session);
        },
        addFunctions,
        onUnloadedReached: (error) => session.current.faults.push(error),
      },
    );
    this.noteUnloaded(app);
    return app;
  }

  private interceptor(session: () => Session): Interceptor {
    return (processor, site) => {
      if ('around' in processor) return processor;
      if (OWN_ELEMENT.test(site.element))
        return (event) => session().current.track(site, () => processor(event));
      const entry = site.location.file.startsWith('src/test/') ? undefined : this.coverage.entryFor(site);
      return (event) => {
        if (entry) entry.reached = true;
        return session().current.track(site, () => session().call(processor, site, event));
      };
    };
  }

  private noteUnloaded({ project, runtime }: App): void {
    for (const found of project.diagnostics) {
      const { severity, code, file, line } = found;
      if (code === 'unread-property' || (severity === 'warning' && !code.startsWith('missing-'))) continue;
      const message = runtime.secrets.mask(found.message);
      // A property is named once, and not at each of its uses.
      const key = code === 'missing-property' ? message : `${file}:${line}:${message}`;
      if (!this.unloaded.has(key)) this.unloaded.set(key, { ...found, message });
    }
  }

  private report(step: Step, outcome: Outcome, milliseconds = 0): void {
    const result = { ...step, ...outcome, milliseconds };
    this.results.push(result);
    this.options.onResult?.(result);
  }
}

function nameOf(file: string): string {
  return posix.relative(SUITE_FOLDER, file);
}
