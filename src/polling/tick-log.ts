import { type Lease, type StateStore, TRANSIENT_PREFIX } from '../state/store.ts';
import type { Schedule, Tick } from './schedule.ts';

/** Each flow's latest tick. It is forgotten once every node has stopped: a new start begins anew, as on Mule. */
const TICKS_SPACE = `${TRANSIENT_PREFIX}ticks`;
/** Nodes' clocks differ by less than this. A tick that is further ahead was noted by a clock that was wrong. */
const MOST_SKEW_MS = 300_000;

export function leaseOfFlow(flow: string): string {
  return `flow/${flow}`;
}

/** A tick is noted before it fires, so that the node that runs the flow next does not fire it again. */
export function noteTick(state: StateStore, lease: Lease, flow: string, tick: Tick): Promise<void> {
  return state.commit([
    { kind: 'hold', lease },
    { kind: 'put', space: TICKS_SPACE, key: flow, value: Buffer.from(JSON.stringify(tick)) },
  ]);
}

export async function lastTick(state: StateStore, flow: string, now: number): Promise<Tick | undefined> {
  const entry = await state.get(TICKS_SPACE, flow);
  const tick: Tick | undefined = entry && JSON.parse(Buffer.from(entry.value).toString());
  return tick && tick.due < now + MOST_SKEW_MS ? tick : undefined;
}

/**
 * The tick that a node goes on with. If one has fallen due while it stood by, from `since` on, that one fires
 * at once: so a take-over skips no daily run.
 */
export function tickAfter(
  schedule: Schedule,
  last: Tick | undefined,
  since: number,
  now: number,
): Tick | undefined {
  const owed = last && schedule.next(last.due, last.due);
  const due = last && (owed === undefined || owed >= since) ? owed : schedule.first(since);
  return due === undefined ? undefined : { due: Math.max(due, now), number: (last?.number ?? 0) + 1 };
}
