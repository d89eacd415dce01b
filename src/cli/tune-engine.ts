import { setFlagsFromString } from 'node:v8';

/**
 * A run is spread over many small functions. Node 20 has no middle tier, and spends more on optimising the
 * lukewarm ones than that wins back: a quarter of the CPU time of a short run. So it is told to wait longer.
 */
export function tuneEngineForShortRun(): void {
  if (process.versions.node.startsWith('20.')) setFlagsFromString('--interrupt-budget=500000');
}
