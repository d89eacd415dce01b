/** Tracing the items of a bulk operation back to an aggregator's records, which a script may have reordered. */
import { readData, toText } from '../../formats/index.ts';
import { Binary } from '../../values/binary.ts';
import { DwObject } from '../../values/object.ts';
import { cursorOf, isArray } from '../../values/sequence.ts';
import { untag } from '../../values/tagged.ts';
import type { Data, DwArray } from '../../values/value.ts';
import type { MuleEvent, RecordGroup } from '../event.ts';
import type { MuleError } from '../mule-error.ts';

/** A word that more records than this have in common does not tell them apart. */
const MOST_HOLDERS = 50;
const WORD = /[\p{L}\p{N}]+/gu;

/**
 * For a bulk operation that learns the fate of each of its items: the aggregator's group, if there is one
 * record for each item. Otherwise a failed item cannot be traced to its record, and the operation must
 * report it as it would outside a batch job.
 */
export function groupBehind(event: MuleEvent, itemCount: number): RecordGroup | undefined {
  const group = event.batch?.group;
  return group?.size === itemCount ? group : undefined;
}

/**
 * Fails the records behind the rejected items, which are given by their positions in `items`. An item comes
 * from the record with which it shares the rarest words. In doubt it fails every record that the item may
 * have come from, since a needless retry loses nothing.
 */
export function failRecordsBehind(
  group: RecordGroup,
  items: DwArray,
  rejected: ReadonlyMap<number, MuleError>,
): void {
  if (items === group.payloads || rejected.size === group.size) {
    for (const [position, error] of rejected) group.failRecord(position, error);
    return;
  }
  const wordsOfItems = new Map<number, Set<string>>();
  forEachOf(items, (item, position) => rejected.has(position) && wordsOfItems.set(position, wordsOf(item)));
  const holders = holdersOf(group, [...wordsOfItems.values()]);
  const suspects = [...wordsOfItems].map(([position, words]) => ({
    error: rejected.get(position)!,
    records: likeliest(words, holders, position),
  }));
  const untraced = suspects.find(({ records }) => records.length === 0);
  for (let record = 0; untraced && record < group.size; record++) group.failRecord(record, untraced.error);
  // A record that is known to be behind an item gets that item's error.
  suspects.sort((one, other) => other.records.length - one.records.length);
  for (const { records, error } of suspects) for (const record of records) group.failRecord(record, error);
}

/** The positions of the records that have each of the words, for those words that are rare. */
function holdersOf(group: RecordGroup, wanted: readonly Set<string>[]): Map<string, number[]> {
  const holders = new Map<string, number[]>();
  for (const words of wanted) for (const word of words) holders.set(word, []);
  const most = Math.min(MOST_HOLDERS, group.size - 1);
  forEachOf(group.payloads, (payload, position) => {
    for (const word of wordsOf(payload)) {
      if ((holders.get(word)?.push(position) ?? 0) > most) holders.delete(word);
    }
  });
  return holders;
}

/** Most scripts keep the order, so the record at the item's own position is in doubt if it shares any word. */
function likeliest(words: Set<string>, holders: ReadonlyMap<string, number[]>, position: number): number[] {
  const scores = new Map<number, number>();
  for (const word of words) {
    const records = holders.get(word) ?? [];
    // A short word, such as a counter that the script added, may be a record's by chance.
    for (const record of records) {
      scores.set(record, (scores.get(record) ?? 0) + word.length / records.length);
    }
  }
  const best = [...scores.values()].reduce((highest, score) => Math.max(highest, score), 0);
  return [...scores]
    .filter(([record, score]) => score === best || record === position)
    .map(([record]) => record);
}

/** The words and numbers in its values, which mostly survive a mapping. Names of fields do not count. */
function wordsOf(data: Data, words = new Set<string>()): Set<string> {
  const value = untag(readData(data));
  if (value instanceof DwObject) for (const field of value.values) wordsOf(field, words);
  else if (isArray(value)) forEachOf(value, (item) => wordsOf(item, words));
  else if (value !== null && typeof value !== 'function') {
    const text = value instanceof Binary ? value.bytes().toString() : toText(value);
    for (const word of text.toLowerCase().match(WORD) ?? []) words.add(word);
  }
  return words;
}

function forEachOf(array: DwArray, visit: (item: Data, position: number) => unknown): void {
  const cursor = cursorOf(array);
  let position = 0;
  for (let item = cursor.next(); item !== undefined; item = cursor.next()) visit(item, position++);
}
