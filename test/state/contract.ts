import { randomBytes } from 'node:crypto';
import { describe, expect, it, vi } from 'vitest';
import { entriesOf, StateConflict, StateUnavailable } from '../../src/state/store.ts';

export const bytes = (text) => Buffer.from(text);
export const text = (item) => item && Buffer.from(item.value).toString();
export const put = (key, value, space = 's') => ({ kind: 'put', space, key, value: bytes(value) });
export const enqueue = (value, queue = 'q') => ({ kind: 'enqueue', queue, value: bytes(value) });

/** What every state store must do. `newPlace()` gives a function that opens one fresh state, again and again. */
export function stateContract(name, newPlace) {
  describe(`${name} state store`, () => {
    it('keeps entries, whatever their keys and values hold, across a restart', async () => {
      const open = await newPlace();
      const first = await open();
      await first.commit([put('a\0b', 'one'), put('a', ''), put('', 'empty key'), put('ключ', 'x\0y')]);
      await first.close();

      const store = await open();
      const entries = await store.scan('s');
      expect(entries.map((entry) => [entry.key, text(entry)])).toEqual([
        ['', 'empty key'],
        ['a', ''],
        ['a\0b', 'one'],
        ['ключ', 'x\0y'],
      ]);
      expect(await store.get('s', 'missing')).toBeUndefined();
    });

    it('pages through a space, and lists spaces by prefix', async () => {
      const store = await (await newPlace())();
      const keys = Array.from({ length: 25 }, (_, index) => String(index).padStart(2, '0'));
      await store.commit([
        ...keys.map((key) => put(key, key, 'os/a')),
        put('k', 'v', 'os/b'),
        put('k', 'v', 'ot'),
      ]);
      const seen = [];
      for await (const entry of entriesOf(store, 'os/a', 5)) seen.push(entry.key);
      expect(seen).toEqual(keys);
      expect(await store.spaces('os/')).toEqual(['os/a', 'os/b']);

      await store.commit([
        { kind: 'remove', space: 'os/a', key: '00' },
        { kind: 'clear', space: 'os/b' },
      ]);
      expect(await store.count('os/a')).toBe(24);
      expect(await store.spaces('os/')).toEqual(['os/a']);
    });

    it('applies nothing of a commit that conflicts, and all of those beside it', async () => {
      const store = await (await newPlace())();
      await store.commit([put('mark', '1')]);
      const expecting = (value) => ({
        kind: 'expect',
        space: 's',
        key: 'mark',
        value: value && bytes(value),
      });
      const outcomes = await Promise.allSettled([
        store.commit([put('before', 'x')]),
        store.commit([put('lost', 'x'), enqueue('lost'), expecting('0')]),
        store.commit([put('lost too', 'x'), expecting(undefined)]),
        store.commit([expecting('1'), put('mark', '2')]),
      ]);
      expect(outcomes.map(({ status }) => status)).toEqual([
        'fulfilled',
        'rejected',
        'rejected',
        'fulfilled',
      ]);
      expect(outcomes[1].reason).toBeInstanceOf(StateConflict);
      expect((await store.scan('s')).map((entry) => entry.key)).toEqual(['before', 'mark']);
      expect(await store.depth('q')).toBe(0);
    });

    it('hands out each queue item once, oldest first, and takes a released one back to its place', async () => {
      const store = await (await newPlace())();
      await store.commit(['1', '2', '3', '4'].map((value) => enqueue(value)));
      const [one, two] = await store.claim('q', 2);
      await store.release(one);
      expect((await store.claim('q', 2)).map(text)).toEqual(['1', '3']);

      await store.commit([{ kind: 'ack', claim: two }]);
      await expect(store.commit([{ kind: 'ack', claim: two }])).rejects.toThrow(StateConflict);
      expect(await store.depth('q')).toBe(3);
      expect(await store.queues('')).toEqual(['q']);
    });

    it('offers unacknowledged items again after a restart', async () => {
      const open = await newPlace();
      const first = await open();
      await first.commit([enqueue('1'), enqueue('2')]);
      const [one] = await first.claim('q', 2);
      await first.commit([{ kind: 'ack', claim: one }]);
      await first.close();
      expect((await (await open()).claim('q', 5)).map(text)).toEqual(['2']);
    });

    it('keeps keys too long for an index apart, and pages through them', async () => {
      const store = await (await newPlace())();
      const start = randomBytes(5000).toString('hex');
      const keys = ['a', 'b', 'c'].map((end) => start + end);
      await store.commit(keys.map((key) => put(key, key.at(-1))));
      expect(text(await store.get('s', keys[1]))).toBe('b');
      const seen = [];
      for await (const entry of entriesOf(store, 's', 1)) seen.push(entry.key);
      expect(seen.sort()).toEqual(keys);
    });

    it('shows queue items without taking them', async () => {
      const store = await (await newPlace())();
      await store.commit(['1', '2', '3'].map((value) => enqueue(value)));
      await store.claim('q', 1);
      const page = await store.peek('q', 0, 2);
      expect(page.map(text)).toEqual(['1', '2']);
      expect((await store.peek('q', page[1].id, 2)).map(text)).toEqual(['3']);
      expect((await store.claim('q', 5)).map(text)).toEqual(['2', '3']);
    });

    it('is had alone only while the app is not running', async () => {
      const open = await newPlace();
      const running = await open();
      await expect(open('alone')).rejects.toThrow(/Another Hinny process is running/);
      await running.close();
      await vi.waitFor(() => open('alone'), 10_000);
      await expect(open()).rejects.toThrow(StateUnavailable);
    });

    it('adds to counters', async () => {
      const store = await (await newPlace())();
      const add = (amount) => store.commit([{ kind: 'add', group: 'job', counter: 'done', amount }]);
      await Promise.all([add(2 ** 40), add(3), add(-1)]);
      expect(await store.counters('job')).toEqual(new Map([['done', 2 ** 40 + 2]]));
      expect(await store.counterGroups('')).toEqual(['job']);
      await store.commit([{ kind: 'clear-counters', group: 'job' }]);
      expect((await store.counters('job')).size).toBe(0);
    });

    it('tells a watcher of its own commits at once, and of an administrator’s soon', async () => {
      const open = await newPlace();
      const store = await open();
      const listener = vi.fn();
      store.watch('q', listener);
      await store.commit([enqueue('own')]);
      expect(listener).toHaveBeenCalled();

      listener.mockClear();
      await (await open('admin')).commit([enqueue('outside')]);
      await vi.waitFor(() => expect(listener).toHaveBeenCalled(), 10_000);
      expect((await store.claim('q', 5)).map(text)).toEqual(['own', 'outside']);
    });

    it('lists the running node with its leases, also to an administrator, until it stops', async () => {
      const open = await newPlace();
      const admin = await open('admin');
      expect(await admin.nodes()).toEqual([]);

      const store = await open();
      await store.acquire('flow/b');
      await store.acquire('flow/a');
      await (await store.acquire('flow/c')).release();
      const nodes = await store.nodes();
      expect(nodes).toMatchObject([{ id: store.nodeId, pid: process.pid, leases: ['flow/a', 'flow/b'] }]);
      await vi.waitFor(async () => expect(await admin.nodes()).toEqual(nodes), 10_000);
      expect(await store.isReachable()).toBe(true);

      await store.close();
      expect(await store.isReachable()).toBe(false);
      expect(await admin.nodes()).toEqual([]);
    });

    it('lets a commit through that was asked for before its lease was released', async () => {
      const store = await (await newPlace())();
      const lease = await store.acquire('poll');
      await Promise.all([store.commit([{ kind: 'hold', lease }, put('mark', '1')]), lease.release()]);
      expect(text(await store.get('s', 'mark'))).toBe('1');
    });

    it('fences a lease that has been given up', async () => {
      const store = await (await newPlace())();
      const lease = await store.acquire('poll');
      expect(await store.acquire('poll')).toBeUndefined();
      await store.commit([{ kind: 'hold', lease }, put('mark', '1')]);

      await lease.release();
      expect(await store.acquire('poll')).toBeDefined();
      await expect(store.commit([{ kind: 'hold', lease }, put('mark', '2')])).rejects.toThrow(StateConflict);
      expect(text(await store.get('s', 'mark'))).toBe('1');
    });
  });
}
