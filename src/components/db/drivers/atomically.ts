import type { Connection } from './driver.ts';

/** Runs the work in a transaction of its own. */
export async function atomically<T>(connection: Connection, work: () => Promise<T>): Promise<T> {
  await connection.begin();
  try {
    const result = await work();
    await connection.commit();
    return result;
  } catch (error) {
    await rollBackOrClose(connection);
    throw error;
  }
}

/** Closing a connection rolls back too, so either way nothing is left open. */
export async function rollBackOrClose(connection: Connection): Promise<void> {
  await connection.rollback().catch(() => connection.close());
}
