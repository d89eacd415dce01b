import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { loadTestApp, startTestApp } from '../support/app.ts';
import { ascending, failedItems, jobFlow, range, seen, stateOf, step } from './support.ts';

/** A server that notes the number in each path, and hangs up on `/poison`. */
async function target() {
  const received: number[] = [];
  const server = createServer((request, response) => {
    if (request.url === '/poison') return void request.socket.destroy();
    received.push(Number(request.url!.slice(1)));
    response.end();
  });
  const start = (port = 0) => once(server.listen(port, '127.0.0.1'), 'listening');
  function stop() {
    server.close();
    server.closeAllConnections();
  }
  await start();
  onTestFinished(stop);
  const { port } = server.address() as AddressInfo;
  return { received, stop, restart: () => start(port), url: (path) => `http://127.0.0.1:${port}/${path}` };
}

const CALL = '<http:request method="GET" url="#[payload]"/>';
const UNLIMITED = 'maxFailedRecords="-1"';
const paused = (logs) => vi.waitFor(() => expect(logs.join('\n')).toMatch(/keeps its records/), 10_000);

test.each([
  ['a dead address, first', 1, 'dead', UNLIMITED],
  ['a dead address, last', 250, 'dead', `${UNLIMITED} maxConcurrency="1"`],
  ['a request that is cut, in mid-block', 120, 'poison', UNLIMITED],
  ['a request that is cut, alone in its block', 7, 'poison', `${UNLIMITED} blockSize="1" maxConcurrency="1"`],
])(
  'a record with %s fails, and the others go on',
  async (_, number, kind, attributes) => {
    const [live, dead] = [await target(), await target()];
    dead.stop();
    const bad = kind === 'dead' ? dead.url(number) : live.url('poison');
    const { app, logs, folder } = await startTestApp(jobFlow(step('call', CALL), attributes));
    await app.trigger('main', { payload: range(1, 250).map((n) => (n === number ? bad : live.url(n))) });
    await app.idle();
    expect(ascending(live.received)).toEqual(range(1, 250).filter((n) => n !== number));
    expect(seen(logs, 'result')).toMatchObject([{ successfulRecords: 249, failedRecords: 1 }]);
    expect(await failedItems(await stateOf(folder))).toMatchObject([{ label: `#${number}`, step: 'call' }]);
  },
  20_000,
);

test('a single run finishes a job with such a record', async () => {
  const [live, dead] = [await target(), await target()];
  dead.stop();
  const before = `<scheduler><scheduling-strategy><fixed-frequency/></scheduling-strategy></scheduler>
    <set-payload value="#[['${live.url(1)}', '${dead.url(2)}', '${live.url(3)}']]"/>`;
  const { app, logs } = await loadTestApp(jobFlow(step('call', CALL), '', { before }));
  await app.runOnce();
  expect(seen(logs, 'result')).toMatchObject([{ successfulRecords: 2, failedRecords: 1 }]);
});

test('an outage in mid-job fails nothing, and keeps the order', async () => {
  const live = await target();
  const { app, logs } = await startTestApp(
    jobFlow(step('call', `<logger message="#[payload]"/>${CALL}`), 'maxConcurrency="1" blockSize="10"'),
  );
  app.events.on('log', ({ message }) => message === live.url(15) && live.stop());
  await app.trigger('main', { payload: range(1, 40).map(live.url) });
  await paused(logs);
  app.events.removeAllListeners('log');
  await live.restart();
  await app.idle();
  expect(live.received).toEqual(range(1, 40));
  expect(await failedItems(app.runtime.state)).toEqual([]);
});

test.each([
  ['that half the records need', CALL, (live, down) => range(1, 20).map((n) => (n % 2 ? live : down).url(n))],
  [
    'that one record needs, in a branch of its own',
    `<choice><when expression="#[payload != null]">${CALL}</when></choice>`,
    (_, down) => [null, down.url(1), null, null],
  ],
])('an outage of a system %s fails nothing', async (_, body, records) => {
  const [live, down] = [await target(), await target()];
  down.stop();
  const { app, logs } = await startTestApp(jobFlow(step('call', body), UNLIMITED));
  const payload = records(live, down);
  await app.trigger('main', { payload });
  await paused(logs);
  await down.restart();
  await app.idle();
  expect(seen(logs, 'result')).toMatchObject([{ successfulRecords: payload.length, failedRecords: 0 }]);
});

test('error-mapping makes an outage a failure, even after reconnecting', async () => {
  const dead = await target();
  dead.stop();
  const mapped = '><error-mapping targetType="APP:DOWN"/><reconnect count="1" frequency="1"/></http:request>';
  const { app, logs } = await startTestApp(jobFlow(step('call', CALL.replace('/>', mapped)), UNLIMITED));
  await app.trigger('main', { payload: [dead.url(1)] });
  await vi.waitFor(() => expect(seen(logs, 'result')).toMatchObject([{ failedRecords: 1 }]), 10_000);
});
