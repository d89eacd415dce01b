import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { onOneNode } from '../../src/engine/concurrency/one-node.ts';
import { defineElement } from '../../src/engine/spec/element.ts';
import { SOURCE } from '../../src/engine/spec/roles.ts';
import { probe } from '../polling/rig.ts';
import { loadFolder, projectFolder } from '../support/app.ts';
import { startPostgres } from '../support/servers/postgres.mjs';
import { startRelay } from '../support/servers/relay.mjs';

let server: Awaited<ReturnType<typeof startPostgres>>;
beforeAll(async () => {
  server = await startPostgres({ fsync: 'off' });
});
afterAll(() => server.stop());

const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 10 });
const scheduler = (strategy) =>
  `<scheduler><scheduling-strategy>${strategy}</scheduling-strategy></scheduler>`;
const HOURLY = scheduler('<fixed-frequency frequency="1" timeUnit="HOURS"/>');

/** Starts nodes of one app. Each has a relay to the database, and calls `work` with its name at a `<probe/>`. */
function cluster(body, work = (_node, _event) => {}, options = {}) {
  const folder = projectFolder(body, options);
  return async function start(name) {
    const relay = await startRelay(server.port);
    onTestFinished(() => relay.stop());
    const state = `${server.url.replace(server.port, relay.port)}?timeout=3`;
    const { app, logs } = await loadFolder(folder, {
      state,
      elements: options.elements ?? probe((event) => work(name, event)),
    });
    await app.start();
    return { app, logs, relay, name };
  };
}

const logged = (node, text) => eventually(() => expect(node.logs.join('\n')).toContain(text));

describe('a schedule', () => {
  it('keeps its beat across a take-over, and starts anew once every node has stopped', async () => {
    const ticks = [];
    const start = cluster(`<flow name="hourly">${HOURLY}<probe/></flow>`, (node) => void ticks.push(node));
    const a = await start('a');
    await eventually(() => expect(ticks).toEqual(['a']));
    const b = await start('b');
    await logged(b, 'stands by');
    await expect(b.app.fire('hourly')).rejects.toThrow(/is run by the node/);

    const statuses = [];
    b.app.events.on('schedule-status', (status) => statuses.push(status));
    await a.app.stop();
    await eventually(() => expect(statuses.at(-1).nextRunAt).toBeGreaterThan(Date.now() + 3_000_000));
    await b.app.stop();
    expect(ticks).toEqual(['a']);

    await start('c');
    await eventually(() => expect(ticks).toEqual(['a', 'c']));
  });

  it('fires a tick that fell due while its node was cut off, once', async () => {
    const ticks = [];
    const time = new Date(Date.now() + 3000);
    const cron = `${time.getUTCSeconds()} ${time.getUTCMinutes()} ${time.getUTCHours()} * * ?`;
    const daily = scheduler(`<cron expression="${cron}" timeZone="UTC"/>`);
    const start = cluster(`<flow name="daily">${daily}<probe/></flow>`, (node) => void ticks.push(node));
    const [a, b] = await Promise.all([start('a'), start('b')]);
    await eventually(() => expect([...a.logs, ...b.logs].join()).toContain('stands by'));
    const [leader, standby] = b.logs.join().includes('stands by') ? [a, b] : [b, a];
    leader.relay.cut();
    await eventually(() => expect(ticks).toEqual([standby.name]));
    leader.relay.mend();
    await logged(leader, 'database is back');
    await standby.app.stop();
    await logged(leader, 'now runs the schedule');
    await leader.app.stop();
    expect(ticks).toEqual([standby.name]);
  });

  it.each([
    ['a watermark', '<os:retrieve key="mark"><os:default-value>#[0]</os:default-value></os:retrieve>'],
    ['a plain value', ''],
  ])('does not let a replaced node store %s over its successor’s', async (_, read) => {
    let resume: () => void;
    const stalled = new Promise<void>((resolve) => (resume = resolve));
    let begun = false;
    const start = cluster(
      `<flow name="sync">${HOURLY}${read}<probe/><os:store key="mark"/></flow>
       <flow name="read"><os:retrieve key="mark"/></flow>`,
      async (node, event) => {
        event.payload = node;
        begun = true;
        if (node === 'a') await stalled;
      },
    );
    const a = await start('a');
    await eventually(() => expect(begun).toBe(true));
    const b = await start('b');
    a.relay.cut();
    await logged(b, 'now runs the schedule');
    await b.app.fire('sync');
    a.relay.mend();
    await logged(a, 'database is back');
    resume();
    await logged(a, 'has been lost');
    expect((await a.app.trigger('read')).payload).toBe('b');
  });
});

describe('object stores', () => {
  it('are shared even if not persistent', async () => {
    const start = cluster(`<os:object-store name="memory" persistent="false"/>
      <flow name="put"><os:store key="k" objectStore="memory"/></flow>
      <flow name="get"><os:retrieve key="k" objectStore="memory"/></flow>`);
    const [a, b] = await Promise.all([start('a'), start('b')]);
    await a.app.trigger('put', { payload: 'from a' });
    expect((await b.app.trigger('get')).payload).toBe('from a');
  });

  it('let an id through on one node, and on another if that run fails', async () => {
    const passed = [];
    let failures = 1;
    const start = cluster(
      '<flow name="once"><idempotent-message-validator idExpression="#[payload]"/><probe/></flow>',
      async (_, { payload }) => {
        await new Promise((resolve) => setTimeout(resolve, 30));
        if (payload === 'flaky' && failures-- > 0) throw new Error('Not this time');
        passed.push(payload);
      },
    );
    const nodes = await Promise.all([start('a'), start('b'), start('c')]);
    const ids = ['flaky', ...Array.from({ length: 10 }, (_, index) => `id ${index}`)];
    for (const payload of ids)
      await Promise.allSettled(nodes.map(({ app }) => app.trigger('once', { payload })));
    expect(passed).toEqual(ids);
  });

  it('swap a value as one step', async () => {
    const start = cluster(
      `<objectstore:config name="os"/><flow name="swap">
        <objectstore:retrieve-store config-ref="os" key="k" defaultValue-ref="#['first']" storeValue-ref="#[payload]"/>
      </flow>`,
      undefined,
      { mule: 3 },
    );
    const nodes = await Promise.all([start('a'), start('b')]);
    const swaps = Array.from({ length: 20 }, (_, index) =>
      nodes[index % 2].app.trigger('swap', { payload: `value ${index}` }),
    );
    expect(new Set((await Promise.all(swaps)).map(({ payload }) => payload)).size).toBe(20);
  });
});

