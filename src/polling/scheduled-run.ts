import type { MuleEvent } from '../engine/event.ts';
import type { Flow } from '../engine/flow.ts';
import { type MuleError, toMuleError } from '../engine/mule-error.ts';
import type { Lease } from '../state/store.ts';

/** Runs a flow for one tick. Resolves to its error, which has been logged. */
export async function runScheduled(
  flow: Flow,
  event: MuleEvent,
  lease: Lease,
): Promise<MuleError | undefined> {
  event.run.scheduled = true;
  event.run.fence = [{ kind: 'hold', lease }];
  try {
    await flow.process(event);
    return undefined;
  } catch (error) {
    return toMuleError(error);
  }
}
