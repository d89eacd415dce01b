import { expect, it } from 'vitest';
import { systemClock } from '../../src/state/clock.ts';
import { eventually } from '../polling/rig.ts';
import { loadFolder, runProcessors, startTestApp } from '../support/app.ts';

const store = (key, value, attributes = '') =>
  `<os:store key="${key}" ${attributes}><os:value>${value}</os:value></os:store>`;

it('keeps values exactly, with their media type, and leaves the message alone', async () => {
  const result = await runProcessors(
    `${store('n', '#[9007199254740993]')}${store('t', '#[|2024-01-02T03:04:05.123456Z|]')}<os:store key="doc"/>
     <os:retrieve key="n" target="n"/><os:retrieve key="t" target="t"/>
     <os:contains key="n" target="has"/><os:contains key="x" target="lacks"/><os:retrieve-all-keys target="keys"/>
     <os:retrieve-all target="all"/><set-variable variableName="all" value="#[vars.all.doc.a]"/>
     <set-payload value="other"/><os:retrieve key="doc"/>`,
    { payload: '{"a": 1}', mimeType: 'application/json' },
  );
  expect(result.vars).toEqual({
    n: 9007199254740993n,
    t: '2024-01-02T03:04:05.123456Z',
    has: true,
    lacks: false,
    keys: ['doc', 'n', 't'],
    all: 1,
  });
  expect([result.text, result.mimeType]).toEqual(['{"a": 1}', expect.stringContaining('application/json')]);
});

it('does not store a default, and keeps the old value in place of null if asked', async () => {
  const { vars } = await runProcessors(
    `<os:retrieve key="a" target="a"><os:default-value>#[5]</os:default-value></os:retrieve>
     <os:contains key="a" target="has"/>${store('b', 'old')}${store('b', '#[null]', 'failOnNullValue="false"')}
     <os:retrieve key="b" target="b"/>`,
  );
  expect(vars).toEqual({ a: 5, has: false, b: 'old' });
});

it.each([
  ['<os:retrieve key="a"/>', 'KEY_NOT_FOUND'],
  ['<os:retrieve key="a"><os:default-value>#[null]</os:default-value></os:retrieve>', 'KEY_NOT_FOUND'],
  ['<os:remove key="a"/>', 'KEY_NOT_FOUND'],
  [`${store('a', '1')}<os:remove key="a"/><os:retrieve key="a"/>`, 'KEY_NOT_FOUND'],
  [`${store('a', '1')}<os:clear/><os:retrieve key="a"/>`, 'KEY_NOT_FOUND'],
  [store('a', '1') + store('a', '2', 'failIfPresent="true"'), 'KEY_ALREADY_EXISTS'],
  [store('a', '#[null]'), 'NULL_VALUE'],
  [store('a', '#[output application/json --- null]'), 'NULL_VALUE'],
  [store('#[vars.none]', '1'), 'INVALID_KEY'],
  [store("#[' ']", '1'), 'INVALID_KEY'],
])('%s fails with OS:%s', async (processors, identifier) => {
  await expect(runProcessors(processors)).rejects.toMatchObject({ type: { namespace: 'OS', identifier } });
});

const flows = (attributes) => `<os:object-store name="S" ${attributes}/>
  <flow name="put"><os:store key="#[payload]" objectStore="S"/></flow>
  <flow name="claim"><os:store key="lock" objectStore="S" failIfPresent="true"/></flow>
  <flow name="keys"><os:retrieve-all-keys objectStore="S"/></flow>`;

it.each([
  ['', ['a']],
  ['persistent="false"', []],
])('with "%s", a restart leaves %j', async (attributes, keys) => {
  const first = await startTestApp(flows(attributes));
  await first.app.trigger('put', { payload: 'a' });
  await first.app.stop();
  const { app } = await loadFolder(first.folder);
  await app.start();
  expect((await app.trigger('keys')).payload).toEqual(keys);
});

it.each(['true', 'false'])(
  'with persistent="%s", expires and trims the oldest entries',
  async (persistent) => {
    let now = 1_000_000;
    const limits =
      'entryTtl="10" maxEntries="2" expirationInterval="5" expirationIntervalUnit="MILLISECONDS"';
    const { app } = await startTestApp(flows(`persistent="${persistent}" ${limits}`), {
      clock: { ...systemClock, now: () => now },
    });
    for (const payload of ['c', 'b', 'a']) {
      now += 1000;
      await app.trigger('put', { payload });
    }
    await eventually(async () => expect((await app.trigger('keys')).payload.sort()).toEqual(['a', 'b']));
    now += 9500;
    expect((await app.trigger('keys')).payload).toEqual(['a']);
  },
);

it('gives a key to just one of many who ask at once', async () => {
  const { app } = await startTestApp(flows(''));
  const results = await Promise.allSettled([1, 2, 3, 4].map((payload) => app.trigger('claim', { payload })));
  expect(results.filter(({ status }) => status === 'fulfilled')).toHaveLength(1);
});

it('frees the room of expired entries', async () => {
  const limits =
    'entryTtl="50" entryTtlUnit="MILLISECONDS" expirationInterval="10" expirationIntervalUnit="MILLISECONDS"';
  const { app } = await startTestApp(flows(limits));
  await Promise.all(Array.from({ length: 1200 }, (_, payload) => app.trigger('put', { payload })));
  await eventually(async () => expect(await app.runtime.state.count('store/S')).toBe(0));
});