it('refuses a different app of the same name, until it is given a name of its own', async () => {
  const files = { 'pom.xml': '<project><artifactId>template</artifactId></project>' };
  async function start(flow, state) {
    const folder = projectFolder(`<flow name="${flow}"><logger/></flow>`, { files });
    await (await loadFolder(folder, { state })).app.start();
  }
  await start('orders', server.url);
  await expect(start('invoices', server.url)).rejects.toThrow(/another app called "template"/);
  await start('invoices', `${server.url}?app=invoices`);
});

it('runs a primary-node listener on one node at a time', async () => {
  const listening = new Set();
  const create = (_, { runtime }) => {
    const control = { start: () => void listening.add(runtime), stop: () => void listening.delete(runtime) };
    return onOneNode(control, 'the topic news', runtime);
  };
  const elements = [defineElement({ name: 'topic', summary: '', role: SOURCE, fields: {}, create })];
  const start = cluster('<flow name="news"><topic/><logger/></flow>', undefined, { elements });
  const [a, b] = [await start('a'), await start('b')];
  const leaders = () => [a, b].filter(({ app }) => listening.has(app.runtime)).map(({ name }) => name);
  expect(leaders()).toEqual(['a']);
  a.relay.cut();
  await eventually(() => expect(leaders()).toEqual(['b']));
  a.relay.mend();
  await b.app.stop();
  await eventually(() => expect(leaders()).toEqual(['a']));
});

it.each(['PERSISTENT', 'TRANSIENT'])('spreads the messages of a %s VM queue over the nodes', async (type) => {
  const messages = [];
  const start = cluster(
    `<vm:config name="vm"><vm:queues><vm:queue queueName="q" queueType="${type}"/></vm:queues></vm:config>
    <flow name="send"><foreach collection="#[1 to 60]"><vm:publish config-ref="vm" queueName="q"/></foreach></flow>
    <flow name="take" maxConcurrency="2"><vm:listener config-ref="vm" queueName="q"/><probe/></flow>`,
    async (node, { payload }) => {
      messages.push({ node, payload });
      await eventually(() => expect(new Set(messages.map((message) => message.node)).size).toBe(3));
    },
  );
  const nodes = await Promise.all([start('a'), start('b'), start('c')]);
  await nodes[0].app.trigger('send');
  await eventually(() => expect(messages).toHaveLength(60));
  await Promise.all(nodes.map(({ app }) => app.stop()));
  expect(new Set(messages.map(({ node }) => node)).size).toBe(3);
  expect(new Set(messages.map(({ payload }) => payload)).size).toBe(messages.length);
});

it('spreads a batch job over the nodes, and completes it on one', async () => {
  const records = [];
  const completions = [];
  let everyoneWorks: () => void;
  const spread = new Promise<void>((resolve) => (everyoneWorks = resolve));
  const start = cluster(
    `<flow name="load"><set-payload value="#[1 to 600]"/>
      <batch:job jobName="job" blockSize="10" maxConcurrency="2">
        <batch:process-records><batch:step name="work"><probe/></batch:step></batch:process-records>
        <batch:on-complete><set-payload value="#['done $(payload.successfulRecords)']"/><probe/></batch:on-complete>
      </batch:job></flow>`,
    async (node, { payload }) => {
      if (typeof payload === 'string') return void completions.push(payload);
      records.push({ node, payload });
      if (new Set(records.map((record) => record.node)).size === 3) everyoneWorks();
      await spread;
    },
  );
  const nodes = await Promise.all([start('a'), start('b'), start('c')]);
  await nodes[0].app.trigger('load');
  await eventually(() => expect(completions).not.toEqual([]));
  await Promise.all(nodes.map(({ app }) => app.stop()));
  expect(completions).toEqual(['done 600']);
  expect(records).toHaveLength(600);
  expect(new Set(records.map(({ payload }) => payload)).size).toBe(600);
});

it('completes a Mule 3 group whose parts reach different nodes', async () => {
  const groups = [];
  const start = cluster(
    `<flow name="gather"><set-property propertyName="MULE_CORRELATION_ID" value="order"/>
      <set-property propertyName="MULE_CORRELATION_GROUP_SIZE" value="4"/>
      <set-property propertyName="MULE_CORRELATION_SEQUENCE" value="#[payload]"/>
      <collection-aggregator/><probe/></flow>`,
    (_, { payload }) => void groups.push(payload),
    { mule: 3 },
  );
  const nodes = await Promise.all([start('a'), start('b')]);
  await Promise.all([1, 2, 3, 4].map((payload) => nodes[payload % 2].app.trigger('gather', { payload })));
  expect(groups).toEqual([[1, 2, 3, 4]]);
});
