import { backOff } from '../../engine/concurrency/back-off.ts';
import { Run } from '../../engine/run.ts';
import { type Change, StateUnavailable } from '../../state/store.ts';
import type { JobDefinition } from './definition.ts';

/**
 * Records work that has been done, with what `run` has deferred. While the store is out of reach it keeps
 * trying, since giving up would mean doing the work again.
 */
export async function commitPatiently(
  { runtime, flow }: JobDefinition,
  changes: readonly Change[],
  run: Run = new Run(flow),
): Promise<void> {
  for (let failures = 1; ; failures++) {
    try {
      return await run.handOver(runtime.state, changes);
    } catch (error) {
      if (!(error instanceof StateUnavailable) || runtime.once || runtime.stopping.aborted) throw error;
      if (failures === 1) runtime.reportFault(error, flow);
      await backOff(runtime, failures, runtime.stopping);
    }
  }
}
