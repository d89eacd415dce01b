// Salesforce stamps a record to the second, and before its transaction commits. So a poll starts some way
// behind the mark, at the floor, and a ledger holds the records from there on that have been delivered.
import type { LedgerUpdate } from '../../../polling/poll-source.ts';

/** The longest that a Salesforce transaction can run. */
const WINDOW_MS = 600_000;
/** So many ids fit in the one call that a poll makes anyway. */
const FREE_TO_REREAD = 1000;
/** More are read again only while a transaction from their time can still be open. */
const MOST_REREAD = 20_000;

export interface Seen {
  /** In milliseconds. */
  readonly stamp: number;
  /** Of the record's content, for as long as it could change again under the same stamp. */
  readonly digest?: string | undefined;
}

export function seenText({ stamp, digest }: Seen): string {
  return digest ? `${stamp} ${digest}` : `${stamp}`;
}

export function parseSeen(text: string | undefined): Seen | undefined {
  if (text === undefined) return undefined;
  const [stamp, digest] = text.split(' ');
  return { stamp: Number(stamp), digest };
}

/** The earliest stamp that is worth reading again. `now` is by Salesforce's clock. */
function lowestFloor(stamps: Iterable<number>, mark: number, now: number): number {
  const ascending = Float64Array.from(stamps).sort();
  const keeping = (count: number): number => ascending.at(-count) ?? Number.NEGATIVE_INFINITY;
  const affordable = Math.min(keeping(FREE_TO_REREAD), Math.max(now - WINDOW_MS, keeping(MOST_REREAD)));
  return Math.floor(Math.max(mark - WINDOW_MS, affordable) / 1000) * 1000;
}

/** The floor, and the changes to the ledger, once `delivered` has been added and all up to `reached` read. */
export function advance(
  ledger: ReadonlyMap<string, string>,
  delivered: ReadonlyMap<string, Seen>,
  position: { readonly floor: number; readonly mark: number; readonly reached: number; readonly now: number },
): { floor: number; updates: LedgerUpdate[] } {
  const stamps = new Map<string, number>();
  for (const [id, text] of ledger) stamps.set(id, Number.parseInt(text, 10));
  for (const [id, { stamp }] of delivered) stamps.set(id, stamp);
  const wanted = Math.min(lowestFloor(stamps.values(), position.mark, position.now), position.reached);
  const floor = Math.max(position.floor, wanted);

  const updates: LedgerUpdate[] = [];
  for (const [id, stamp] of stamps) {
    if (stamp < floor && ledger.has(id)) updates.push([id, undefined]);
    else if (stamp >= floor && delivered.has(id)) updates.push([id, seenText(delivered.get(id)!)]);
  }
  return { floor, updates };
}
