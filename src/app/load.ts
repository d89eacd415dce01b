import type { LogLevel } from '../engine/log.ts';
import { Runtime } from '../engine/runtime.ts';
import type { Diagnostic } from '../project/diagnostics.ts';
import {
  type FlowOutline,
  type LoadMode,
  loadProject,
  type ProjectOptions,
} from '../project/load-project.ts';
import type { Clock } from '../state/clock.ts';
import type { OpenOptions, StateStore } from '../state/store.ts';
import { App } from './app.ts';
import { formatDiagnostics } from './diagnostics-text.ts';
import { DataMasking } from './masking/data-masking.ts';
import { type Connector, defineConnector } from './plugins/connector.ts';
import { stateLocation, stateName } from './state-location.ts';

export interface CheckOptions extends ProjectOptions {
  /** Connectors of your own. They replace built-in elements of the same name. */
  readonly connectors?: readonly Connector[] | undefined;
}

export interface AppOptions extends CheckOptions {
  /** A folder, or a PostgreSQL URL. The default is `.hinny` in the app's folder. */
  readonly state?: string | undefined;
  /** Replaces the root level of the app's `log4j2.xml`. */
  readonly logLevel?: LogLevel | undefined;
  /** @internal */
  readonly clock?: Clock | undefined;
  /** @internal */
  readonly openState?: ((location: string, options: OpenOptions) => Promise<StateStore>) | undefined;
}

export interface CheckResult {
  readonly ok: boolean;
  readonly diagnostics: readonly Diagnostic[];
  readonly flows: readonly FlowOutline[];
  /** The diagnostics as text for people, with excerpts. */
  readonly report: string;
}

/** The app has errors. The message lists them, with excerpts. */
export class InvalidApp extends Error {
  override name = 'InvalidApp';
  readonly diagnostics: readonly Diagnostic[];

  constructor(diagnostics: readonly Diagnostic[], report: string) {
    super(report);
    this.diagnostics = diagnostics;
  }
}

/** Loads and compiles a project folder, an XML file or a packaged app. Nothing connects until it is started. */
export async function loadApp(path: string, options: AppOptions = {}, mode: LoadMode = {}): Promise<App> {
  const runtime = new Runtime(options.clock);
  const masking = new DataMasking(runtime.secrets);
  runtime.maskLog = (message) => masking.text(message);
  const prepare = (): void => {
    if (options.logLevel) runtime.logLevels.set('', options.logLevel);
    mode.prepare?.(runtime);
  };
  const project = await loadProject(path, runtime, await withConnectors(options), { ...mode, prepare });
  const errors = project.diagnostics.filter(isError);
  if (errors.length > 0 && !mode.onUnloadedReached) {
    throw new InvalidApp(project.diagnostics, formatDiagnostics(errors, project, runtime.secrets));
  }

  return new App(runtime, project, async () => {
    const open = options.openState ?? (await import('../state/open.ts')).openState;
    return open(stateLocation(path, options.state), {
      clock: runtime.clock,
      purpose: 'run',
      beforeCommit() {
        for (const hook of runtime.commitHooks) hook();
      },
      app: stateName(project.layout),
      flows: [...runtime.flows.keys()],
      warn: (message) => runtime.log.warn(message),
    });
  });
}

/** Finds every problem of an app, without connecting to anything. */
export async function checkApp(path: string, options: CheckOptions = {}): Promise<CheckResult> {
  const runtime = new Runtime();
  const project = await loadProject(path, runtime, await withConnectors(options), {
    toleratesMissingProperties: true,
  });
  const { diagnostics } = project;
  return {
    ok: !diagnostics.some(isError),
    diagnostics,
    flows: project.flows,
    report: formatDiagnostics(diagnostics, project, runtime.secrets),
  };
}

async function withConnectors({ connectors = [], ...options }: CheckOptions): Promise<ProjectOptions> {
  if (connectors.length === 0) return options;
  const { specsOf } = await import('./plugins/connector-specs.ts');
  return {
    ...options,
    elements: [...connectors.map(defineConnector).flatMap(specsOf), ...(options.elements ?? [])],
  };
}

function isError({ severity }: Diagnostic): boolean {
  return severity === 'error';
}
