import { DataError } from '../values/data-error.ts';
import { refuseUnfinishedCopy, UNFINISHED_COPY_SPACE } from './open.ts';
import { type Change, entriesOf, type StateStore, TRANSIENT_PREFIX } from './store.ts';

/** Values may be a mebibyte each. */
const PAGE_SIZE = 100;
const BYTES_PER_COMMIT = 4 << 20;
const BYTES_PER_CHANGE = 500;

export interface CopyReport {
  readonly app: string | undefined;
  entries: number;
  counters: number;
  queueItems: number;
}

/** Copies all that `source` holds. Until the last commit the target is marked, and no app runs on it. */
export async function copyState(source: StateStore, target: StateStore): Promise<CopyReport> {
  await refuseUnfinishedCopy(source);
  if ((await clearing(source)).length === 0) {
    throw new DataError(`The source holds no state${source.app === undefined ? '' : ` of "${source.app}"`}`);
  }
  const leftovers = await clearing(target);
  if (leftovers.length > 0 && (await target.count(UNFINISHED_COPY_SPACE)) === 0) {
    throw new DataError('The target already holds state. Copy to an empty folder or database');
  }
  const marker = { space: UNFINISHED_COPY_SPACE, key: '' };
  await target.commit([...leftovers, { kind: 'put', ...marker, value: Buffer.alloc(0) }]);

  const report: CopyReport = { app: target.app, entries: 0, counters: 0, queueItems: 0 };
  const pending: Change[] = [];
  let bytes = 0;
  for await (const change of contentsOf(source, report)) {
    pending.push(change);
    bytes += BYTES_PER_CHANGE + ('value' in change ? (change.value?.length ?? 0) : 0);
    if (bytes < BYTES_PER_COMMIT) continue;
    await target.commit(pending.splice(0));
    bytes = 0;
  }
  await target.commit([...pending, { kind: 'remove', ...marker }]);
  return report;
}

async function lastingSpaces(store: StateStore): Promise<string[]> {
  return (await store.spaces('')).filter((space) => !space.startsWith(TRANSIENT_PREFIX));
}

/** The changes that would empty a store. */
async function clearing(store: StateStore): Promise<Change[]> {
  return [
    ...(await lastingSpaces(store)).map((space): Change => ({ kind: 'clear', space })),
    ...(await store.counterGroups('')).map((group): Change => ({ kind: 'clear-counters', group })),
    ...(await store.queues('')).map((queue): Change => ({ kind: 'purge', queue })),
  ];
}

async function* contentsOf(store: StateStore, report: CopyReport): AsyncGenerator<Change> {
  for (const space of await lastingSpaces(store)) {
    for await (const entry of entriesOf(store, space, PAGE_SIZE)) {
      report.entries++;
      yield { kind: 'put', space, ...entry };
    }
  }
  for (const group of await store.counterGroups('')) {
    for (const [counter, amount] of await store.counters(group)) {
      report.counters++;
      yield { kind: 'add', group, counter, amount };
    }
  }
  for (const queue of await store.queues('')) {
    let page = await store.peek(queue, 0, PAGE_SIZE);
    for (; page.length > 0; page = await store.peek(queue, page.at(-1)!.id, PAGE_SIZE)) {
      report.queueItems += page.length;
      for (const { value } of page) yield { kind: 'enqueue', queue, value };
    }
  }
}
