import type { EventEmitter } from 'node:events';
import type { LifeCycleEvents } from '../engine/life-cycle.ts';

export interface FlowCounts {
  succeeded: number;
  failed: number;
}

export interface RunSummary {
  /** False if a flow, a record or a poll failed. */
  readonly ok: boolean;
  readonly flows: Readonly<Record<string, FlowCounts>>;
  readonly batches: readonly LifeCycleEvents['batch-end'][0][];
  /** How many rows, files, messages and records went to the failed list. */
  readonly failedItems: number;
  /** Failures outside any run of a flow, such as a poll that could not connect. */
  readonly faults: number;
  readonly elapsedMs: number;
}

/** Starts counting, and returns a function that gives the counts so far. */
export function summarise(events: EventEmitter<LifeCycleEvents>): () => RunSummary {
  const started = performance.now();
  const flows = new Map<string, FlowCounts>();
  const batches: LifeCycleEvents['batch-end'][0][] = [];
  let failedItems = 0;
  let faults = 0;

  events.on('flow-end', ({ flow, error }) => {
    if (!flows.has(flow)) flows.set(flow, { succeeded: 0, failed: 0 });
    flows.get(flow)![error ? 'failed' : 'succeeded']++;
  });
  events.on('batch-end', (batch) => batches.push(batch));
  events.on('item-failed', () => failedItems++);
  events.on('fault', () => faults++);

  return () => ({
    ok: failedItems + faults === 0 && [...flows.values(), ...batches].every(({ failed }) => failed === 0),
    flows: Object.fromEntries(flows),
    batches,
    failedItems,
    faults,
    elapsedMs: performance.now() - started,
  });
}
