import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { defineConnector } from '../../src/app/index.ts';
import { projectFolder } from '../support/app.ts';
import { failingJob, HOURLY, PATIENTLY, spawnConsole, startConsole } from './support.ts';

const flatten = (node) => [node, ...node.children.flatMap(flatten)];
const sourceOf = async (get) => (await get('overview')).sources[0];

/** A processor that waits until the test lets it go. */
function gate() {
  let open = () => {};
  const opened = new Promise((resolve) => (open = resolve));
  const connectors = [defineConnector({ prefix: 'gate', operations: { wait: { run: () => opened } } })];
  return { connectors, open };
}

describe('flows', () => {
  test('are trees in written order, with counts and errors on each processor', async () => {
    const { app, get } = await startConsole(`<flow name="main">${HOURLY}
      <choice>
        <when expression="#[payload > 1]"><raise-error type="APP:BIG" description="too big"/></when>
        <otherwise><flow-ref name="small" doc:name="Small"/></otherwise>
      </choice>
      <error-handler><on-error-propagate><logger/></on-error-propagate></error-handler>
    </flow><sub-flow name="small"><logger/></sub-flow>`);
    for (const payload of [0, 1, 2]) await app.trigger('main', { payload }).catch(() => {});

    const nodes = flatten((await get('flows')).find(({ name }) => name === 'main').root);
    expect(
      nodes.map(({ kind, element, measures }) => [kind, element, measures?.calls, measures?.errors]),
    ).toEqual([
      ['lane', 'flow', 3, 1],
      ['source', 'scheduler', undefined, undefined],
      ['processor', 'choice', 3, 1],
      ['lane', 'when', undefined, undefined],
      ['processor', 'raise-error', 1, 1],
      ['lane', 'otherwise', undefined, undefined],
      ['processor', 'flow-ref', 2, 0],
      ['lane', 'error-handler', undefined, undefined],
      ['lane', 'on-error-propagate', undefined, undefined],
      ['processor', 'logger', 1, 0],
    ]);
    const { lastError, excerpt } = await get(`processor?id=${nodes[4].id}`);
    expect(lastError.text).toBe('APP:BIG: too big');
    expect(excerpt.lines.find(({ number }) => number === excerpt.location.line).text).toContain(
      '<raise-error',
    );
    expect((await get(`processor?id=${nodes[6].id}`)).callee).toBe('small');
  });

  test('of Mule 3 run as they do unwatched, splitters and polled jobs included', async () => {
    const { app, get, logs } = await startConsole(
      `<flow name="split"><collection-splitter/><logger level="INFO" message="part #[payload]"/></flow>
      <batch:job name="job">
        <batch:input><poll><fixed-frequency-scheduler frequency="1" startDelay="1" timeUnit="HOURS"/><set-payload value="#[[1, 2]]"/></poll></batch:input>
        <batch:process-records><batch:step name="only"><logger/></batch:step></batch:process-records>
      </batch:job>`,
      { mule: 3 },
    );
    await app.trigger('split', { payload: [1, 2] });
    await app.fire('job');
    await app.idle();
    expect(logs).toEqual(expect.arrayContaining(['part 1', 'part 2']));
    expect(await sourceOf(get)).toMatchObject({ flow: 'job', element: 'poll', runs: 1, health: 'waiting' });
    expect(await get('batches')).toMatchObject([{ name: 'job', instances: [{ successful: 2 }] }]);
    const [splitter, logger] = (await get('flows')).find(({ name }) => name === 'split').root.children;
    expect([splitter.measures, logger.measures.calls]).toEqual([undefined, 2]);
  });
});

