import fc from 'fast-check';
import { expect, test } from 'vitest';
import { advance, seenText } from '../../src/components/salesforce/listener/window.ts';
import { hinny, loadFolder, projectFolder } from '../support/app.ts';
import { config4, fakeOrg } from './support.ts';

const START = Date.parse('2024-01-01T00:00:00Z');
const SINCE = 'since="2024-01-01 00:00:00"';

/** Gives a function that starts the app, polls once and stops it, and returns the names that arrived. */
function listening(org, kind, since = SINCE) {
  const folder = projectFolder(`${config4(org)}<flow name="main">
    <salesforce:${kind}-object-listener config-ref="sf" objectType="Account" ${since}>
      <scheduling-strategy><fixed-frequency frequency="1000"/></scheduling-strategy>
    </salesforce:${kind}-object-listener>
    <logger message="#['got ' ++ payload.Name]"/>
  </flow>`);
  const poll = async () => {
    const { app, logs } = await loadFolder(folder);
    await app.runOnce();
    await app.stop();
    return logs.flatMap((line) => (line.startsWith('got ') ? line.slice(4) : [])).sort();
  };
  return Object.assign(poll, { folder });
}

async function orgWithStoppedClock() {
  const org = await fakeOrg();
  const clock = { time: START + 60_000 };
  org.now = () => clock.time;
  return { org, clock };
}

test('new records arrive once: ties in one second, across pages, and late commits', async () => {
  const { org, clock } = await orgWithStoppedClock();
  const poll = listening(org, 'new');
  org.insert('Account', { Name: 'too old' }, START - 1000);
  const ids = Array.from({ length: 2300 }, (_, n) => org.insert('Account', { Name: `a${n}` }));
  expect(await poll()).toEqual(ids.map((_, n) => `a${n}`).sort());
  org.insert('Account', { Name: 'tie' });
  org.update(ids[0], { Name: 'changed' });
  expect(await poll()).toEqual(['tie']);
  clock.time += 30_000;
  org.insert('Account', { Name: 'late' }, START + 5000);
  expect(await poll()).toEqual(['late']);
  expect(await poll()).toEqual([]);
});

test('a second change within the same second is not missed, and nothing repeats', async () => {
  const { org, clock } = await orgWithStoppedClock();
  const poll = listening(org, 'modified');
  const id = org.insert('Account', { Name: 'first' });
  expect(await poll()).toEqual(['first']);
  expect(await poll()).toEqual([]);
  org.update(id, { Name: 'second' });
  clock.time += 60_000;
  expect(await poll()).toEqual(['second']);
  const before = org.requests.length;
  expect(await poll()).toEqual([]);
  // A login and one query.
  expect(org.requests.length - before).toBe(2);
});

test('watermark set makes it read again from that time', async () => {
  const { org } = await orgWithStoppedClock();
  const poll = listening(org, 'new');
  org.insert('Account', { Name: 'a' }, START);
  org.insert('Account', { Name: 'b' }, START + 30_000);
  expect(await poll()).toEqual(['a', 'b']);
  expect((await hinny(['watermark', 'set', poll.folder, 'main', '2024-01-01T00:00:10Z'])).status).toBe(0);
  expect(await poll()).toEqual(['b']);
});

test('deleted records arrive once', async () => {
  const { org } = await orgWithStoppedClock();
  const poll = listening(org, 'deleted');
  const [first, second] = ['a', 'b'].map((Name) => org.insert('Account', { Name }));
  org.remove(first);
  expect(await poll()).toEqual(['a']);
  org.remove(second);
  expect(await poll()).toEqual(['b']);
});

test("with no since, it starts with the app, by Salesforce's clock, and a restart loses nothing", async () => {
  const org = await fakeOrg();
  org.now = () => Date.now() - 3_600_000;
  const poll = listening(org, 'new', '');
  org.insert('Account', { Name: 'before' }, org.now() - 60_000);
  expect(await poll()).toEqual([]);
  org.insert('Account', { Name: 'while stopped' });
  expect(await poll()).toEqual(['while stopped']);
});

test('a poll that is cut short by the API limit goes on where it was', async () => {
  const { org } = await orgWithStoppedClock();
  const poll = listening(org, 'modified');
  for (let n = 0; n < 1200; n++) org.insert('Account', { Name: `a${n}` });
  org.callsLeft = 3;
  const first = await poll();
  org.callsLeft = 100;
  const all = [...first, ...(await poll())];
  expect([first.length, all.length, new Set(all).size]).toEqual([500, 1200, 1200]);
});

test('whatever the order of changes, late commits and polls, each change arrives once', async () => {
  const change = fc.record({
    record: fc.nat(3),
    wait: fc.constantFrom(0, 400, 20_000),
    lateBy: fc.constantFrom(0, 0, 40_000),
  });
  const property = fc.asyncProperty(
    fc.array(fc.array(change, { maxLength: 4 }), { minLength: 3, maxLength: 5 }),
    async (rounds) => {
      const { org, clock } = await orgWithStoppedClock();
      const poll = listening(org, 'modified');
      const ids = new Map();
      let version = 0;
      for (const changes of rounds) {
        const latest = new Map();
        for (const { record, wait, lateBy } of changes) {
          clock.time += wait;
          const Name = `v${version++}`;
          if (ids.has(record)) org.update(ids.get(record), { Name });
          else ids.set(record, org.insert('Account', { Name }, clock.time - lateBy));
          latest.set(record, Name);
        }
        expect(await poll()).toEqual([...latest.values()].sort());
      }
    },
  );
  await fc.assert(property, { seed: 11, numRuns: 12 });
}, 90_000);

test('the ledger shrinks once no transaction from its time can be open', () => {
  const mark = START + 299_000;
  const ledger = new Map(
    Array.from({ length: 30_000 }, (_, n) => [
      `${n}`,
      seenText({ stamp: START + Math.floor(n / 100) * 1000 }),
    ]),
  );
  const kept = (now) =>
    ledger.size - advance(ledger, new Map(), { floor: START, mark, reached: mark, now }).updates.length;
  expect([kept(mark), kept(mark + 3_600_000)]).toEqual([20_000, 1000]);
});
