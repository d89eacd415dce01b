import { join } from 'node:path';
import { StateUnavailable } from '../store.ts';
import { Connection } from './connection.ts';

/** Long enough for a process that was just killed to be gone. */
const PATIENCE_MS = 500;

/**
 * Keeps a second process from running on the same folder. It is an open transaction on an empty database,
 * so the operating system lets go of it when the process dies, however it dies. Returns the release.
 */
export function lockFolder(folder: string): () => void {
  const connection = new Connection(join(folder, 'running.lock'), PATIENCE_MS);
  try {
    connection.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
  } catch (error) {
    connection.close();
    if ((error as { code?: string }).code !== 'SQLITE_BUSY') throw error;
    throw new StateUnavailable(
      `Another Hinny process is running on the state in ${folder}. Stop it, or give this one its own --state`,
    );
  }
  return () => {
    connection.exec('ROLLBACK');
    connection.close();
  };
}
