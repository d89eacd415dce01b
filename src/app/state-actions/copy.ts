import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { locate } from '../../project/files/layout.ts';
import { systemClock } from '../../state/clock.ts';
import { type CopyReport, copyState } from '../../state/copy.ts';
import { isUrl, openState } from '../../state/open.ts';
import { STATE_FILE } from '../../state/sqlite/open.ts';
import type { StateStore } from '../../state/store.ts';
import { DataError } from '../../values/data-error.ts';
import { stateLocation, stateName } from '../state-location.ts';

/** Each place is what `--state` takes. `from` may also be an app, for the state in its own folder. */
export async function copyBetween(from: string, to: string, app: string | undefined): Promise<CopyReport> {
  const isApp = !isUrl(from) && !existsSync(join(from, STATE_FILE));
  const location = isApp ? stateLocation(from, undefined) : from;
  if (isApp && !existsSync(join(location, STATE_FILE))) throw new DataError(`There is no state in ${from}`);
  const named = app ?? (isApp ? from : undefined);
  const name = named === undefined ? undefined : stateName(locate(named));

  const source = await openAlone(location, name);
  try {
    const owner = name ?? source.app;
    if (owner === undefined && isUrl(to) && !/[?&]app=/.test(to)) {
      throw new DataError(`${from} does not say which app it belongs to. Give the app with --app APP`);
    }
    const target = await openAlone(to, owner);
    return await copyState(source, target).finally(() => target.close());
  } finally {
    await source.close();
  }
}

function openAlone(location: string, app: string | undefined): Promise<StateStore> {
  return openState(location, { clock: systemClock, purpose: 'alone', app });
}
