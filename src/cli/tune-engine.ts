// V8's settings belong to the process, so the command changes them and the library does not.
import { setFlagsFromString } from 'node:v8';
import type { Runtime } from '../engine/runtime.ts';

/** After any change of a setting, Node's own modules load without their cached code. */
const START_UP_MS = 2000;

export function tuneEngineFor(runtime: Runtime): void {
  if (process.versions.node.startsWith('20.') && !answersCallers(runtime)) optimiseLater();
  setTimeout(collectGarbageSooner, START_UP_MS).unref();
}

/** Such an app should reach its full speed early. */
function answersCallers({ flows }: Runtime): boolean {
  return [...flows.values()].some(({ definition }) => definition.source?.answersCallers);
}

/**
 * A flow's work is spread over many small functions. Node 20 has no middle tier, and optimising the lukewarm
 * ones takes half the CPU time of the first few thousand events, which is more than it wins back.
 */
function optimiseLater(): void {
  setFlagsFromString('--interrupt-budget=500000');
}

/** On a large machine, the heap would grow to four times what is in use. This makes it twice. */
function collectGarbageSooner(): void {
  setFlagsFromString('--heap-growing-percent=100');
}
