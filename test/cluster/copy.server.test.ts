import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { copyBetween } from '../../src/app/state-actions/copy.ts';
import { systemClock } from '../../src/state/clock.ts';
import { copyState } from '../../src/state/copy.ts';
import { openState } from '../../src/state/open.ts';
import { enqueue, put, text } from '../state/contract.ts';
import { hinny, projectFolder } from '../support/app.ts';
import { scratchFolder } from '../support/scratch.ts';
import { startPostgres } from '../support/servers/postgres.mjs';

let server: Awaited<ReturnType<typeof startPostgres>>;
beforeAll(async () => {
  server = await startPostgres({ fsync: 'off' });
});
afterAll(() => server.stop());

async function open(location, purpose = 'run', clock = systemClock) {
  const store = await openState(location, { clock, purpose, app: 'plain' });
  onTestFinished(() => store.close());
  return store;
}

/** State that takes several pages and commits to copy. */
async function filledFolder() {
  const folder = scratchFolder();
  const store = await open(folder, 'run', { ...systemClock, now: () => 1234 });
  const numbers = Array.from({ length: 250 }, (_, index) => String(index));
  await store.commit([
    ...numbers.map((number) => put(number, number.repeat(10_000))),
    ...numbers.map((number) => enqueue(number)),
    { kind: 'add', group: 'job', counter: 'done', amount: 2 ** 40 },
  ]);
  await store.close();
  return folder;
}

async function contents(location) {
  const store = await open(location, 'admin');
  const entries = (await store.scan('s')).map((entry) => [entry.key, text(entry), entry.updatedAt]);
  const items = (await store.peek('q', 0, 1000)).map(text);
  return { spaces: await store.spaces(''), entries, items, counters: await store.counters('job') };
}

it('copies entries with their ages, counters and queues in order, there and back', async () => {
  const [from, url, back] = [await filledFolder(), `${server.url}?app=round`, scratchFolder()];
  expect(await copyBetween(from, url)).toEqual({ app: 'round', entries: 250, counters: 1, queueItems: 250 });
  await copyBetween(url, back);
  expect(await contents(back)).toEqual(await contents(from));
});

it('refuses a source that is in use or missing, and a target that is not empty', async () => {
  const [from, url] = [await filledFolder(), `${server.url}?app=refusing`];
  await expect(copyBetween(scratchFolder(), url)).rejects.toThrow(/There is no state in/);
  await expect(copyBetween(url, scratchFolder())).rejects.toThrow(/holds no state of "refusing"/);
  await copyBetween(from, url);
  await expect(copyBetween(from, url)).rejects.toThrow(/already holds state/);
  for (const source of [from, url]) {
    await open(source);
    await expect(copyBetween(source, scratchFolder())).rejects.toThrow(/Another Hinny process is running/);
  }
});

it('runs no app on a copy that was cut short, and makes it again', async () => {
  const [from, to] = [await filledFolder(), scratchFolder()];
  const [source, target] = [await open(from, 'alone'), await open(to, 'alone')];
  source.queues = async (prefix) =>
    (await target.count('s')) > 0 ? Promise.reject(new Error('Cut')) : [prefix];
  await expect(copyState(source, target)).rejects.toThrow('Cut');
  await Promise.all([source.close(), target.close()]);
  await expect(open(to)).rejects.toThrow(/cut short/);
  await copyBetween(from, to);
  expect(await contents(to)).toEqual(await contents(from));
});

it('lets an app go on where it was, from any folder, by the name in its POM', async () => {
  const counter = `<flow name="count">
    <scheduler><scheduling-strategy><fixed-frequency/></scheduling-strategy></scheduler>
    <os:retrieve key="runs"><os:default-value>#[0]</os:default-value></os:retrieve>
    <os:store key="runs"><os:value>#[payload + 1]</os:value></os:store></flow>`;
  const pom =
    '<project><parent><artifactId>base</artifactId></parent><artifactId>orders</artifactId></project>';
  const [first, second] = [1, 2].map(() => projectFolder(counter, { files: { 'pom.xml': pom } }));
  async function succeeding(...args) {
    const { status, stdout, stderr } = await hinny(args);
    expect(status, stderr).toBe(0);
    return stdout;
  }
  await succeeding('run', first, '--once');
  expect(await succeeding('state', 'copy', join(first, '.hinny'), server.url)).toContain('"orders"');
  await succeeding('run', second, '--once', '--state', server.url);
  await succeeding('state', 'copy', server.url, join(second, '.hinny'), '--app', second);
  expect(JSON.parse(await succeeding('store', 'get', second, 'runs', '--json')).value).toBe(2);
});
