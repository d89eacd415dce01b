import { locate } from '../../project/files/layout.ts';
import { systemClock } from '../../state/clock.ts';
import { openState } from '../../state/open.ts';
import type { OpenOptions, StateStore } from '../../state/store.ts';
import { stateLocation, stateName } from '../state-location.ts';

/** Opens an app's state for one piece of work. `alone` refuses if the app is running on it. */
export async function withState<T>(
  app: string,
  given: string | undefined,
  work: (state: StateStore) => Promise<T>,
  purpose: OpenOptions['purpose'] = 'admin',
): Promise<T> {
  const state = await openState(stateLocation(app, given), {
    clock: systemClock,
    purpose,
    app: stateName(locate(app)),
    warn: (message) => process.stderr.write(`${message}\n`),
  });
  try {
    return await work(state);
  } finally {
    await state.close();
  }
}
