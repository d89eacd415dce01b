import type { Runtime } from '../runtime.ts';

const FIRST_DELAY_MS = 250;
const LONGEST_DELAY_MS = 30_000;

/** How long to wait after so many failures in a row, counting from 1. */
export function backOffDelay(failures: number): number {
  return Math.min(FIRST_DELAY_MS * 2 ** (failures - 1), LONGEST_DELAY_MS);
}

/** Waits that long or, if the state store is away, just until it is back. */
export async function backOff(
  { clock, state }: Runtime,
  failures: number,
  signal: AbortSignal,
): Promise<void> {
  if (await state.isReachable()) return clock.sleep(backOffDelay(failures), signal);
  do await clock.sleep(FIRST_DELAY_MS, signal);
  while (!signal.aborted && !(await state.isReachable()));
}
