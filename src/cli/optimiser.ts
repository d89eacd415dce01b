// Starting an app warms up the loader and the compiler just as their work ends. Node 20 would spend a third of a
// large app's start on optimising them, and keep the memory that this took.
import { setFlagsFromString } from 'node:v8';

/** V8 refuses Node's own cached code while a setting is changed, so what most apps need is loaded before. */
const USUAL_MODULES = ['child_process', 'http', 'perf_hooks', 'stream/promises', 'timers/promises'];

let isPaused = false;

export function pauseOptimiser(): void {
  const usersSettings = [...process.execArgv, process.env.NODE_OPTIONS].join(' ');
  if (!process.versions.node.startsWith('20.') || /jitless|no.(opt|turbofan)/.test(usersSettings)) return;
  for (const name of USUAL_MODULES) process.getBuiltinModule(name);
  setFlagsFromString('--no-turbofan');
  isPaused = true;
}

export function resumeOptimiser(): void {
  if (isPaused) setFlagsFromString('--turbofan');
  isPaused = false;
}
