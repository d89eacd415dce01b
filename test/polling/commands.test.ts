import { expect, it } from 'vitest';
import { hinny, projectFolder } from '../support/app.ts';
import { numbers, rig } from './rig.ts';

const json = async (...args) => JSON.parse((await hinny([...args, '--json'])).stdout);

it('lists, shows, retries and drops failed items', async () => {
  const { folder, once } = rig(numbers(3), (number) => {
    if (number > 1) throw new Error(`No\n\u001b[31mgood ${number}`);
  });
  await once();
  const [two, three] = await json('failed', 'list', folder);
  expect((await hinny(['failed', 'list', folder])).stdout).toMatch(
    /sync +row +2 +MULE:UNKNOWN: No \\x1b\[31mgood 2\n/,
  );
  expect((await hinny(['failed', 'show', folder, two.id])).stdout).toMatch(/payload +2\n/);
  expect((await hinny(['failed', 'show', folder, two.id, '--payload'])).stdout).toBe('2');
  expect(await hinny(['failed', 'drop', folder])).toMatchObject({ status: 2 });
  expect(await hinny(['failed', 'drop', folder, two.id, 'typo'])).toMatchObject({ status: 1 });
  expect(await json('failed', 'retry', folder, two.id)).toEqual({ queued: [two.id] });
  await hinny(['failed', 'drop', folder, three.id]);
  expect(await json('failed', 'list', folder)).toMatchObject([{ id: two.id, retrying: true }]);
}, 60_000);

it('sets a mark before the first run, without the properties of the app', async () => {
  const folder = projectFolder(`<os:object-store name="Marks"/><flow name="sync">
    <scheduler><scheduling-strategy><fixed-frequency frequency="\${period}"/></scheduling-strategy></scheduler>
    <os:retrieve key="lastId" objectStore="Marks"><os:default-value>#[0]</os:default-value></os:retrieve>
    <logger message="#['$(typeOf(payload)) $(payload)']"/></flow>`);
  const run = async () => (await hinny(['run', folder, '--once', '-D', 'period=1'])).stdout;
  expect((await hinny(['watermark', 'set', folder, 'lastID', '7'])).stderr).toMatch(/Did you mean "?lastId/);
  await hinny(['watermark', 'set', folder, 'lastId', '9007199254740993']);
  expect(await run()).toContain('Number 9007199254740993');
  expect(await json('watermark', 'list', folder)).toMatchObject([
    { name: 'lastId', store: 'Marks', value: '9007199254740993' },
  ]);
  expect((await hinny(['store', 'set', folder, 'lastId', 'seven'])).stderr).toMatch(/not a number/);
  await hinny(['watermark', 'reset', folder, 'sync']);
  expect(await run()).toContain('Number 0');
}, 60_000);

it('sets, gets and removes stored values', async () => {
  const folder = projectFolder('');
  await hinny(['store', 'set', folder, 'zip', '007']);
  await hinny(['store', 'set', folder, 'doc', '{"a": 1}', '--type', 'application/json', '--store', 'Other']);
  expect((await hinny(['store', 'get', folder, 'doc'])).stdout).toBe('{"a": 1}\n');
  await hinny(['store', 'remove', folder, 'doc']);
  expect(await json('store', 'list', folder)).toMatchObject([{ store: 'default', key: 'zip', value: '007' }]);
}, 60_000);
