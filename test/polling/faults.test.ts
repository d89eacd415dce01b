import { setImmediate } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { listFailed } from '../../src/app/state-actions/failed.ts';
import { faultyMachine, numbers, outage, range, rig, sorted } from './rig.ts';

/** One life of the process: what goes wrong in it, and after how many commits and deliveries. */
const life = fc.record({
  fault: fc.constantFrom('crash', 'stop', 'full disk', 'outage', 'pause'),
  after: fc.integer({ min: 1, max: 40 }),
  lasts: fc.integer({ min: 1, max: 4 }),
});

const scenario = fc.record({
  count: fc.integer({ min: 1, max: 80 }),
  pageSize: fc.integer({ min: 1, max: 25 }),
  concurrency: fc.integer({ min: 1, max: 6 }),
  distinctIds: fc.integer({ min: 1, max: 80 }),
  poison: fc.uniqueArray(fc.integer({ min: 1, max: 80 }), { maxLength: 5 }),
  lives: fc.array(life, { maxLength: 4 }),
});

it('delivers or parks every item under any faults, and repeats only what a crash caught in flight', async () => {
  const property = fc.asyncProperty(
    scenario,
    async ({ count, pageSize, concurrency, distinctIds, poison, lives }) => {
      const table = numbers(count, pageSize);
      table.idOf = (number) => String(number % distinctIds);
      const got = [];
      let machine = faultyMachine();
      let step = () => {};
      let refusals = 0;

      async function target(number) {
        const own = machine;
        for (let turn = number % 3; turn > 0; turn--) await setImmediate();
        step();
        if (own.dead) return;
        if (refusals > 0 && refusals--) throw outage();
        if (poison.includes(number)) throw new Error(String(number));
        got.push(number);
      }
      const { start, once, admin } = rig(table, target, `maxConcurrency="${concurrency}"`);

      for (const { fault, after, lasts } of lives) {
        machine = faultyMachine();
        const { app } = await start({ machine });
        const strike = {
          crash() {
            machine.dead = true;
            void app.stop();
          },
          stop: () => void app.stop(),
          'full disk': () => (machine.full = true),
          outage: () => (refusals = lasts),
          pause: () => void app.pause('sync').then(() => app.resume('sync')),
        }[fault];
        let steps = 0;
        let refusedCommits = 0;
        step = () => void (++steps === after && strike());
        machine.onCommit = () => {
          if (machine.full && refusedCommits++ === lasts) machine.full = false;
          step();
        };
        await app.fire('sync');
        await app.idle();
        step = () => {};
        machine.full = false;
        await app.stop();
      }
      machine = faultyMachine();
      refusals = 0;
      await once({ machine });

      const parked = (await admin(listFailed)).map(({ error }) => Number(error.message));
      expect(sorted(parked)).toEqual(sorted(poison.filter((number) => number <= count)));
      const firsts = [...new Set(got)];
      expect(sorted([...firsts, ...parked])).toEqual(range(1, count));
      const crashes = lives.filter(({ fault }) => fault === 'crash').length;
      expect(got.length - firsts.length).toBeLessThanOrEqual(crashes * concurrency);
      for (const id of new Set(firsts.map(table.idOf))) {
        const versions = firsts.filter((number) => table.idOf(number) === id);
        expect(versions).toEqual(sorted(versions));
      }
      expect(await admin((state) => state.spaces('page'))).toEqual([]);
    },
  );
  await fc.assert(property, { seed: 20_240_130, numRuns: 60 });
}, 60_000);
