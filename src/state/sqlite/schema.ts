import { StateUnavailable } from '../store.ts';
import type { Connection } from './connection.ts';

/** Entry N takes format N to N + 1. Never change one that has been released: add another. */
const MIGRATIONS: readonly string[] = [
  `CREATE TABLE entries (
     space TEXT NOT NULL, key BLOB NOT NULL, value BLOB NOT NULL, updated_at INTEGER NOT NULL,
     PRIMARY KEY (space, key));
   CREATE TABLE counters (
     counter_group TEXT NOT NULL, name TEXT NOT NULL, amount INTEGER NOT NULL,
     PRIMARY KEY (counter_group, name)) WITHOUT ROWID;
   CREATE TABLE queue_items (id INTEGER PRIMARY KEY AUTOINCREMENT, queue TEXT NOT NULL, value BLOB NOT NULL);
   CREATE INDEX queue_order ON queue_items (queue, id);`,
];

export function migrate(connection: Connection, path: string): void {
  if (formatOf(connection, path) === MIGRATIONS.length) return;
  connection.transaction(() => {
    // Read again under the lock, since another process may have just done it.
    for (const migration of MIGRATIONS.slice(formatOf(connection, path))) connection.exec(migration);
    connection.exec(`PRAGMA user_version = ${MIGRATIONS.length}`);
  });
}

function formatOf(connection: Connection, path: string): number {
  const format = connection.first<{ user_version: number }>('PRAGMA user_version')!.user_version;
  if (format <= MIGRATIONS.length) return format;
  throw new StateUnavailable(
    `${path} has state format ${format}, and this Hinny knows formats up to ${MIGRATIONS.length}: upgrade Hinny`,
  );
}