describe('a source', () => {
  test('can be run now, paused and resumed', async () => {
    const { get, post } = await startConsole(`<flow name="tick">${HOURLY}<logger/></flow>`);
    await expect
      .poll(() => sourceOf(get), PATIENTLY)
      .toMatchObject({ health: 'waiting', nextRunAt: expect.any(Number) });
    await post('sources/run', { flow: 'tick' });
    await expect
      .poll(() => sourceOf(get), PATIENTLY)
      .toMatchObject({ runs: 1, lastRunAt: expect.any(Number) });
    await post('sources/pause', { flow: 'tick' });
    expect((await sourceOf(get)).health).toBe('paused');
    expect(await post('sources/run', { flow: 'tick' })).toEqual({ status: 409, error: '"tick" is paused' });
    await post('sources/resume', { flow: 'tick' });
    await expect.poll(async () => (await sourceOf(get)).health, PATIENTLY).toBe('waiting');
    expect((await post('sources/run', { flow: 'tock' })).status).toBe(404);
  });

  test('is failing until a run succeeds', async () => {
    const { app, get, post } = await startConsole(
      `<flow name="tick">${HOURLY}<os:retrieve key="needed"/></flow>`,
    );
    await app.fire('tick');
    expect(await sourceOf(get)).toMatchObject({
      health: 'failing',
      reason: expect.stringContaining('OS:KEY_NOT_FOUND'),
    });
    await post('store/set', { store: 'default', key: 'needed', value: 'here' });
    await app.fire('tick');
    expect(await sourceOf(get)).toMatchObject({ health: 'waiting', runs: 2, failures: 1 });
  });

  test('is failing while its broker hangs up', async () => {
    const broker = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
    await once(broker, 'listening');
    onTestFinished(() => void broker.close());
    const { get } = await startConsole(`
      <amqp:config name="amqp"><amqp:connection host="127.0.0.1" port="${broker.address().port}"/></amqp:config>
      <flow name="in"><amqp:listener config-ref="amqp" queueName="orders"/><logger/></flow>`);
    await expect
      .poll(() => sourceOf(get), PATIENTLY)
      .toMatchObject({ health: 'failing', isScheduled: false });
  });

  test('is stalled when nothing has finished for two minutes, and says where', async () => {
    const { connectors, open } = gate();
    const { get, post, send } = await startConsole(
      `<flow name="tick">${HOURLY}<flow-ref name="inner"/></flow><sub-flow name="inner"><gate:wait/></sub-flow>`,
      { connectors },
    );
    await expect.poll(async () => (await post('sources/run', { flow: 'tick' })).status, PATIENTLY).toBe(200);
    await expect.poll(async () => (await sourceOf(get)).health, PATIENTLY).toBe('running');
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 150_000, shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
    expect(await sourceOf(get)).toMatchObject({
      health: 'stalled',
      reason: expect.stringContaining('in gate:wait at'),
    });
    expect((await send('/metrics')).text).toContain('hinny_source_stalled{flow="tick"} 1');
    open();
    await expect.poll(async () => (await sourceOf(get)).health, PATIENTLY).toBe('waiting');
  });
});

