import { parseArgs } from 'node:util';
import type { App } from '../app/app.ts';
import { type AppOptions, loadApp } from '../app/load.ts';
import type { LogLevel } from '../engine/log.ts';
import { logLevelNamed } from '../project/log-levels.ts';
import { APP_OPTIONS, onlyApp, projectOptionsOf } from './app-options.ts';
import { LogPrinter } from './log-printer.ts';
import { ProgressBar } from './progress.ts';
import { formatSummary } from './run-summary.ts';
import { UsageError } from './usage-error.ts';

const OPTIONS = {
  ...APP_OPTIONS,
  once: { type: 'boolean' },
  'log-level': { type: 'string' },
  'log-format': { type: 'string', default: 'text' },
} as const;

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const path = onlyApp(positionals);
  const format = values['log-format'];
  if (format !== 'text' && format !== 'json') throw new UsageError('--log-format is text or json');
  const options: AppOptions = {
    ...projectOptionsOf(values),
    state: values.state,
    logLevel: levelOf(values['log-level']),
  };

  const app = await loadApp(path, options);
  const bar =
    format === 'text' && process.stdout.isTTY ? new ProgressBar(app.events, process.stdout) : undefined;
  const printer = new LogPrinter(format, bar);
  app.events.on('log', (entry) => printer.print(entry));
  for (const { file, line, message } of app.warnings) app.runtime.log.warn(`${file}:${line}: ${message}`);
  try {
    if (!values.once) return await runUntilStopped(app);
    void stopSignal().then(() => app.stop());
    const summary = await app.runOnce();
    bar?.close();
    printer.flush();
    process.stdout.write(
      `${format === 'json' ? JSON.stringify({ summary }) : formatSummary(summary, path)}\n`,
    );
    return summary.ok ? 0 : 1;
  } finally {
    bar?.close();
    printer.flush();
  }
}

async function runUntilStopped(app: App): Promise<number> {
  const { log } = app.runtime;
  const signalled = stopSignal();
  // An app whose sources hold no socket or timer must stay up all the same.
  const keepAlive = setInterval(() => {}, 1 << 30);
  await app.start();
  log.info(`Started ${app.name}`);
  await signalled;
  log.info('Stopping: the work in flight is finishing');
  const drained = await app.stop();
  clearInterval(keepAlive);
  log.info(`Stopped ${app.name}`);
  return drained ? 0 : 1;
}

/** Resolves on the first signal. A second Ctrl+C ends the process at once, which loses nothing. */
function stopSignal(): Promise<void> {
  return new Promise((resolve) => {
    process.on('SIGTERM', () => resolve());
    process.once('SIGINT', () => resolve());
  });
}

function levelOf(name: string | undefined): LogLevel | undefined {
  const level = name === undefined ? undefined : logLevelNamed(name);
  if (name !== undefined && !level)
    throw new UsageError('--log-level is trace, debug, info, warn, error or off');
  return level;
}
