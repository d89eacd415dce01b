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

const OWN_ELEMENT = /^(munit|munit-tools|mock|synchronize):/;
const IGNORED: Outcome = { status: 'ignored', log: [] };

export interface TestOptions extends Omit<AppOptions, 'state'> {
  readonly suite?: RegExp | undefined;
  readonly test?: RegExp | undefined;
  readonly tags?: readonly string[] | undefined;
  onResult?(result: TestResult): void;
}

export interface TestReport {
  readonly results: readonly TestResult[];
  readonly coverage: Coverage;
  /** What could not be loaded, whether or not a test reached it. */
  readonly unloaded: readonly Diagnostic[];
}

/** Runs an app's MUnit suites, each on a freshly loaded app with throwaway state. */
export function runTests(path: string, options: TestOptions = {}): Promise<TestReport> {
  return new TestRun(path, options).run();
}

class TestRun {
  private readonly path: string;
  private readonly options: TestOptions;
  private readonly layout: Layout;
  private readonly files: readonly SuiteFile[];
  private readonly maven: MavenSettings;
  private readonly results: TestResult[] = [];
  private readonly coverage = new Coverage();
  private readonly unloaded = new Map<string, Diagnostic>();

  constructor(path: string, options: TestOptions) {
    this.path = path;
    this.options = options;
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
        this.report(nameOf(suite.file), { name: '(the suite)', location: suite.fault.location }, outcome);
      }
      for (const parameterisation of suite.parameterisations) {
        const waiting = suite.tests.filter((test) => this.isPicked(test));
        while (waiting.length > 0) await this.runOnFreshApp(suite, parameterisation, waiting);
      }
    }
    if (this.results.length === 0) {
      throw new DataError('No test matches the suite, name and tags that were given');
    }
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
    mkdirSync(temporary);
    try {
      const app = await this.load(
        suite,
        { ...properties, 'munit.temporary.directory': temporary },
        join(scratch, 'state'),
      );
      const run = new SuiteRun(app, suite);
      const ofAll = waiting.every(({ isIgnored }) => isIgnored) ? IGNORED : await run.open();
      while (waiting.length > 0 && (ofAll || !run.isSpoilt)) {
        const test = waiting.shift()!;
        const start = performance.now();
        const outcome = test.isIgnored ? IGNORED : (ofAll ?? (await run.run(test)));
        this.report(title, test, outcome, performance.now() - start);
        rmSync(temporary, { recursive: true, force: true });
        mkdirSync(temporary);
      }
      const closing = await run.close();
      if (closing) {
        this.report(title, { name: '(after the suite)', location: closing.problem!.location }, closing);
      }
    } finally {
      rmSync(scratch, { recursive: true, force: true });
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
      if (OWN_ELEMENT.test(site.element) || 'around' in processor) return processor;
      const entry = site.location.file.startsWith('src/test/') ? undefined : this.coverage.entryFor(site);
      return (event) => {
        if (entry) entry.reached = true;
        return session().call(processor, site, event);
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

  private report(
    suite: string,
    { name, location }: Pick<TestOutline, 'name' | 'location'>,
    outcome: Outcome,
    milliseconds = 0,
  ): void {
    const result = { suite, name, location, ...outcome, milliseconds };
    this.results.push(result);
    this.options.onResult?.(result);
  }
}

function nameOf(file: string): string {
  return posix.relative(SUITE_FOLDER, file);
}
