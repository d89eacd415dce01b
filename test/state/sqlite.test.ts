import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { systemClock } from '../../src/state/clock.ts';
import { openState } from '../../src/state/open.ts';
import { Connection } from '../../src/state/sqlite/connection.ts';
import { scratchFolder } from '../support/scratch.ts';
import { stateContract } from './contract.ts';

function newPlace(folder = scratchFolder()) {
  return async (purpose = 'run') => {
    const store = await openState(folder, { clock: systemClock, purpose });
    onTestFinished(() => store.close());
    return store;
  };
}

stateContract('SQLite', newPlace);

it('refuses a second runner until the first has closed', async () => {
  const open = newPlace();
  const first = await open();
  await expect(open()).rejects.toThrow(/Another Hinny process is running/);
  await first.close();
  await expect(open()).resolves.toBeDefined();
});

it('refuses state that a newer Hinny wrote', async () => {
  const folder = scratchFolder();
  new Connection(join(folder, 'state.db')).exec('PRAGMA user_version = 99');
  await expect(newPlace(folder)()).rejects.toThrow(/format 99.*upgrade Hinny/);
});

it('names a damaged state file', async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'state.db'), 'this is not a database'.repeat(100));
  await expect(newPlace(folder)()).rejects.toThrow(/state\.db cannot be used/);
});
