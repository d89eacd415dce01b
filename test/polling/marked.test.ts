import { setTimeout } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { dropFailed, listFailed, retryFailed, showFailed } from '../../src/app/state-actions/failed.ts';
import { moveFlowState } from '../../src/app/state-actions/rename-flow.ts';
import {
  findMark,
  listWatermarks,
  resetWatermark,
  setWatermark,
} from '../../src/app/state-actions/watermarks.ts';
import { fixedRate } from '../../src/polling/schedule.ts';
import { eventually, faultyMachine, numbers, outage, range, rig, sorted } from './rig.ts';

function collector(before = (_number) => {}) {
  const got = [];
  async function target(number) {
    await before(number);
    got.push(number);
  }
  return { got, target };
}

it('delivers each item once, across restarts', async () => {
  const table = numbers(25);
  const { got, target } = collector();
  const { once } = rig(table, target);
  expect((await once()).flows.sync).toEqual({ succeeded: 25, failed: 0 });
  table.count = 27;
  await once();
  await once();
  expect(sorted(got)).toEqual(range(1, 27));
});

it('keeps a failed item, goes on, and retries it once however often that is asked', async () => {
  let broken = true;
  const { got, target } = collector((number) => {
    if (broken && number === 3) throw new Error('Bad row');
  });
  const { start, admin } = rig(numbers(5), target);
  const { app } = await start();
  await app.fire('sync');
  await app.fire('sync');
  expect(sorted(got)).toEqual([1, 2, 4, 5]);
  const [item] = await admin(listFailed);
  expect(await admin((state) => showFailed(state, item))).toMatchObject({
    label: '3',
    payload: 3,
    error: { message: 'Bad row' },
  });

  await admin(retryFailed);
  await eventually(async () =>
    expect(await admin(listFailed)).toMatchObject([{ label: '3', retrying: false }]),
  );
  broken = false;
  await admin((state) => Promise.all([retryFailed(state), retryFailed(state)]));
  await eventually(async () => expect(await admin(listFailed)).toEqual([]));
  expect(sorted(got)).toEqual(range(1, 5));
});

it('does not run an item that was dropped after its retry was queued', async () => {
  let runs = 0;
  const { once, admin } = rig(numbers(1), () => {
    throw new Error(`Run ${++runs}`);
  });
  expect(await once()).toMatchObject({ ok: false, failedItems: 1 });
  await admin(retryFailed);
  await admin(dropFailed);
  expect(await once()).toMatchObject({ ok: true });
  expect(runs).toBe(1);
});

it('pauses while the target is down, in order, and parks nothing', async () => {
  let failures = 12;
  const { got, target } = collector((number) => {
    if (number >= 4 && failures-- > 0) throw outage();
  });
  const { start, admin } = rig(numbers(30), target, 'maxConcurrency="1"');
  const { app } = await start();
  const errors = [];
  app.events.on('schedule-status', ({ error }) => errors.push(error?.message));
  await app.fire('sync');
  expect(got).toEqual(range(1, 30));
  expect(await admin(listFailed)).toEqual([]);
  expect(errors).toContain('The target is down');
  expect(errors.at(-1)).toBeUndefined();
});

it('parks an item that alone can never connect', async () => {
  const { got, target } = collector((number) => {
    if (number === 2) throw outage();
  });
  const table = numbers(3);
  const { start, admin } = rig(table, target);
  await start({ schedule: fixedRate(100) });
  await eventually(async () => {
    table.count++;
    expect(await admin(listFailed)).toMatchObject([{ label: '2' }]);
  });
  expect(got).toEqual(expect.arrayContaining([1, 3, 4]));
});

it('under --once, leaves the items of an outage for the next run', async () => {
  let down = true;
  const { got, target } = collector((number) => {
    if (down && number > 5) throw outage();
  });
  const { once } = rig(numbers(40), target);
  expect(await once()).toMatchObject({ ok: false, failedItems: 0 });
  down = false;
  expect(await once()).toMatchObject({ ok: true });
  expect(sorted(got)).toEqual(range(1, 40));
});

