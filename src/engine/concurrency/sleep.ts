import type { Clock } from '../../state/clock.ts';

/** As `clock.sleep`, for several signals. `AbortSignal.any` would leave a trace on each for as long as it lives. */
export async function sleepUnlessAborted(
  clock: Clock,
  milliseconds: number,
  signals: readonly AbortSignal[],
): Promise<void> {
  if (signals.some(({ aborted }) => aborted)) return;
  const over = new AbortController();
  const end = (): void => over.abort();
  for (const signal of signals) signal.addEventListener('abort', end);
  await clock.sleep(milliseconds, over.signal);
  for (const signal of signals) signal.removeEventListener('abort', end);
}
