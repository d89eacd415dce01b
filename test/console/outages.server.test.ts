import { expect, onTestFinished, test } from 'vitest';
import { startPostgres } from '../support/servers/postgres.mjs';
import { startRelay } from '../support/servers/relay.mjs';
import { failingJob, PATIENTLY, startConsole } from './support.ts';

test('on PostgreSQL, it shows every node, and keeps answering while the database is gone', async () => {
  const server = await startPostgres({ fsync: 'off' });
  const relay = await startRelay(server.port);
  onTestFinished(() => Promise.all([relay.stop(), server.stop()]));
  const files = { 'pom.xml': '<project><artifactId>orders</artifactId></project>' };
  const state = `${server.url.replace(server.port, relay.port)}?timeout=3`;
  const first = await startConsole(failingJob(8), { state, files });
  await first.app.fire('sync');
  await first.app.idle();
  const second = await startConsole(failingJob(8), { state, files });

  await expect
    .poll(() => second.get('overview'), PATIENTLY)
    .toMatchObject({ sources: [{ health: 'standby' }], state: { nodes: 2, failed: { total: 4 } } });
  expect((await second.get('state')).nodes.map(({ schedules }) => schedules)).toEqual([['sync'], []]);
  expect((await second.post('sources/run', { flow: 'sync' })).error).toContain('Another node');
  expect(await second.post('failed/drop', { all: true, search: 'Order 3' })).toMatchObject({ changed: 1 });
  expect((await first.get('failed')).matching).toBe(3);

  const readiness = async () => (await first.send('/readyz')).status;
  relay.cut();
  await expect.poll(readiness, PATIENTLY).toBe(503);
  expect((await first.send('/healthz')).status).toBe(200);
  expect((await first.send('/metrics')).text).toContain('hinny_ready 0');
  expect(await first.get('overview')).not.toHaveProperty('state');
  expect(await first.get('failed')).toEqual({ error: 'The state cannot be reached' });
  relay.mend();
  await expect.poll(readiness, PATIENTLY).toBe(200);
});
