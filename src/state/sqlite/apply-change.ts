import { conflictOver } from '../conflicts.ts';
import type { Change } from '../store.ts';
import { type Blob, bufferOf, type Connection } from './connection.ts';

/** Whether the change can refuse its commit. */
export function isConditional(change: Change): boolean {
  return change.kind === 'ack' || change.kind === 'expect' || change.kind === 'hold';
}

export function applyChange(connection: Connection, change: Change, now: number): void {
  switch (change.kind) {
    case 'put':
      connection.run(
        `INSERT INTO entries VALUES (?, ?, ?, ?)
         ON CONFLICT DO UPDATE SET value = excluded.value, updated_at = excluded.updated_at`,
        change.space,
        Buffer.from(change.key),
        bufferOf(change.value),
        change.updatedAt ?? now,
      );
      return;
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
    case 'enqueue':
      connection.run(
        'INSERT INTO queue_items (queue, value) VALUES (?, ?)',
        change.queue,
        bufferOf(change.value),
      );
      return;
    case 'purge':
      connection.run('DELETE FROM queue_items WHERE queue = ?', change.queue);
      return;
    case 'ack':
      if (connection.run('DELETE FROM queue_items WHERE id = ?', change.claim.id) > 0) return;
      throw conflictOver(change);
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
