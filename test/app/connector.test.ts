import { expect, test } from 'vitest';
import { defineConnector } from '../../src/app/index.ts';
import { checkTestApp, startTestApp } from '../support/app.ts';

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
