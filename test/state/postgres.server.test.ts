import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { systemClock } from '../../src/state/clock.ts';
import { openState } from '../../src/state/open.ts';
import { StateConflict, StateUnavailable } from '../../src/state/store.ts';
import { startPostgres } from '../support/servers/postgres.mjs';
import { startRelay } from '../support/servers/relay.mjs';
import { bytes, enqueue, put, stateContract, text } from './contract.ts';

let server: Awaited<ReturnType<typeof startPostgres>>;
let apps = 0;
beforeAll(async () => {
  server = await startPostgres();
});
afterAll(() => server.stop());

const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 20 });

function newPlace(app = `app ${++apps}`) {
  return async (purpose = 'run', url = server.url) => {
    const store = await openState(url, { clock: systemClock, purpose, app });
    onTestFinished(() => store.close());
    return store;
  };
}

stateContract('PostgreSQL', newPlace);

describe('several nodes', () => {
  const three = (open) => Promise.all([open(), open(), open()]);

  it('start together on an empty database', async () => {
    const nodes = await three(newPlace());
    const listed = (await nodes[0].nodes()).map(({ id }) => id);
    expect(listed.sort()).toEqual(nodes.map(({ nodeId }) => nodeId).sort());
  });

  it('share out a queue, each item once, and give a lease to one', async () => {
    const nodes = await three(newPlace());
    const values = Array.from({ length: 300 }, (_, index) => String(index));
    await nodes[0].commit(values.map((value) => enqueue(value)));
    const shares = await Promise.all(
      nodes.flatMap((node) => Array.from({ length: 20 }, () => node.claim('q', 5))),
    );
    expect(shares.flat().map(text).sort()).toEqual(values.sort());
    expect((await Promise.all(nodes.map((node) => node.acquire('poll')))).filter(Boolean)).toHaveLength(1);
  });

  it('let one of several through that expect a key to be absent', async () => {
    const nodes = await three(newPlace());
    for (let key = 0; key < 20; key++) {
      const absent = { kind: 'expect', space: 's', key: String(key), value: undefined };
      const outcomes = await Promise.allSettled(
        nodes.map((node) => node.commit([absent, put(`${key}`, 'x')])),
      );
      expect(outcomes.filter(({ status }) => status === 'fulfilled')).toHaveLength(1);
    }
  });

  it('take over from one that is cut off, which then cannot commit over them', async () => {
    const relay = await startRelay(server.port);
    onTestFinished(() => relay.stop());
    const open = newPlace();
    const first = await open('run', `${server.url.replace(server.port, relay.port)}?timeout=2`);
    const second = await open();
    await first.commit([enqueue('item')]);
    const [claim] = await first.claim('q', 1);
    const lease = await first.acquire('poll');

    relay.cut();
    await expect(first.get('s', 'mark')).rejects.toThrow(StateUnavailable);
    expect(lease.lost.aborted).toBe(true);
    expect(await first.isReachable()).toBe(false);
    await eventually(async () => expect(await second.acquire('poll')).toBeDefined());
    const [taken] = await second.claim('q', 1);

    relay.mend();
    await eventually(async () => expect(await first.isReachable()).toBe(true));
    // As a node sees it that has been paused, and has yet to notice.
    const unaware = { ...lease, lost: new AbortController().signal };
    await expect(first.commit([{ kind: 'hold', lease: unaware }, put('m', 'x')])).rejects.toThrow(
      StateConflict,
    );
    await expect(first.commit([{ kind: 'ack', claim }, put('m', 'x')])).rejects.toThrow(StateConflict);
    await first.release(claim);
    expect(await first.claim('q', 1)).toEqual([]);
    expect(await second.get('s', 'm')).toBeUndefined();
    await second.commit([{ kind: 'ack', claim: taken }]);
  });

  it('carry on, with all that was committed, after the server has crashed', async () => {
    const store = await newPlace()();
    await store.commit([put('mark', '1'), enqueue('item')]);
    await store.claim('q', 1);
    const lease = await store.acquire('poll');
    await server.restart('SIGQUIT');
    await eventually(async () => expect(await store.acquire('poll')).toBeDefined());
    expect(lease.lost.aborted).toBe(true);
    expect(text(await store.get('s', 'mark'))).toBe('1');
    expect((await store.claim('q', 1)).map(text)).toEqual(['item']);
  });

  it('keep transient entries until all of them have stopped', async () => {
    const open = newPlace();
    const first = await open();
    await first.commit([put('k', 'v', 'transient/cache'), put('k', 'v')]);
    const second = await open();
    expect(await second.spaces('')).toEqual(['s', 'transient/cache']);
    await Promise.all([first.close(), second.close()]);
    expect(await (await open()).spaces('')).toEqual(['s']);
  });
});

it('keeps apps apart, however alike or odd their names are', async () => {
  const long = 'x'.repeat(80);
  for (const name of [`${long}1`, `${long}2`, 'Orders', 'orders', `o"rd'ers; ü`]) {
    const store = await newPlace(name)();
    expect(await store.spaces('')).toEqual([]);
    await store.commit([put('k', name)]);
    expect(await store.acquire('poll')).toBeDefined();
  }
  const named = await newPlace()('admin', `${server.url}?app=Orders`);
  expect((await named.get('s', 'k')).value).toEqual(bytes('Orders'));
});

it('works for a user who owns only the schema', async () => {
  await server.query('CREATE USER modest; CREATE SCHEMA hinny_modest AUTHORIZATION modest');
  const store = await newPlace('modest')('run', server.url.replace('postgres@', 'modest@'));
  await store.commit([put('k', 'v')]);
  expect(await store.nodes()).toHaveLength(1);
});

it('refuses state that a newer Hinny wrote', async () => {
  await newPlace('newer')();
  await server.query('UPDATE hinny_newer.about SET format = 99');
  await expect(newPlace('newer')()).rejects.toThrow(/format 99.*upgrade Hinny/);
});

it.each([
  ['user:s3cret@HOST/missing', /does not exist/],
  ['user@HOST/missing?password=s3cret', /does not exist/],
  ['user:s3cret/x@HOST/postgres', /percent-encode/],
  ['user:1/s3cret@HOST/postgres', /percent-encode/],
  ['user:s3cret@HOST/postgres?timeout=soon', /number of seconds/],
])('says what is wrong with %s, and not the password', async (rest, cause) => {
  const url = `postgres://${rest.replace('HOST', `${server.host}:${server.port}`)}`;
  const error = await newPlace()('run', url).catch((thrown) => thrown);
  expect(error.message).toMatch(cause);
  expect(error.message).not.toContain('s3cret');
});