describe('failed items', () => {
  async function withFailures(count, options = {}) {
    const started = await startConsole(failingJob(count * 2, options), options);
    await started.app.fire('sync');
    await started.app.idle();
    return started;
  }

  test('come in pages, newest first, and can be searched', async () => {
    const { get } = await withFailures(120);
    const seen = [];
    for (let before = ''; seen.length < 120; before = `?before=${seen.at(-1)}`) {
      const page = await get(`failed${before}`);
      expect(page).toMatchObject({
        matching: 120,
        newer: seen.length,
        groups: [{ place: 'orders / check', count: 120 }],
      });
      seen.push(...page.items.map(({ id }) => id));
    }
    expect(seen).toEqual([...new Set(seen)].sort().reverse());
    expect((await get('failed?search=ORDER+17+')).matching).toBe(6);
    expect((await get('failed?place=elsewhere')).items).toEqual([]);
  });

  test('are dropped by filter, and none that is newer than the operator has seen', async () => {
    const { get, post } = await withFailures(10);
    const { items } = await get('failed');
    expect(await post('failed/drop', { all: true, search: 'no such text' })).toMatchObject({ changed: 0 });
    expect(await post('failed/drop', { all: true, upTo: items[3].id })).toMatchObject({ changed: 7 });
    expect(await post('failed/drop', { id: items[0].id })).toMatchObject({ changed: 1 });
    expect((await get('failed')).items).toEqual(items.slice(1, 3));
    expect((await post('failed/retry', { id: items[0].id })).status).toBe(422);
  });

  test('are all retried', async () => {
    const { get, post } = await withFailures(10);
    await post('store/set', { store: 'default', key: 'mended', value: 'yes' });
    expect(await post('failed/retry', { all: true })).toMatchObject({ changed: 10 });
    const successful = async () =>
      (await get('batches'))[0].instances.reduce((sum, one) => sum + one.successful, 0);
    await expect.poll(successful, PATIENTLY).toBe(20);
    expect((await get('failed')).matching).toBe(0);
  });

  test('show only the start of a huge payload', async () => {
    const { get } = await withFailures(2, { record: '{id: $, lines: (1 to 30000) map {n: $}}' });
    const { payload } = await get(`failed/item?id=${(await get('failed')).items[0].id}`);
    expect(payload).toMatch(/^\{"id":3,.{90000,100000}… \(cut short\)$/);
  });

  test('show no secret', async () => {
    const record = `{id: $, note: "uses $(p("db.password"))", apiKey: "k-1234", headers: {Authorization: "Basic abcd"},
      json: write({password: "in-json"}, "application/json"), xml: write({user: {secret: "in-xml"}}, "application/xml"),
      url: "https://u:in-url@example.com/?access_token=in-query"}`;
    const { get } = await withFailures(2, { record, properties: { 'db.password': 'of-the-app' } });
    const { payload } = await get(`failed/item?id=${(await get('failed')).items[0].id}`);
    expect(payload).toMatchObject({
      id: 3,
      note: 'uses ****',
      apiKey: '****',
      headers: { Authorization: '****' },
    });
    expect(JSON.stringify(payload)).not.toMatch(/in-(json|xml|url|query)/);
  });
});

test('marks, stores, queues and nodes are shown, and marks can be changed', async () => {
  const { app, get, post } = await startConsole(`
    <vm:config name="vm"><vm:queues><vm:queue queueName="out"/></vm:queues></vm:config>
    <flow name="tick">${HOURLY}
      <os:retrieve key="last"><os:default-value>#[0]</os:default-value></os:retrieve>
      <os:store key="last"><os:value>#[payload + 1]</os:value></os:store>
      <os:store key="accessToken"><os:value>not-for-show</os:value></os:store>
      <vm:publish config-ref="vm" queueName="out"/>
    </flow>`);
  await app.fire('tick');
  expect(await get('state')).toMatchObject({
    watermarks: [{ name: 'last', flow: 'tick', value: 1 }],
    stores: [{ name: 'default', entries: 2 }],
    queues: [{ name: 'vm/out', depth: 1 }],
    nodes: [{ pid: process.pid, schedules: ['tick'] }],
  });
  expect((await post('watermarks/set', { name: 'last', value: 'x' })).error).toContain('not a number');
  await post('watermarks/set', { name: 'last', value: '40' });
  await app.fire('tick');
  expect((await get('store?store=default')).entries).toMatchObject([
    { key: 'accessToken', value: '****' },
    { key: 'last', value: 41 },
  ]);
  await post('watermarks/reset', { name: 'last' });
  await post('store/remove', { store: 'default', key: 'accessToken' });
  expect(await get('state')).toMatchObject({ watermarks: [], stores: [] });
});

test('a batch job can be stopped and resumed', async () => {
  const { connectors, open } = gate();
  const extraStep = '<batch:step name="wait"><gate:wait/></batch:step>';
  const { app, get, post } = await startConsole(failingJob(40, { record: '{id: 2}', extraStep }), {
    connectors,
  });
  const instance = async () => (await get('batches'))[0].instances[0];
  await app.fire('sync');
  const { job, id } = await instance();
  await post('batches/cancel', { job, id });
  expect(await instance()).toMatchObject({ status: 'STOPPED', resumable: true });
  open();
  await post('batches/resume', { job, id });
  await expect.poll(instance, PATIENTLY).toMatchObject({ status: 'SUCCESSFUL', successful: 40 });
});

test('/readyz follows the life of the app, while /healthz always answers', async () => {
  const { app, send } = await startConsole('<flow name="main"><logger/></flow>', { start: false });
  const statuses = async () => [(await send('/healthz')).status, (await send('/readyz')).status];
  expect(await statuses()).toEqual([200, 503]);
  await app.start();
  expect(await statuses()).toEqual([200, 200]);
  await app.stop();
  expect(await statuses()).toEqual([200, 503]);
  expect((await send('/metrics')).text).toContain('hinny_ready 0');
});

test('/metrics counts exactly, in the text format of Prometheus', async () => {
  const { app, send } = await startConsole(
    `${failingJob(8)}<flow name='a "b" \\'><set-payload value="x"/></flow>`,
  );
  await app.fire('sync');
  for (let run = 0; run < 3000; run++) await app.trigger('a "b" \\');
  await app.idle();
  const lines = (await send('/metrics')).text.trimEnd().split('\n');
  for (const line of lines)
    expect(line).toMatch(/^(# (HELP|TYPE) \w+ .+|\w+(\{(\w+="([^"\\]|\\.)*",?)+\})? [\d.e+-]+)$/);
  expect(lines).toEqual(
    expect.arrayContaining([
      'hinny_flow_runs_total{flow="sync"} 1',
      'hinny_flow_failed_items_total{flow="sync"} 4',
      'hinny_flow_duration_seconds_bucket{flow="a \\"b\\" \\\\",le="+Inf"} 3000',
      expect.stringMatching(/^hinny_processor_calls_total\{flow="a .*processor="set-payload".* 3000$/),
      expect.stringMatching(/^hinny_processor_errors_total\{flow="sync",processor="validation:is-true".* 4$/),
      'hinny_batch_records_total{batch_job="orders",outcome="successful"} 4',
      'hinny_failed_items 4',
    ]),
  );
});

test('the console follows a reload', async () => {
  const folder = projectFolder(`<flow name="before">${HOURLY}<logger/></flow>`);
  const { get, post, send, child, exited } = await spawnConsole(folder, ['--watch']);
  const file = join(folder, 'src/main/mule/app.xml');
  writeFileSync(file, readFileSync(file, 'utf8').replace('before', 'after'));
  await expect.poll(async () => (await post('sources/run', { flow: 'after' })).status, PATIENTLY).toBe(200);
  await expect
    .poll(async () => (await send('/metrics')).text, PATIENTLY)
    .toMatch(/calls_total\{flow="after".* 1\n/);
  expect((await get('flows')).map(({ name }) => name)).toEqual(['after']);
  child.kill('SIGTERM');
  expect(await exited).toBe(0);
});
