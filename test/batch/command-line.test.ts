import { execFileSync } from 'node:child_process';
import { EventEmitter } from 'node:events';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import { expect, test, vi } from 'vitest';
import { ProgressBar } from '../../src/cli/progress.ts';
import { hinny, projectFolder, spawnHinny } from '../support/app.ts';
import { scratchFolder } from '../support/scratch.ts';
import { failWhen, jobFlow, range, step } from './support.ts';

const DAILY =
  '<scheduler><scheduling-strategy><fixed-frequency frequency="1" timeUnit="DAYS"/></scheduling-strategy></scheduler>';

async function json(...args: string[]) {
  return JSON.parse((await hinny([...args, '--json'])).stdout);
}

test('the example imports a file, and its failed records get through once the script is mended', async () => {
  const folder = scratchFolder({});
  for (const part of ['src', 'make-orders.mjs']) {
    cpSync(join(import.meta.dirname, '../../examples/csv-to-database', part), join(folder, part), {
      recursive: true,
    });
  }
  execFileSync(process.execPath, [join(folder, 'make-orders.mjs'), '50010']);
  const stored = () =>
    new Database(join(folder, 'orders.db')).prepare('SELECT count(*) AS n FROM orders').get().n;

  const first = await hinny(['run', folder, '--once']);
  expect(first.status).toBe(1);
  expect(first.stdout).toContain('Order 50000 of orders.csv was set aside');
  expect(stored()).toBe(50_009);
  expect((await hinny(['batch', 'show', folder])).stdout).toMatch(/convert +50009 +1\n/);

  const script = join(folder, 'src/main/resources/order.dwl');
  writeFileSync(
    script,
    readFileSync(script, 'utf8').replace(
      'payload.price as',
      () => '(payload.price replace "\\$" with "") as',
    ),
  );
  await hinny(['failed', 'retry', folder, '--all']);
  expect((await hinny(['run', folder, '--once'])).status).toBe(0);
  expect(stored()).toBe(50_010);
  expect(await json('failed', 'list', folder)).toEqual([]);
}, 90_000);

test('a job that was killed goes on at the next start, and repeats only the work in flight', async () => {
  const write = `<file:write path="out.txt" mode="APPEND"><file:content>#[output text/plain --- "$(payload)\\n"]</file:content></file:write>`;
  const before = `${DAILY}<set-payload value="#[if (p('load') == 'yes') 1 to 2000 else []]"/>`;
  const folder = projectFolder(jobFlow(step('a', write), 'blockSize="10" maxConcurrency="2"', { before }));
  const written = () => readFileSync(join(folder, 'out.txt'), 'utf8').trim().split('\n').map(Number);

  const { child, exited } = spawnHinny(['run', folder, '-D', 'load=yes']);
  await vi.waitFor(() => expect(written().length).toBeGreaterThan(100), { timeout: 20_000, interval: 5 });
  child.kill('SIGKILL');
  await exited;
  expect(await json('batch', 'list', folder)).toMatchObject([{ status: 'EXECUTING', total: 2000 }]);

  expect((await hinny(['run', folder, '--once'])).status).toBe(0);
  expect(new Set(written())).toEqual(new Set(range(1, 2000)));
  expect(written().length).toBeLessThanOrEqual(2020);
}, 90_000);

test('resume and cancel say what they did, or why they cannot', async () => {
  const before = `${DAILY}<set-payload value="#[1 to 300]"/>`;
  const folder = projectFolder(jobFlow(step('a', failWhen('payload == 1')), '', { before }));
  await hinny(['run', folder, '--once']);
  const [{ id }] = await json('batch', 'list', folder);
  expect((await hinny(['batch', 'resume', folder, id.slice(0, 8)])).stdout).toContain(
    'goes on with 200 records',
  );
  expect(await hinny(['batch', 'resume', folder, id])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('nothing to resume'),
  });
  expect((await hinny(['batch', 'cancel', folder])).status).toBe(2);
  expect((await hinny(['batch', 'cancel', folder, id])).stdout).toContain('records are kept');
}, 90_000);

test('the progress bar shows rate and time left, below the log', () => {
  const events = new EventEmitter();
  const written: string[] = [];
  let now = 0;
  const bar = new ProgressBar(events, { columns: 100, write: (text) => written.push(text) }, () => now);
  const counts = { job: 'sync', instance: 'a', total: 200_000, successful: 0, failed: 0 };
  events.emit('batch-progress', counts);
  expect(written).toEqual([]);
  now = 2000;
  events.emit('batch-progress', { ...counts, successful: 3998, failed: 2 });
  bar.write('a log line\n');
  expect(written.at(-1)).toMatch(
    /a log line\n░+ 2% {2}4,000\/200,000 {2}2,000\/s {2}1m 38s left {2}2 failed {2}sync$/,
  );
  events.emit('batch-end', counts);
  bar.write('another\n');
  expect(written.at(-1)).toBe('another\n');
});
