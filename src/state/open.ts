import { openSqliteStore } from './sqlite/open.ts';
import { type OpenOptions, type StateStore, StateUnavailable } from './store.ts';

/** `location` is what `--state` gives. */
export async function openState(location: string, options: OpenOptions): Promise<StateStore> {
  if (/^\w{2,}:\/\//.test(location)) {
    throw new StateUnavailable('State is kept in a folder: give --state a path, not a URL');
  }
  return openSqliteStore(location, options);
}
