import { addressAt, listingAsMark, STORED_MARKS_SPACE } from '../../engine/stores/stored-marks.ts';
import { toText } from '../../formats/index.ts';
import {
  decodeMark,
  flowsWithMarks,
  LEDGER_PREFIX,
  MARKS_SPACE,
  replacingMark,
} from '../../polling/saved-marks.ts';
import { entriesOf, type StateStore } from '../../state/store.ts';
import { DataError } from '../../values/data-error.ts';
import { isNumber } from '../../values/decimal.ts';
import { didYouMean } from '../../values/did-you-mean.ts';
import { isTemporal } from '../../values/time.ts';
import { parseTemporal } from '../../values/time-parse.ts';
import { dataFromText, plainOf } from './shown-data.ts';
import { findEntry, removeEntry, setEntry } from './stores.ts';

/** A polling source's mark goes by the name of its flow. One in an object store goes by its key. */
export interface MarkPlace {
  readonly name: string;
  readonly flow: string;
  readonly store?: string | undefined;
}

export interface WatermarkReport extends MarkPlace {
  /** Null for a source that keeps only a ledger. */
  readonly value: unknown;
  /** What it measures, such as `orders.id`. */
  readonly subject?: string | undefined;
  readonly ledgerEntries?: number | undefined;
  readonly updatedAt?: string | undefined;
}

export async function listWatermarks(state: StateStore): Promise<WatermarkReport[]> {
  const places: MarkPlace[] = (await flowsWithMarks(state)).map((flow) => ({ name: flow, flow }));
  for await (const entry of entriesOf(state, STORED_MARKS_SPACE)) {
    const { store, key } = addressAt(entry.key);
    places.push({ name: key, flow: Buffer.from(entry.value).toString(), store });
  }
  const reports = await Promise.all(places.map((place) => reportOn(state, place)));
  return reports.filter((report) => report !== undefined);
}

async function reportOn(state: StateStore, place: MarkPlace): Promise<WatermarkReport | undefined> {
  const { name, flow, store } = place;
  if (store !== undefined) {
    const entry = await findEntry(state, { store, key: name });
    return entry && { name, flow, store, value: entry.value, updatedAt: entry.updatedAt };
  }
  const entry = await state.get(MARKS_SPACE, flow);
  const saved = entry && decodeMark(entry.value);
  return {
    name,
    flow,
    value: plainOf(saved?.mark?.value ?? null),
    subject: saved?.subject,
    ledgerEntries: await state.count(LEDGER_PREFIX + flow),
    updatedAt: saved?.mark && new Date(entry!.updatedAt).toISOString(),
  };
}

/** Finds a mark by its own name or its flow's, among those saved and then among `declared`. */
export async function findMark(
  state: StateStore,
  { name, store }: Pick<MarkPlace, 'name' | 'store'>,
  declared: () => readonly MarkPlace[] = () => [],
): Promise<MarkPlace> {
  const saved = await listWatermarks(state);
  const found = only(saved, name, store) ?? only(declared(), name, store);
  if (found) return found;
  const names = [...new Set([...saved, ...declared()].map((place) => place.name))];
  const hint = didYouMean(name, names) || (names.length > 0 ? ` It has: ${names.join(', ')}.` : '');
  throw new DataError(`The app has no watermark named "${name}".${hint}`);
}

function only(places: readonly MarkPlace[], name: string, store: string | undefined): MarkPlace | undefined {
  const candidates = places.filter((place) => store === undefined || place.store === store);
  const named = candidates.filter((place) => place.name === name);
  const matches = named.length > 0 ? named : candidates.filter(({ flow }) => flow === name);
  const labels = new Set(
    matches.map((place) => (place.store ? `${place.name} --store ${place.store}` : place.name)),
  );
  if (labels.size < 2) return matches[0];
  throw new DataError(`"${name}" stands for several watermarks. Name one of: ${[...labels].join(', ')}`);
}

/** What lies beyond the value is delivered from the next poll on, whether or not it has been before. */
export async function setWatermark(
  state: StateStore,
  place: MarkPlace,
  text: string,
): Promise<WatermarkReport> {
  const { name, flow, store } = place;
  if (store !== undefined) {
    await setEntry(state, { store, key: name }, text);
    await state.commit([listingAsMark({ store, key: name }, flow)]);
  } else {
    const entry = await state.get(MARKS_SPACE, flow);
    const saved = entry && decodeMark(entry.value);
    // A database would read nonsense as zero, and everything would be delivered again.
    const old = saved?.mark?.value ?? null;
    if (isNumber(old)) dataFromText(text, old);
    if (isTemporal(old) && !parseTemporal(text.replace(' ', 'T'))) {
      throw new DataError(`"${text}" is not a date or time, as the stored value (${toText(old)}) is`);
    }
    await state.commit(replacingMark(flow, { mark: { value: text, cursor: null }, subject: saved?.subject }));
  }
  return (await reportOn(state, place))!;
}

/** The next poll starts from the beginning, or from the app's default. */
export async function resetWatermark(state: StateStore, { name, flow, store }: MarkPlace): Promise<void> {
  if (store === undefined) await state.commit(replacingMark(flow, { mark: undefined, subject: undefined }));
  else if (await findEntry(state, { store, key: name })) await removeEntry(state, { store, key: name });
}
