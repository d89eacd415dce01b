import { conflictOver } from '../conflicts.ts';
import type { Change } from '../store.ts';
import { type Blob, bufferOf, type Connection, type Parameter } from './connection.ts';

/** Whether the change can refuse its commit. */
export function isConditional(change: Change): boolean {
  return change.kind === 'ack' || change.kind === 'expect' || change.kind === 'hold';
}

type QueueChange = Extract<Change, { kind: 'enqueue' | 'ack' }>;

/** Each length of a run has a prepared statement of its own. */
const LONGEST_RUN = 32;

/** A call to the driver costs more than a row does, so a run of changes to queues shares one statement. */
export function applyChanges(connection: Connection, changes: readonly Change[], now: number): void {
  for (let start = 0, end = 1; start < changes.length; start = end++) {
    const change = changes[start]!;
    if (change.kind === 'enqueue' || change.kind === 'ack') {
      while (end - start < LONGEST_RUN && changes[end]?.kind === change.kind) end++;
      applyRun(connection, changes.slice(start, end) as QueueChange[]);
    } else applyChange(connection, change, now);
  }
}

function applyRun(connection: Connection, run: readonly QueueChange[]): void {
  const first = run[0]!;
  const parameters: Parameter[] = [];
  for (const change of run) {
    if (change.kind === 'ack') parameters.push(change.claim.id);
    else parameters.push(change.queue, bufferOf(change.value));
  }
  if (first.kind === 'enqueue') {
    connection.run(
      `INSERT INTO queue_items (queue, value) VALUES (?, ?)${', (?, ?)'.repeat(run.length - 1)}`,
      ...parameters,
    );
    return;
  }
  const removed = connection.run(
    `DELETE FROM queue_items WHERE id IN (?${', ?'.repeat(run.length - 1)})`,
    ...parameters,
  );
  if (removed < run.length) throw conflictOver(first);
}

function applyChange(connection: Connection, change: Exclude<Change, QueueChange>, now: number): void {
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
