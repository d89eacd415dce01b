import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { StateUnavailable } from '../store.ts';
import { Connection } from './connection.ts';

/** Long enough for a process that was just killed to be gone. */
const PATIENCE_MS = 500;
const LOCK_FILE = 'running.lock';

/**
 * Keeps a second process from running on the same folder. It is an open transaction on an empty database,
 * so the operating system lets go of it when the process dies, however it dies. Returns the release.
 */
export function lockFolder(folder: string): () => void {
  const connection = new Connection(join(folder, LOCK_FILE), PATIENCE_MS);
  try {
    connection.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
  } catch (error) {
    connection.close();
    if (!isBusy(error)) throw error;
    throw new StateUnavailable(
      `Another Hinny process is running on the state in ${folder}. Stop it, or give this one its own --state`,
    );
  }
  return () => {
    connection.exec('ROLLBACK');
    connection.close();
  };
}

export function isLocked(folder: string): boolean {
  const path = join(folder, LOCK_FILE);
  if (!existsSync(path)) return false;
  const connection = new Connection(path, 0);
  try {
    connection.exec('SELECT count(*) FROM sqlite_master');
    return false;
  } catch (error) {
    if (isBusy(error)) return true;
    throw error;
  } finally {
    connection.close();
  }
}

function isBusy(error: unknown): boolean {
  return (error as { code?: string }).code === 'SQLITE_BUSY';
}
