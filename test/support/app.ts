import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { type AppOptions, checkApp, type LogEntry, loadApp, type TriggerInput } from '../../src/app/index.ts';
import { muleXml } from './mule-xml.mjs';
import { scratchFolder } from './scratch.ts';

export { muleXml };

const CLI = join(import.meta.dirname, '../../dist/cli.js');

export interface TestAppOptions extends AppOptions {
  /** The default is 4. */
  mule?: 3 | 4;
  /** Files for `src/main/resources`. */
  resources?: Record<string, string | Uint8Array>;
  /** Other files, by their path in the project. */
  files?: Record<string, string | Uint8Array>;
}

/** A project folder with one configuration file. `body` is what stands inside `<mule>`, from line 2 on. */
export function projectFolder(body: string, { mule = 4, resources = {}, files = {} }: TestAppOptions = {}) {
  return scratchFolder({
    [`src/main/${mule === 4 ? 'mule' : 'app'}/app.xml`]: muleXml(body),
    ...Object.fromEntries(
      Object.entries(resources).map(([path, content]) => [`src/main/resources/${path}`, content]),
    ),
    ...files,
  });
}

/** Loads a project, collects its log, and stops it when the test ends. Load a folder again to restart its app. */
export async function loadFolder(folder: string, options: AppOptions = {}) {
  const app = await loadApp(folder, options);
  const entries: LogEntry[] = [];
  const logs: string[] = [];
  app.events.on('log', (entry) => {
    entries.push(entry);
    logs.push(entry.message);
  });
  onTestFinished(async () => void (await app.stop()));
  return { app, folder, logs, entries };
}

export function loadTestApp(body: string, options: TestAppOptions = {}) {
  return loadFolder(projectFolder(body, options), options);
}

export async function startTestApp(body: string, options: TestAppOptions = {}) {
  const loaded = await loadTestApp(body, options);
  await loaded.app.start();
  return loaded;
}

/** Runs processors as a flow of their own. `globals` stands beside that flow. */
export async function runProcessors(
  processors: string,
  input: TriggerInput = {},
  options: TestAppOptions & { globals?: string } = {},
) {
  const { app, logs } = await startTestApp(
    `<flow name="main">${processors}</flow>${options.globals ?? ''}`,
    options,
  );
  return Object.assign(await app.trigger('main', input), { app, logs });
}

export function checkTestApp(body: string, options: TestAppOptions = {}) {
  return checkApp(projectFolder(body, options), options);
}

/** Starts the built command. `output` grows as it prints. */
export function spawnHinny(
  args: string[],
  options: { cwd?: string; env?: Record<string, string>; input?: string } = {},
) {
  const child = spawn(process.execPath, [CLI, ...args], {
    cwd: options.cwd,
    env: { ...process.env, ...options.env },
  });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  child.stdin.end(options.input);
  const exited = new Promise<number | null>((resolve) => child.on('close', resolve));
  onTestFinished(() => void child.kill('SIGKILL'));
  return { child, output, exited };
}

/** Runs the built command to its end. */
export async function hinny(args: string[], options: Parameters<typeof spawnHinny>[1] = {}) {
  const { output, exited } = spawnHinny(args, options);
  const status = await exited;
  return { status, ...output };
}
