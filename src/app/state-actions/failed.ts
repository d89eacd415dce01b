import { setImmediate } from 'node:timers/promises';
import { readFailedContent, type StoredContent } from '../../engine/failed/failed-content.ts';
import {
  FAILED_SPACE,
  type FailedItemSummary,
  RETRYING_SPACE,
  retryQueue,
  summaryOf,
  unlisting,
} from '../../engine/failed/failed-list.ts';
import { Secrets } from '../../engine/settings/secrets.ts';
import { Variables } from '../../engine/variables.ts';
import { mediaTypeOf, toBinary, writerFor, writeToContent } from '../../formats/index.ts';
import { type Change, entriesOf, StateConflict, type StateStore } from '../../state/store.ts';
import { Binary } from '../../values/binary.ts';
import { Content } from '../../values/content.ts';
import { DataError } from '../../values/data-error.ts';
import { JSON_TYPE } from '../../values/media-type.ts';
import { DwObject } from '../../values/object.ts';
import type { Data } from '../../values/value.ts';
import { DataMasking } from '../masking/data-masking.ts';
import { plainOf } from './shown-data.ts';

const ITEMS_PER_SYNC = 1000;
const ITEMS_PER_TURN = 1000;

export interface ListedFailure extends Omit<FailedItemSummary, 'fingerprint'> {
  /** Whether it is waiting for the app to run it again. */
  readonly retrying: boolean;
}

export interface ShownFailure extends ListedFailure {
  readonly mimeType: string;
  readonly payload: unknown;
  readonly attributes: unknown;
  readonly vars: unknown;
}

/** With no ids, every item is meant. */
export interface FailedSelection {
  readonly ids?: readonly string[] | undefined;
  /** The name of a flow or of a batch job. */
  readonly flow?: string | undefined;
  readonly where?: ((item: ListedFailure) => boolean) | undefined;
}

/** Oldest first. An id that is not on the list is an error. */
export async function listFailed(
  state: StateStore,
  selection: FailedSelection = {},
): Promise<ListedFailure[]> {
  const items: ListedFailure[] = [];
  for await (const item of eachFailed(state, selection)) items.push(item);
  return items;
}

/** The same, one at a time. */
export async function* eachFailed(
  state: StateStore,
  { ids = [], flow, where }: FailedSelection = {},
): AsyncGenerator<ListedFailure> {
  const retrying = new Set<string>();
  for await (const { key } of entriesOf(state, RETRYING_SPACE)) retrying.add(key);
  const entries = ids.length === 0 ? entriesOf(state, FAILED_SPACE) : entriesFor(state, ids);
  let count = 0;
  for await (const entry of entries) {
    // SQLite answers at once, so a long list would hold up the flows of this process.
    if (++count % ITEMS_PER_TURN === 0) await setImmediate();
    const { fingerprint: _, ...summary } = summaryOf(entry);
    if (flow !== undefined && summary.flow !== flow && summary.job !== flow) continue;
    const item = { ...summary, retrying: retrying.has(summary.id) };
    if (!where || where(item)) yield item;
  }
}

async function* entriesFor(state: StateStore, ids: readonly string[]): ReturnType<typeof entriesOf> {
  for (const id of new Set(ids)) yield (await state.get(FAILED_SPACE, id)) ?? notListed(id);
}

async function contentOfFailed(state: StateStore, id: string): Promise<StoredContent> {
  return (await readFailedContent(state, id)) ?? notListed(id);
}

/** Every byte of a document. Data that is no document, such as a row, is given as JSON. */
export async function payloadOfFailed(state: StateStore, id: string): Promise<Binary> {
  const { payload } = await contentOfFailed(state, id);
  if (payload instanceof Content || payload instanceof Binary) return toBinary(payload);
  return toBinary(await writeToContent(writerFor(JSON_TYPE), payload));
}

export async function showFailed(state: StateStore, item: ListedFailure): Promise<ShownFailure> {
  const { payload, attributes, vars, secrets } = await contentOfFailed(state, item.id);
  const known = new Secrets();
  for (const secret of secrets) known.add(secret);
  const masking = new DataMasking(known);
  return {
    ...withMaskedSummary(item, masking),
    mimeType: mediaTypeOf(payload).toString(),
    payload: masking.within(plainOf(payload), '', mediaTypeOf(payload)),
    attributes: masking.within(plainOf(attributes)),
    vars: maskedVariables(vars, masking),
  };
}

/** An error's message often quotes the data. */
export function withMaskedSummary<Item extends ListedFailure>(item: Item, masking: DataMasking): Item {
  const { label, error } = item;
  return {
    ...item,
    label: label && masking.text(label),
    error: { ...error, message: masking.text(error.message) },
  };
}

/** One by one, so that a variable that holds a document is shown as its text, even if that is malformed. */
function maskedVariables(vars: Data, masking: DataMasking): unknown {
  if (!(vars instanceof DwObject)) return null;
  const masked = (name: string, data: Data): unknown =>
    masking.within(plainOf(data), name, mediaTypeOf(data));
  const { names, data } = Variables.from(vars);
  return Object.fromEntries(names.map((name, index) => [name, masked(name, data[index]!)]));
}

/** Queues items for the running app, or for its next run. Resolves to the ids of those that are queued. */
export async function retryFailed(state: StateStore, selection: FailedSelection = {}): Promise<string[]> {
  const items = await listFailed(state, selection);
  const unqueued = items.filter(({ retrying }) => !retrying);
  await commitEach(state, unqueued, ({ id, origin }) => [
    { kind: 'expect', space: RETRYING_SPACE, key: id, value: undefined },
    { kind: 'put', space: RETRYING_SPACE, key: id, value: Buffer.from(origin) },
    { kind: 'enqueue', queue: retryQueue(origin), value: Buffer.from(id) },
  ]);
  return items.map(({ id }) => id);
}

/** Removes items for good. Resolves to their ids. */
export async function dropFailed(state: StateStore, selection: FailedSelection = {}): Promise<string[]> {
  const items = await listFailed(state, selection);
  await commitEach(state, items, ({ id }) => unlisting(id));
  return items.map(({ id }) => id);
}

/** A conflict means that someone else has just done the same. */
async function commitEach(
  state: StateStore,
  items: readonly ListedFailure[],
  changesFor: (item: ListedFailure) => Change[],
): Promise<void> {
  const commit = (item: ListedFailure): Promise<void> =>
    state.commit(changesFor(item)).catch((error) => {
      if (!(error instanceof StateConflict)) throw error;
    });
  for (let start = 0; start < items.length; start += ITEMS_PER_SYNC) {
    await Promise.all(items.slice(start, start + ITEMS_PER_SYNC).map(commit));
  }
}

function notListed(id: string): never {
  throw new DataError(`No failed item has the id "${id}"`);
}
