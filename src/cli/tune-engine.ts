// V8's settings belong to the process, so the command changes them and the library does not. While one is
// changed, V8 refuses the cached code of Node's own modules, which then take three times as long to load.
import { setFlagsFromString } from 'node:v8';
import type { Runtime } from '../engine/runtime.ts';
import { saveCodeCache } from './code-cache.ts';

/** Later versions have a quick optimiser for lukewarm code. Node 20 has only the costly one. */
const LACKS_MIDDLE_TIER = process.versions.node.startsWith('20.');
const USUAL_MODULES = ['child_process', 'http', 'perf_hooks', 'stream/promises', 'timers/promises'];
/** By then, drivers have loaded the modules that they need. */
const START_UP_MS = 2000;
const WARM_UP_CPU_MS = 500;
const WARM_UP_CHECK_MS = 100;
const PATIENT_OPTIMISER = ['--interrupt-budget=400000', '--max-bytecode-size-for-early-opt=0'];
/** The defaults of Node 20. */
const USUAL_OPTIMISER = ['--interrupt-budget=67584', '--max-bytecode-size-for-early-opt=81'];

let isOptimiserPaused = false;

/** The loader and the compiler warm up just as their work ends. Optimising them took a third of a large start. */
export function tuneEngineForLoading(): void {
  const usersSettings = [...process.execArgv, process.env.NODE_OPTIONS].join(' ');
  if (!LACKS_MIDDLE_TIER || /jitless|no.(opt|turbofan)/.test(usersSettings)) return;
  for (const name of USUAL_MODULES) process.getBuiltinModule(name);
  setFlagsFromString('--no-turbofan');
  isOptimiserPaused = true;
}

export function tuneEngineForRunning(runtime: Runtime): void {
  if (isOptimiserPaused) setFlagsFromString('--turbofan');
  isOptimiserPaused = false;
  if (LACKS_MIDDLE_TIER && !answersCallers(runtime)) optimiseLater();
  setTimeout(collectGarbageSooner, START_UP_MS).unref();
}

/** Such an app should reach its full speed early. */
function answersCallers({ flows }: Runtime): boolean {
  return [...flows.values()].some(({ definition }) => definition.source?.answersCallers);
}

/**
 * A flow's work is spread over many small functions. Optimising the lukewarm ones takes half the CPU time of
 * the first few thousand events, and pays only if more follow. So the optimiser is held back during a warm-up.
 */
function optimiseLater(): void {
  changeSettings(PATIENT_OPTIMISER);
  const start = process.cpuUsage();
  const timer = setInterval(() => {
    const { user, system } = process.cpuUsage(start);
    if ((user + system) / 1000 < WARM_UP_CPU_MS) return;
    clearInterval(timer);
    changeSettings(USUAL_OPTIMISER);
  }, WARM_UP_CHECK_MS).unref();
}

/** On a large machine, the heap would grow to four times what is in use. This makes it twice. */
function collectGarbageSooner(): void {
  changeSettings(['--heap-growing-percent=100']);
}

function changeSettings(flags: readonly string[]): void {
  saveCodeCache();
  for (const flag of flags) setFlagsFromString(flag);
}
