/** Failed records: on to the failed list, and back from it to the step where they failed. */
import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import type { QueueConsumer } from '../../engine/concurrency/queue-consumer.ts';
import type { FailedItem, Parking } from '../../engine/failed/failed-list.ts';
import type { Change } from '../../state/store.ts';
import { type DwObject, EMPTY_OBJECT, objectOf } from '../../values/object.ts';
import { encodeStored, type StoredRecord, storeState } from './block-codec.ts';
import type { JobDefinition } from './definition.ts';
import { addTo, type Instance, newKey, partOf, saveInstance } from './instance.ts';
import type { RecordFailure } from './record.ts';
import type { Running } from './settlement.ts';

const MOST_AT_ONCE = 1000;
/** Records that are retried together arrive one by one. This is how long the first waits for the others. */
const GATHERING_MS = 25;

interface Retry {
  readonly item: FailedItem;
  readonly taken: readonly Change[];
}

function originOf(job: string): string {
  return `batch/${job}`;
}

export function parkRecord({ job, instance, variables }: Running, failure: RecordFailure): Parking {
  const { number, step, state, error } = failure;
  const { id, key } = instance.retryOf ?? instance;
  const [payload, vars, removed = [], recordVars = null] = storeState(state, variables.vars, variables.small);
  return job.runtime.failed.park({
    kind: 'record',
    origin: originOf(job.name),
    flow: job.flow,
    label: `#${number}`,
    job: job.name,
    instance: id,
    step,
    error,
    payload,
    attributes: null,
    vars: vars ?? EMPTY_OBJECT,
    resume: objectOf({ key, number, removed, recordVars }),
  });
}

/** Retried records become a new instance, which takes its turn like any other. `queued` announces it. */
export function retryConsumer(job: JobDefinition, queued: () => void): QueueConsumer {
  const gathering = new Map<string, { retries: Retry[]; loaded: Promise<void> }>();

  async function loadSoon(key: string, retries: Retry[]): Promise<void> {
    await setTimeout(GATHERING_MS);
    gathering.delete(key);
    await loadRetries(job, key, retries);
    queued();
  }

  return job.runtime.failed.retries(originOf(job.name), job.flow, MOST_AT_ONCE, (item, taken) => {
    const key = (item.resume as DwObject).get('key') as string;
    if (!gathering.has(key)) {
      const retries: Retry[] = [];
      gathering.set(key, { retries, loaded: loadSoon(key, retries) });
    }
    const { retries, loaded } = gathering.get(key)!;
    retries.push({ item, taken });
    return loaded;
  });
}

async function loadRetries(
  job: JobDefinition,
  originalKey: string,
  retries: readonly Retry[],
): Promise<void> {
  const { clock, state } = job.runtime;
  // An item that was queued twice is still one record.
  const items = new Map(retries.map(({ item }) => [item.id, item]));
  const records = [...items.values()].map(storedRecordOf).sort(([first], [second]) => first - second);
  const instance: Instance = {
    job: job.name,
    id: randomUUID(),
    key: newKey(clock.now()),
    status: 'EXECUTING',
    createdAt: clock.now(),
    correlationId: randomUUID(),
    total: records.length,
    steps: job.steps.map(({ name }) => name),
    retryOf: { id: retries[0]!.item.instance!, key: originalKey },
  };
  const changes = [...retries.flatMap(({ taken }) => taken), ...saveInstance(instance)];
  for (let start = 0; start < records.length; start += job.blockSize) {
    const value = encodeStored(records.slice(start, start + job.blockSize));
    changes.push({ kind: 'enqueue', queue: partOf(instance, 'blocks'), value });
  }
  await state.commit([...changes, addTo(instance, 'queued', records.length)]);
}

function storedRecordOf({ payload, vars, resume, step }: FailedItem): StoredRecord {
  const facts = resume as DwObject;
  const removed = facts.get('removed') as string[];
  const recordVars = facts.get('recordVars') as DwObject | null;
  return [facts.get('number') as number, step!, [payload, vars as DwObject, removed, recordVars], null, null];
}
