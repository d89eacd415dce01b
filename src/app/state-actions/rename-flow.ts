import { FAILED_SPACE, RETRYING_SPACE, retryQueue, summaryOf } from '../../engine/failed/failed-list.ts';
import {
  flowsWithMarks,
  LEDGER_PREFIX,
  MARKS_SPACE,
  OWED_PREFIX,
  originOfFlow,
  PAGES_PREFIX,
} from '../../polling/saved-marks.ts';
import { StoredPage } from '../../polling/stored-page.ts';
import { type Change, entriesOf, type StateStore } from '../../state/store.ts';
import { DataError } from '../../values/data-error.ts';

/** Gives a renamed flow all that its polling source kept under the old name. The app must be stopped. */
export async function moveFlowState(state: StateStore, from: string, to: string): Promise<void> {
  if (from === to) throw new DataError('The old name and the new one are the same');
  if (!(await flowsWithMarks(state)).includes(from)) {
    throw new DataError(`No flow named "${from}" has a mark`);
  }
  const mark = await state.get(MARKS_SPACE, from);
  await state.commit([
    { kind: 'remove', space: MARKS_SPACE, key: from },
    mark
      ? { kind: 'put', space: MARKS_SPACE, key: to, value: mark.value }
      : { kind: 'remove', space: MARKS_SPACE, key: to },
    { kind: 'clear', space: LEDGER_PREFIX + to },
    ...(await movingSpace(state, LEDGER_PREFIX + from, LEDGER_PREFIX + to)),
    ...(await movingSpace(state, OWED_PREFIX + from, OWED_PREFIX + to)),
    ...(await movingPages(state, from, to)),
    ...(await movingFailedItems(state, from, to)),
  ]);
}

async function movingSpace(state: StateStore, from: string, to: string): Promise<Change[]> {
  const changes: Change[] = [{ kind: 'clear', space: from }];
  for await (const { key, value } of entriesOf(state, from)) {
    changes.push({ kind: 'put', space: to, key, value });
  }
  return changes;
}

async function movingPages(state: StateStore, from: string, to: string): Promise<Change[]> {
  let number = Number((await state.scan(PAGES_PREFIX + to)).at(-1)?.key ?? 0);
  const changes: Change[] = [];
  for await (const page of StoredPage.leftBy(from, state)) {
    const waiting = page.items.filter((_, index) => !page.hasEnded(index));
    changes.push(new StoredPage(to, ++number, waiting).storing(), ...page.removing());
  }
  return changes;
}

async function movingFailedItems(state: StateStore, from: string, to: string): Promise<Change[]> {
  const changes: Change[] = [{ kind: 'purge', queue: retryQueue(originOfFlow(from)) }];
  const origin = originOfFlow(to);
  for await (const entry of entriesOf(state, FAILED_SPACE)) {
    const summary = summaryOf(entry);
    if (summary.origin !== originOfFlow(from)) continue;
    const value = Buffer.from(JSON.stringify({ ...summary, flow: to, origin }));
    changes.push({ kind: 'put', space: FAILED_SPACE, key: entry.key, value });
    if (await state.get(RETRYING_SPACE, entry.key)) {
      changes.push({ kind: 'enqueue', queue: retryQueue(origin), value: Buffer.from(entry.key) });
    }
  }
  return changes;
}
