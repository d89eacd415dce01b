// What every benchmark shares. A benchmark is a file here that exports `async function run({ folder, quick })`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';

export const CLI = join(import.meta.dirname, '../dist/cli.js');
/** The input generator and the hand-written ceilings. */
export const BASELINES = join(import.meta.dirname, '../../shared/baselines');

const USAGE_REPORTER = pathToFileURL(join(import.meta.dirname, 'support/report-usage.mjs')).href;

/** Starts a Node script. `usage` resolves, when it has exited, to `{ cpu, wall, rss }` in seconds and MiB. */
export function startNode(args, { cwd, env, stdout = 'ignore', okStatus = [0] } = {}) {
  const started = performance.now();
  const child = spawn(process.execPath, ['--import', USAGE_REPORTER, ...args], {
    cwd,
    env: { ...process.env, ...env },
    stdio: ['ignore', stdout, 'inherit', 'pipe'],
  });
  const usage = Promise.all([text(child.stdio[3]), once(child, 'exit')]).then(([report, [status]]) => {
    if (!okStatus.includes(status)) throw new Error(`node ${args.join(' ')} ended with status ${status}`);
    return { ...JSON.parse(report), wall: (performance.now() - started) / 1000 };
  });
  return { child, usage };
}

/** The median usage of some runs of a Node script. `before` runs, untimed, ahead of each. */
export async function measureNode(args, { runs = 3, before, ...options } = {}) {
  const usages = [];
  for (let run = 0; run < runs; run++) {
    await before?.();
    usages.push(await startNode(args, options).usage);
  }
  return medianUsage(usages);
}

/** The median usage of each of some Node scripts. They take turns, since a shared machine's speed drifts. */
export async function measureInTurns(scripts, runs) {
  const usages = scripts.map(() => []);
  for (let run = 0; run < runs; run++) {
    for (const [index, args] of scripts.entries()) usages[index].push(await startNode(args).usage);
  }
  return usages.map(medianUsage);
}

function medianUsage(usages) {
  return Object.fromEntries(
    ['cpu', 'wall', 'rss'].map((key) => [key, median(usages.map((usage) => usage[key]))]),
  );
}

/** The CPU time so far of a running process, over all its threads. Linux only. */
export function cpuSecondsOf(pid) {
  const nanoseconds = readdirSync(`/proc/${pid}/task`).map((thread) =>
    Number.parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, 'utf8'), 10),
  );
  return nanoseconds.reduce((sum, each) => sum + each) / 1e9;
}

/** For a ceiling that does not sync: a disk in memory leaves out what syncing the state would cost Hinny. */
export async function inMemoryFolder(otherwise, work) {
  const folder = mkdtempSync(join(existsSync('/dev/shm') ? '/dev/shm' : otherwise, 'hinny-bench-'));
  try {
    await work(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export function median(numbers) {
  return numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
}

/** Prints one comparison. `target` is the highest ratio that meets the goal. */
export function report(name, { hinny, ceiling, unit, target, note = '' }) {
  const ratio = hinny / ceiling;
  const verdict = target === undefined ? '' : `target ${target}x ${ratio <= target ? 'met' : 'MISSED'}`;
  const figure = (number) => `${Number(number.toPrecision(3))} ${unit}`.padStart(14);
  console.log(
    `${name.padEnd(46)}${figure(hinny)}${figure(ceiling)}${`${ratio.toFixed(2)}x`.padStart(9)}  ${verdict}  ${note}`.trimEnd(),
  );
}
