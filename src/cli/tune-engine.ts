import { setFlagsFromString } from 'node:v8';
import type { Runtime } from '../engine/runtime.ts';

/**
 * A flow's work is spread over many small functions. Node 20 has no middle tier, and spends more on optimising
 * the lukewarm ones than a few thousand events win back: half of their CPU time. So it is told to wait longer,
 * unless callers wait on the app, which should then reach its full speed early.
 */
export function tuneEngineFor({ flows }: Runtime): void {
  const answersCallers = [...flows.values()].some(({ definition }) => definition.source?.answersCallers);
  if (answersCallers || !process.versions.node.startsWith('20.')) return;
  setFlagsFromString('--interrupt-budget=500000');
}
