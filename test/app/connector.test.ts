import { describe, expect, test } from 'vitest';
import { defineConnector } from '../../src/app/index.ts';
import { listFailed, retryFailed } from '../../src/app/state-actions/failed.ts';
import { checkTestApp, loadFolder, projectFolder, startTestApp } from '../support/app.ts';

const APP = `<bus:config name="bus"><bus:connection host="\${host}"/></bus:config>
  <flow name="in"><bus:listener config-ref="bus" topic="a"/>
    <bus:publish config-ref="bus" topic="#[payload.to]" target="sent"/><logger message="#[vars.sent]"/>
    <error-handler><on-error-continue type="BUS:NO_TOPIC"><logger message="no topic"/></on-error-continue></error-handler>
  </flow>`;

function bus(calls, failedOpens = 0) {
  let opens = 0;
  const connector = defineConnector({
    prefix: 'bus',
    config: {
      settings: ['host'],
      open({ host }) {
        if (opens++ < failedOpens) throw new Error('down');
        return host;
      },
      close: (host) => calls.push(`close ${host}`),
    },
    operations: {
      publish: {
        settings: ['topic'],
        run({ settings, connection, payload }) {
          if (!settings.topic) throw Object.assign(new Error('none'), { type: 'NO_TOPIC' });
          return { payload: `${payload.n} to ${connection}/${settings.topic}` };
        },
      },
    },
    sources: {
      listener: {
        settings: ['topic'],
        async start({ emit }) {
          await emit({ payload: '{"n": 1, "to": "b"}', mimeType: 'application/json' });
          await emit({ payload: { n: 2 } });
          return () => calls.push('stop');
        },
      },
    },
  });
  return { connectors: [connector], properties: { host: 'here' } };
}

test("a user's connector has a connection, operations, sources and error types", async () => {
  const calls = [];
  const { app, logs } = await startTestApp(APP, bus(calls, 1));
  await expect.poll(() => logs).toContain('no topic');
  expect(logs.slice(0, 2)).toEqual(['BUS:CONNECTIVITY: down', '1 to here/b']);
  await app.stop();
  expect(calls).toEqual(['stop', 'close here']);
});

test('a setting that the connector does not take is refused', async () => {
  const { report } = await checkTestApp(APP.replace('topic="a"', 'topik="a"'), bus([]));
  expect(report).toContain('Did you mean "topic"?');
});

test('a missing config-ref is pointed out, and a misshapen connector is refused', async () => {
  const { report } = await checkTestApp(APP.replace('publish config-ref="bus"', 'publish'), bus([]));
  expect(report).toContain('add a "config-ref"');
  expect(() => defineConnector({ prefix: 'a', operation: {} })).toThrow('Did you mean "operations"?');
  expect(() => defineConnector({ prefix: 'a', sources: { b: {} } })).toThrow('"start" or "poll"');
});

/** `<feed:save/>` fails with the type in `target.fault`, if there is one. */
function feed(source) {
  const target = { saved: [], fault: undefined, tries: 0 };
  function run({ payload, attributes }) {
    target.tries++;
    if (target.fault) throw Object.assign(new Error('refused'), { type: target.fault });
    target.saved.push(attributes ? [payload, attributes] : payload);
  }
  const connectors = [{ prefix: 'feed', operations: { save: { run } }, sources: { source } }];
  return { target, options: { connectors } };
}

describe('a pushed message', () => {
  const MESSAGE = { payload: '{"n": 1}', mimeType: 'application/json', attributes: { key: 'k' } };

  async function pushing() {
    let emit = async (_message) => {};
    const { target, options } = feed({
      start(input) {
        emit = input.emit;
        return () => {};
      },
    });
    const folder = projectFolder('<flow name="in"><feed:source/><feed:save/></flow>');
    const { app, logs } = await loadFolder(folder, options);
    await app.start();
    await app.idle();
    return { app, logs, target, emit, restart: async () => (await loadFolder(folder, options)).app };
  }

  test('whose flow fails is listed before emit resolves, and can be retried', async () => {
    const { app, target, emit } = await pushing();
    const { state } = app.runtime;
    target.fault = 'BAD';
    await emit(MESSAGE);
    const [first] = await listFailed(state);
    expect(first).toMatchObject({ kind: 'message', flow: 'in', error: { type: 'FEED:BAD' } });

    await retryFailed(state);
    await expect.poll(() => listFailed(state)).toMatchObject([{ retrying: false }]);
    target.fault = undefined;
    await retryFailed(state);
    await expect.poll(() => listFailed(state)).toEqual([]);
    expect(target).toMatchObject({ saved: [[{ n: 1 }, { key: 'k' }]], tries: 3 });
  });

  test('waits out an outage', async () => {
    const { app, target, emit } = await pushing();
    target.fault = 'CONNECTIVITY';
    const emitted = emit({ payload: 1 });
    await expect.poll(() => target.tries).toBeGreaterThan(0);
    target.fault = undefined;
    await emitted;
    expect([target.saved, await listFailed(app.runtime.state)]).toEqual([[1], []]);
  });

  test('is kept if the app stops during an outage, though nobody waits for it', async () => {
    const { app, logs, target, emit, restart } = await pushing();
    target.fault = 'CONNECTIVITY';
    void emit({ payload: 1 });
    await app.stop();
    await expect(emit({ payload: 2 })).rejects.toThrow('after the app had stopped');
    expect(logs.at(-1)).toContain('after the app had stopped');
    const next = await restart();
    await next.start();
    expect(await listFailed(next.runtime.state)).toHaveLength(1);
  });
});

test('a polling source goes on from its mark, page by page, and keeps what fails', async () => {
  const rows = [1, 2, 3];
  const { target, options } = feed({
    poll({ mark = 0 }) {
      const page = rows.filter((row) => row > mark).slice(0, 2);
      return { messages: page.map((id) => ({ id, payload: id })), mark: page.at(-1), more: true };
    },
  });
  const folder = projectFolder(`<flow name="in">
    <feed:source><scheduling-strategy><fixed-frequency/></scheduling-strategy></feed:source><feed:save/></flow>`);
  const runOnce = async () => (await loadFolder(folder, options)).app.runOnce();
  await runOnce();
  expect(target.saved).toEqual([1, 2, 3]);

  rows.push(4);
  target.fault = 'BAD';
  expect(await runOnce()).toMatchObject({ ok: false, failedItems: 1 });
  target.fault = undefined;
  const { app } = await loadFolder(folder, options);
  await app.start();
  expect(await listFailed(app.runtime.state)).toMatchObject([{ label: '4' }]);
  await retryFailed(app.runtime.state);
  await expect.poll(() => target.saved).toEqual([1, 2, 3, 4]);
});
