import { parseArgs } from 'node:util';
import type { App } from '../app/app.ts';
import { type AppOptions, loadApp } from '../app/load.ts';
import { Supervisor } from '../app/supervisor.ts';
import { APP_OPTIONS, logLevelOf, onlyApp, projectOptionsOf } from './app-options.ts';
import { saveCodeCache } from './code-cache.ts';
import { consoleFor, tracesFor } from './observers.ts';
import { RunOutput } from './run-output.ts';
import { formatSummary } from './run-summary.ts';
import { tuneEngineForRunning } from './tune-engine.ts';
import { UsageError } from './usage-error.ts';

const OPTIONS = {
  ...APP_OPTIONS,
  watch: { type: 'boolean' },
  once: { type: 'boolean' },
  console: { type: 'string' },
  'console-host': { type: 'string', multiple: true },
  'log-level': { type: 'string' },
  'log-format': { type: 'string', default: 'text' },
} as const;

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const path = onlyApp(positionals);
  const format = values['log-format'];
  if (format !== 'text' && format !== 'json') throw new UsageError('--log-format is text or json');
  const server = await consoleFor(values.console, values['console-host']);
  const warnings: string[] = [];
  const traces = await tracesFor(process.env, (warning) => warnings.push(warning));
  const observers = [server, traces].filter((observer) => observer !== undefined);
  const options: AppOptions = {
    interceptors: observers.map(({ intercept }) => intercept),
    ...(await projectOptionsOf(values)),
    state: values.state,
    logLevel: logLevelOf(values['log-level']),
  };

  if (values.once && values.watch) throw new UsageError('--once and --watch do not go together');

  const sources = new Set<string>();
  const load = (): Promise<App> => loadApp(path, options, { onRead: (file) => sources.add(file) });
  const supervisor = new Supervisor(await load(), load);
  const { runtime } = supervisor.app;
  // By then all that a start needs has been loaded, so V8's settings may change.
  runtime.onStart(() => {
    saveCodeCache();
    tuneEngineForRunning(runtime);
  });
  const output = new RunOutput(format);
  supervisor.follow((app) => output.attach(app));
  for (const observer of observers) supervisor.follow((app) => observer.watch(app));
  const { log } = runtime;
  for (const warning of warnings) log.warn(warning);
  if (server) log.info(`The console is at ${await server.listen()}`);
  const endWatch = values.watch
    ? (await import('../app/watch.ts')).reloadOnChange(supervisor, path, sources)
    : undefined;
  try {
    if (!values.once) return await runUntilStopped(supervisor);
    void stopSignal().then(() => supervisor.stop());
    const summary = await supervisor.app.runOnce();
    output.close(format === 'json' ? JSON.stringify({ summary }) : formatSummary(summary, path));
    return summary.ok ? 0 : 1;
  } finally {
    endWatch?.();
    for (const observer of observers) await observer.close();
    output.close();
  }
}

async function runUntilStopped(supervisor: Supervisor): Promise<number> {
  const say = (message: string): void => supervisor.app.runtime.log.info(message);
  const signalled = stopSignal();
  // An app whose sources hold no socket or timer must stay up all the same.
  const keepAlive = setInterval(() => {}, 1 << 30);
  const starting = supervisor.app.start().then(() => say(`Started ${supervisor.app.name}`));
  await Promise.race([starting, signalled]);
  await signalled;
  say('Stopping: the work in flight is finishing');
  const drained = await supervisor.stop();
  clearInterval(keepAlive);
  say(`Stopped ${supervisor.app.name}`);
  return drained ? 0 : 1;
}

/** Resolves on the first signal. A second Ctrl+C ends the process at once, which loses nothing. */
function stopSignal(): Promise<void> {
  return new Promise((resolve) => {
    process.on('SIGTERM', () => resolve());
    process.once('SIGINT', () => resolve());
  });
}
