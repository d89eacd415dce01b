import { STORE_PREFIX } from '../../engine/stores/backing.ts';
import { DEFAULT_STORE } from '../../engine/stores/store-registry.ts';
import { type EntryAddress, stampingEdit } from '../../engine/stores/stored-marks.ts';
import { decodeData, encodeData, mediaTypeOf } from '../../formats/index.ts';
import { type Entry, entriesOf, type ScanOptions, type StateStore } from '../../state/store.ts';
import { DataError } from '../../values/data-error.ts';
import { didYouMean } from '../../values/did-you-mean.ts';
import type { MediaType } from '../../values/media-type.ts';
import { dataFromText, plainOf } from './shown-data.ts';

export interface StoreEntry extends EntryAddress {
  readonly value: unknown;
  readonly mimeType: string;
  readonly updatedAt: string;
}

/** The persistent object stores that have entries. */
async function storeNames(state: StateStore): Promise<string[]> {
  return (await state.spaces(STORE_PREFIX)).map((space) => space.slice(STORE_PREFIX.length));
}

export async function listEntries(state: StateStore, only?: string): Promise<StoreEntry[]> {
  const entries: StoreEntry[] = [];
  for (const store of only === undefined ? await storeNames(state) : [only]) {
    for await (const entry of entriesOf(state, STORE_PREFIX + store)) entries.push(described(store, entry));
  }
  return entries;
}

export async function pageOfEntries(
  state: StateStore,
  store: string,
  page: ScanOptions,
): Promise<StoreEntry[]> {
  return (await state.scan(STORE_PREFIX + store, page)).map((entry) => described(store, entry));
}

export async function storeSizes(state: StateStore): Promise<{ name: string; entries: number }[]> {
  const names = await storeNames(state);
  return Promise.all(names.map(async (name) => ({ name, entries: await state.count(STORE_PREFIX + name) })));
}

/** Given no store, it is the one that has the key, or else the default store. */
export async function addressOf(state: StateStore, key: string, store?: string): Promise<EntryAddress> {
  if (store !== undefined) return { store, key };
  const holders: string[] = [];
  for (const name of await storeNames(state)) {
    if (await state.get(STORE_PREFIX + name, key)) holders.push(name);
  }
  if (holders.length < 2) return { store: holders[0] ?? DEFAULT_STORE, key };
  throw new DataError(`Several stores have the key "${key}" (${holders.join(', ')}). Name one with --store.`);
}

export async function findEntry(
  state: StateStore,
  { store, key }: EntryAddress,
): Promise<StoreEntry | undefined> {
  const entry = await state.get(STORE_PREFIX + store, key);
  return entry && described(store, entry);
}

export async function getEntry(state: StateStore, address: EntryAddress): Promise<StoreEntry> {
  const entry = await findEntry(state, address);
  if (entry) return entry;
  const { store, key } = address;
  const keys = (await state.scan(STORE_PREFIX + store, { limit: 1000 })).map((other) => other.key);
  const hint = keys.length > 0 ? didYouMean(key, keys) : didYouMean(store, await storeNames(state));
  throw new DataError(`The object store "${store}" has no key "${key}".${hint}`);
}

/** The text takes the type of the value that it replaces, unless a media type is given. */
export async function setEntry(
  state: StateStore,
  address: EntryAddress,
  text: string,
  mediaType?: MediaType,
): Promise<StoreEntry> {
  const place = { space: STORE_PREFIX + address.store, key: address.key };
  const old = await state.get(place.space, place.key);
  const value = encodeData([dataFromText(text, old && decodeData(old.value)[0], mediaType)]);
  await state.commit([{ kind: 'put', ...place, value }, stampingEdit(address)]);
  return getEntry(state, address);
}

export async function removeEntry(state: StateStore, address: EntryAddress): Promise<StoreEntry> {
  const entry = await getEntry(state, address);
  await state.commit([
    { kind: 'remove', space: STORE_PREFIX + address.store, key: address.key },
    stampingEdit(address),
  ]);
  return entry;
}

function described(store: string, { key, value, updatedAt }: Entry): StoreEntry {
  const data = decodeData(value)[0]!;
  const mimeType = mediaTypeOf(data).toString();
  return { store, key, value: plainOf(data), mimeType, updatedAt: new Date(updatedAt).toISOString() };
}
