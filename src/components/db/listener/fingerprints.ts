// How a row that has been delivered is known again. Fingerprints are stored, so their recipe never changes.
import { hash } from 'node:crypto';
import type { DwObject } from '../../../values/object.ts';
import { cursorOf } from '../../../values/sequence.ts';
import { SpoolBuilder } from '../../../values/spool.ts';
import { ZonedDateTime } from '../../../values/time.ts';
import type { DwArray, Value } from '../../../values/value.ts';
import { idText, type Table } from './table.ts';

/** A fingerprint that has not been seen. It has no row if it stands for the size of a group of ties. */
export interface Sighting {
  readonly print: number;
  readonly row?: DwObject;
}

type Seen = Pick<ReadonlySet<number>, 'has'>;

/** The rows that are new. `rows` is in the order of the watermark column. */
export function unseen(table: Table, rows: DwArray, seen: Seen): Iterable<Sighting> {
  return table.identity.length > 0 ? unseenRows(table, rows, seen) : unseenInGrownGroups(table, rows, seen);
}

export function textOfKey(value: Value): string {
  // The offset is that of the session, which may be another next time.
  return value instanceof ZonedDateTime ? `${value.toEpochSecond()}.${value.nano()}` : idText(value);
}

function* unseenRows(table: Table, rows: DwArray, seen: Seen): Generator<Sighting> {
  const { identity, hasPrimaryKey } = table;
  const occurrences = new Map<number, number>();
  let lastMark: string | undefined;
  const cursor = cursorOf(rows);
  for (let item = cursor.next(); item !== undefined; item = cursor.next()) {
    const row = item as DwObject;
    const mark = textOfKey(table.markOf(row));
    const key = identity.length > 0 ? identity.map(({ name }) => row.get(name)!) : row.values;
    let print = fingerprint(`${mark}\0${key.map(textOfKey).join('\0')}`);
    if (!hasPrimaryKey) {
      // Rows may be alike, and each is delivered.
      if (mark !== lastMark) occurrences.clear();
      lastMark = mark;
      const earlier = occurrences.get(print) ?? 0;
      occurrences.set(print, earlier + 1);
      print += earlier;
    }
    if (!seen.has(print)) yield { print, row };
  }
}

/** Without a key, a row that was edited looks new. So rows count as new only where their number has changed. */
function* unseenInGrownGroups(table: Table, rows: DwArray, seen: Seen): Generator<Sighting> {
  const cursor = cursorOf(rows);
  let row = cursor.next() as DwObject | undefined;
  while (row !== undefined) {
    const mark = textOfKey(table.markOf(row));
    const group = new SpoolBuilder();
    for (; row && textOfKey(table.markOf(row)) === mark; row = cursor.next() as DwObject | undefined) {
      group.add(row);
    }
    const print = fingerprint(`${mark}\u0001${group.length}`);
    if (seen.has(print)) continue;
    yield* unseenRows(table, group.build(), seen);
    yield { print };
  }
}

/** 52 bits, which leaves a double room to count repeats. */
function fingerprint(text: string): number {
  return Number.parseInt(hash('sha256', text).slice(0, 13), 16);
}
