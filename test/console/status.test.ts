import { expect, test } from 'vitest';
import { hinny, projectFolder } from '../support/app.ts';
import { failingJob, spawnConsole } from './support.ts';

test('status sums up the state, whether or not the app is running, without its properties', async () => {
  const folder = projectFolder(failingJob('8', { record: '{id: $, region: "${region}"}' }));
  const status = async () => JSON.parse((await hinny(['status', folder, '--json'])).stdout);
  expect(await hinny(['status', folder])).toMatchObject({
    status: 0,
    stdout: 'Not running, with no failed items\n',
  });

  await hinny(['run', folder, '--once', '-D', 'region=eu']);
  expect(await status()).toMatchObject({
    running: false,
    batches: [{ job: 'orders', successful: 4, failed: 4 }],
    failed: { total: 4, groups: [{ place: 'orders / check', type: 'VALIDATION:INVALID_BOOLEAN', count: 4 }] },
  });

  const { child } = await spawnConsole(folder, ['-D', 'region=eu']);
  expect(await status()).toMatchObject({ running: true, nodes: [{ pid: child.pid }] });
  expect((await hinny(['status', folder])).stdout).toMatch(
    /^Running on 1 node, with 4 failed items\n.*orders \/ check/s,
  );
}, 90_000);
