import { openSqliteStore } from './sqlite/open.ts';
import { type OpenOptions, type StateStore, StateUnavailable } from './store.ts';

/** Has an entry while `hinny state copy` is writing, and after it was cut short. */
export const UNFINISHED_COPY_SPACE = 'unfinished-copy';

export function isUrl(location: string): boolean {
  return /^[\w:+-]{2,}:\/\//.test(location);
}

/** `location` is what `--state` gives. */
export async function openState(location: string, options: OpenOptions): Promise<StateStore> {
  const store = await openStore(location, options);
  try {
    if (options.purpose === 'run') await refuseUnfinishedCopy(store);
    return store;
  } catch (error) {
    await store.close();
    throw error;
  }
}

export async function refuseUnfinishedCopy(store: StateStore): Promise<void> {
  if ((await store.count(UNFINISHED_COPY_SPACE)) === 0) return;
  throw new StateUnavailable('This state is a copy that was cut short. Run "hinny state copy" to it again');
}

async function openStore(location: string, options: OpenOptions): Promise<StateStore> {
  if (!isUrl(location)) return openSqliteStore(location, options);
  if (!/^postgres(ql)?:/i.test(location)) {
    throw new StateUnavailable(
      'State is kept in a folder or in PostgreSQL: give a path or a postgres:// URL',
    );
  }
  return (await import('./postgres/open.ts')).openPostgresStore(location, options);
}
