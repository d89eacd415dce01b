import { randomBytes } from 'node:crypto';
import { expect, it } from 'vitest';
import { listFailed, payloadOfFailed, retryFailed } from '../../src/app/state-actions/failed.ts';
import { resetWatermark } from '../../src/app/state-actions/watermarks.ts';
import { fixedRate } from '../../src/polling/schedule.ts';
import { Binary } from '../../src/values/binary.ts';
import { eventually, rig } from './rig.ts';

/** Files by name, which are remembered in the ledger, deleted afterwards, or neither. */
function folderOf(contents, { remembers = false, deletes = false } = {}) {
  const files = new Map(Object.entries(contents));
  const folder = {
    files,
    locked: false,
    kind: 'file',
    after: deletes && {
      plan: ({ id }) => id,
      async perform(id) {
        if (folder.locked) throw new Error('The folder is read-only');
        files.delete(id);
      },
    },
    async *poll({ ledger }) {
      const items = [...files.keys()]
        .filter((id) => !ledger.has(id))
        .map((id) => ({
          id,
          ledgerValue: remembers ? 'seen' : undefined,
          async open() {
            if (files.get(id) instanceof Error) throw files.get(id);
            return { payload: files.get(id), attributes: id };
          },
        }));
      yield { items };
    },
  };
  folder.after ||= undefined;
  return folder;
}

it('remembers items in the ledger until it is reset', async () => {
  const got = [];
  const { once, start, admin } = rig(
    folderOf({ a: 'A' }, { remembers: true }),
    (text) => void got.push(text),
  );
  await once();
  const { app } = await start();
  await app.fire('sync');
  expect(got).toEqual(['A']);
  await admin((state) => resetWatermark(state, { name: 'sync', flow: 'sync' }));
  await app.fire('sync');
  expect(got).toEqual(['A', 'A']);
});

it('repeats only the action when that fails, also after a restart', async () => {
  const folder = folderOf({ a: 'A' }, { deletes: true });
  folder.locked = true;
  const got = [];
  const { once } = rig(folder, (text) => void got.push(text));
  expect(await once()).toMatchObject({ ok: false });
  await once();
  folder.locked = false;
  expect(await once()).toMatchObject({ ok: true });
  expect([got, folder.files.size]).toEqual([['A'], 0]);
});

it('keeps every byte of a large failed file that its action deletes', async () => {
  const bytes = randomBytes(3_500_000);
  const folder = folderOf({ big: Binary.of(bytes) }, { deletes: true });
  const got = [];
  const { once, admin } = rig(folder, (content) => {
    if (got.push(content) === 1) throw new Error('Bad line');
  });
  await once();
  expect(folder.files.size).toBe(0);
  const [{ id }] = await admin(listFailed);
  expect((await admin((state) => payloadOfFailed(state, id))).bytes().equals(bytes)).toBe(true);
  await admin(retryFailed);
  await once();
  expect(got[1].bytes().equals(bytes)).toBe(true);
  expect(await admin((state) => state.spaces('failed'))).toEqual([]);
});

it('lists an item that fails on every poll once, and no longer when it gets through', async () => {
  let broken = true;
  const { once, admin } = rig(folderOf({ a: 'A' }), () => {
    if (broken) throw new Error('Bad line');
  });
  await once();
  await once();
  expect(await admin(listFailed)).toHaveLength(1);
  broken = false;
  await once();
  expect(await admin(listFailed)).toEqual([]);
});

it('logs an unreadable item once, and delivers the others', async () => {
  const folder = folderOf({ a: new Error('a is unreadable'), b: 'B' }, { deletes: true });
  const got = [];
  const { app, logs } = await rig(folder, (text) => void got.push(text)).start();
  for (let poll = 0; poll < 5; poll++) await app.fire('sync');
  expect(logs.filter((line) => line.includes('unreadable'))).toHaveLength(1);
  folder.files.set('a', 'A');
  await app.fire('sync');
  expect(got).toEqual(['B', 'A']);
});

it('passes over an item that is still in flight', async () => {
  const ends = [];
  const folder = folderOf({ a: 'A' }, { deletes: true });
  const { app } = await rig(folder, () => new Promise((end) => ends.push(end))).start({
    schedule: fixedRate(100),
  });
  let polls = 0;
  app.events.on('schedule-status', ({ phase }) => (polls += Number(phase === 'running')));
  await eventually(() => expect(polls).toBeGreaterThan(5));
  ends[0]();
  await eventually(() => expect(folder.files.size).toBe(0));
  expect(ends).toHaveLength(1);
});
