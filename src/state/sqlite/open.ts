import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { OpenOptions, StateStore } from '../store.ts';
import { Connection } from './connection.ts';
import { Owner } from './owner.ts';
import { migrate } from './schema.ts';
import { SqliteStore, unusable } from './sqlite-store.ts';

export const STATE_FILE = 'state.db';

const LARGEST_IDLE_LOG_BYTES = 16 << 20;

export function openSqliteStore(folder: string, options: OpenOptions): StateStore {
  const { clock, purpose } = options;
  const path = join(folder, STATE_FILE);
  const owner = new Owner(folder, clock.now());
  try {
    // Payloads are kept here, so the folder is private.
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    if (purpose !== 'admin') owner.moveIn(options);
    const connection = new Connection(path);
    connection.exec(`
      PRAGMA journal_mode = WAL;
      PRAGMA synchronous = FULL;
      PRAGMA journal_size_limit = ${LARGEST_IDLE_LOG_BYTES};`);
    migrate(connection, path);
    return new SqliteStore(connection, path, options, owner);
  } catch (error) {
    owner.moveOut();
    throw unusable(path, error);
  }
}
