import { conflictOver } from '../conflicts.ts';
import type { Change } from '../store.ts';
import { type Blob, bufferOf, type Connection, type Parameter } from './connection.ts';

/** Whether the change can refuse its commit. */
export function isConditional(change: Change): boolean {
  if (change.kind === 'hold') return change.lease.lost.aborted;
  return change.kind === 'ack' || change.kind === 'expect';
}

type RowChange = Extract<Change, { kind: 'put' | 'enqueue' | 'ack' }>;

/** Each length of a run has a prepared statement of its own. */
const LONGEST_RUN = 32;

/** A call to the driver costs more than a row does, so a run of like changes shares one statement. */
export function applyChanges(connection: Connection, changes: readonly Change[], now: number): void {
  for (let start = 0, end = 1; start < changes.length; start = end++) {
    const change = changes[start]!;
    if (change.kind === 'put' || change.kind === 'enqueue' || change.kind === 'ack') {
      while (end - start < LONGEST_RUN && changes[end]?.kind === change.kind) end++;
      applyRun(connection, changes.slice(start, end) as RowChange[], now);
    } else applyChange(connection, change);
  }
}

function applyRun(connection: Connection, run: readonly RowChange[], now: number): void {
  const first = run[0]!;
  const parameters: Parameter[] = [];
  for (const change of run) parameters.push(...parametersOf(change, now));
  const changed = connection.run(statementFor(first.kind, run.length), ...parameters);
  if (first.kind === 'ack' && changed < run.length) throw conflictOver(first);
}

function statementFor(kind: RowChange['kind'], rows: number): string {
  const each = (row: string): string => row + `, ${row}`.repeat(rows - 1);
  switch (kind) {
    case 'put':
      return `INSERT INTO entries VALUES ${each('(?, ?, ?, ?)')}
              ON CONFLICT DO UPDATE SET value = excluded.value, updated_at = excluded.updated_at`;
    case 'enqueue':
      return `INSERT INTO queue_items (queue, value) VALUES ${each('(?, ?)')}`;
    case 'ack':
      return `DELETE FROM queue_items WHERE id IN (${each('?')})`;
  }
}

function parametersOf(change: RowChange, now: number): Parameter[] {
  switch (change.kind) {
    case 'put':
      return [change.space, Buffer.from(change.key), bufferOf(change.value), change.updatedAt ?? now];
    case 'enqueue':
      return [change.queue, bufferOf(change.value)];
    case 'ack':
      return [change.claim.id];
  }
}

function applyChange(connection: Connection, change: Exclude<Change, RowChange>): void {
  switch (change.kind) {
    case 'remove':
      connection.run(
        'DELETE FROM entries WHERE space = ? AND key = ?',
        change.space,
        Buffer.from(change.key),
      );
      return;
    case 'clear':
      connection.run('DELETE FROM entries WHERE space = ?', change.space);
      return;
    case 'add':
      connection.run(
        'INSERT INTO counters VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET amount = amount + excluded.amount',
        change.group,
        change.counter,
        change.amount,
      );
      return;
    case 'clear-counters':
      connection.run('DELETE FROM counters WHERE counter_group = ?', change.group);
      return;
    case 'purge':
      connection.run('DELETE FROM queue_items WHERE queue = ?', change.queue);
      return;
    case 'expect':
      if (holdsValue(connection, change.space, change.key, change.value)) return;
      throw conflictOver(change);
    case 'hold':
      if (!change.lease.lost.aborted) return;
      throw conflictOver(change);
  }
}

function holdsValue(
  connection: Connection,
  space: string,
  key: string,
  expected: Uint8Array | undefined,
): boolean {
  const sql = 'SELECT value FROM entries WHERE space = ? AND key = ?';
  const row = connection.first<{ value: Blob }>(sql, space, Buffer.from(key));
  return row && expected ? bufferOf(row.value).equals(expected) : !row && !expected;
}
