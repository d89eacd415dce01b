// Watermarks that live in an object store: Mule 3's, and those that a Mule 4 flow keeps by hand.
import { randomUUID } from 'node:crypto';
import type { Change, StateStore } from '../../state/store.ts';

/** Which entries are marks, so that `hinny watermark` can list them. The value is the name of the flow. */
export const STORED_MARKS_SPACE = 'stored-marks';

/** A stamp for each entry that was changed from outside, so that a run in progress does not undo the change. */
const EDITS_SPACE = 'store-edits';

export interface EntryAddress {
  readonly store: string;
  readonly key: string;
}

function placeOf({ store, key }: EntryAddress): string {
  return `${store}\n${key}`;
}

export function addressAt(place: string): EntryAddress {
  const end = place.indexOf('\n');
  return { store: place.slice(0, end), key: place.slice(end + 1) };
}

export function listingAsMark(address: EntryAddress, flow: string): Change {
  return { kind: 'put', space: STORED_MARKS_SPACE, key: placeOf(address), value: Buffer.from(flow) };
}

export function stampingEdit(address: EntryAddress): Change {
  return { kind: 'put', space: EDITS_SPACE, key: placeOf(address), value: Buffer.from(randomUUID()) };
}

/** A condition that holds until the entry is next changed from outside. */
export async function uneditedSinceNow(state: StateStore, address: EntryAddress): Promise<Change> {
  const key = placeOf(address);
  return { kind: 'expect', space: EDITS_SPACE, key, value: (await state.get(EDITS_SPACE, key))?.value };
}