it('retries a poll that cannot connect without waiting for the schedule, and logs it once', async () => {
  const table = numbers(3);
  let failures = 4;
  const source = {
    ...table,
    poll(context) {
      if (failures-- > 0) throw outage();
      return table.poll(context);
    },
  };
  const { got, target } = collector();
  const { logs } = await rig(source, target).start({ schedule: fixedRate(1e12) });
  await eventually(() => expect(got).toHaveLength(3));
  expect(logs.filter((line) => line.includes('is down'))).toHaveLength(1);
});

it('neither repeats nor loses an item when it is stopped in the middle of a page', async () => {
  const { got, target } = collector(() => setTimeout(5));
  const { start, once } = rig(numbers(100, 100), target, 'maxConcurrency="2"');
  const { app } = await start({ schedule: fixedRate(1000) });
  await eventually(() => expect(got.length).toBeGreaterThan(3));
  expect(await app.stop()).toBe(true);
  expect(got.length).toBeLessThan(100);
  await once();
  expect(sorted(got)).toEqual(range(1, 100));
});

it('pauses and resumes with items in flight', async () => {
  const { got, target } = collector(() => setTimeout(5));
  const { app } = await rig(numbers(60), target).start({ schedule: fixedRate(1000) });
  await eventually(() => expect(got.length).toBeGreaterThan(0));
  await app.pause('sync');
  await app.resume('sync');
  await app.fire('sync');
  expect(sorted(got)).toEqual(range(1, 60));
});

it('loses and repeats nothing while the state disk is full, and heals', async () => {
  const machine = faultyMachine();
  const { got, target } = collector((number) => {
    if (number === 15) machine.full = true;
  });
  const { logs } = await rig(numbers(50), target).start({ machine, schedule: fixedRate(1000) });
  await eventually(() => expect(logs.join()).toMatch(/disk is full/));
  await setTimeout(50);
  expect(got.length).toBeLessThan(50);
  machine.full = false;
  await eventually(() => expect(sorted(got)).toEqual(range(1, 50)));
  expect(logs.filter((line) => line.includes('disk is full'))).toHaveLength(1);
});

it('runs the versions of one id in order', async () => {
  const table = numbers(20);
  table.idOf = (number) => String(number % 2);
  const { got, target } = collector((number) => setTimeout(21 - number));
  await rig(table, target).once();
  expect(got.filter((number) => number % 2)).toEqual(range(0, 9).map((half) => half * 2 + 1));
});

it('follows a mark that is set or reset while it runs', async () => {
  const { got, target } = collector();
  const { start, admin } = rig(numbers(5), target);
  const { app } = await start();
  await app.fire('sync');
  expect(await admin(listWatermarks)).toMatchObject([{ name: 'sync', value: 5, subject: 'numbers.id' }]);
  const place = await admin((state) => findMark(state, { name: 'sync' }));
  await expect(admin((state) => setWatermark(state, place, 'three'))).rejects.toThrow(/not a number/);
  await admin((state) => setWatermark(state, place, '3'));
  await app.fire('sync');
  await admin((state) => resetWatermark(state, place));
  await app.fire('sync');
  expect(got).toEqual([...range(1, 5), 4, 5, ...range(1, 5)]);
});

it('does not use a mark that was saved for another column', async () => {
  const table = numbers(2);
  const { got, target } = collector();
  const { once } = rig(table, target);
  await once();
  table.subject = 'numbers.changed';
  await once();
  expect(got).toEqual([1, 2, 1, 2]);
});

it('warns of the mark that a renamed flow left, and hands it over', async () => {
  const table = numbers(3);
  let broken = true;
  const { got, target } = collector((number) => {
    if (broken && number === 2) throw new Error('Bad row');
  });
  const { once, start, admin } = rig(table, target);
  await once();
  const renamed = await start({ name: 'renamed' });
  expect(renamed.logs.join()).toMatch(/mark for the flow "sync".*watermark move/);
  await renamed.app.stop();

  await admin((state) => moveFlowState(state, 'sync', 'renamed'));
  await admin(retryFailed);
  broken = false;
  table.count = 4;
  await once({ name: 'renamed' });
  expect(sorted(got)).toEqual(range(1, 4));
});
