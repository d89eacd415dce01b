import { existsSync, writeFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { listBatches } from '../../src/app/state-actions/batches.ts';
import { systemClock } from '../../src/state/clock.ts';
import { hinny, loadFolder, projectFolder, spawnHinny, startTestApp } from '../support/app.ts';
import { failedItems, failWhen, jobFlow, note, stateOf, step } from './support.ts';

const LISTENER = `<file:listener directory="in" autoDelete="true" timeBetweenSizeCheck="0">
  <scheduling-strategy><fixed-frequency/></scheduling-strategy></file:listener>`;
const STATUS = '<file:read path="status.txt" target="status"/>';
const OUTAGE = STATUS + failWhen("vars.status == 'down'", 'MULE:CONNECTIVITY');
const RETRYING = `<until-successful millisBetweenRetries="600000">${STATUS}${failWhen("vars.status == 'down'")}</until-successful>`;
const SWALLOW = '<error-handler><on-error-continue/></error-handler>';

function project(body: string) {
  return projectFolder(body, { files: { 'in/a.csv': 'n\n1\n2\n3\n', 'status.txt': 'down' } });
}

/** A file is loaded into a job, and then the flow goes on to `after`. */
function feeding(after: string, attributes = '', before = '') {
  const rest = { before: LISTENER + before, after: `${after}<logger message="sent"/>` };
  return project(jobFlow(step('a', note('record')), attributes, rest));
}

async function stopAt(folder: string, text: string, signal: 'SIGKILL' | 'SIGTERM') {
  const { child, output, exited } = spawnHinny(['run', folder]);
  await vi.waitFor(() => expect(output.stdout + output.stderr).toContain(text), 30_000);
  child.kill(signal);
  return exited;
}

async function healAndRun(folder: string) {
  writeFileSync(`${folder}/status.txt`, 'up');
  const { status, stdout } = await hinny(['run', folder, '--once']);
  expect([status, existsSync(`${folder}/in/a.csv`)]).toEqual([0, false]);
  return stdout;
}

test.each(['', 'jobInstanceId="#[attributes.fileName]"'])(
  'after a kill that follows the load, the rest of the flow runs and the file is not loaded again (%s)',
  async (attributes) => {
    const folder = feeding(RETRYING, attributes);
    await stopAt(folder, 'Attempt 1 failed', 'SIGKILL');
    expect(await healAndRun(folder)).toContain('sent');
    const state = await stateOf(folder);
    expect(await listBatches(state)).toMatchObject([{ successful: 3 }]);
    expect(await state.count('batch/receipts')).toBe(0);
  },
  60_000,
);

test('an outage after the load does not load the file on each attempt', async () => {
  const folder = feeding(OUTAGE);
  for (const _ of [1, 2]) expect((await (await loadFolder(folder)).app.runOnce()).ok).toBe(false);
  await healAndRun(folder);
  expect(await listBatches(await stateOf(folder))).toMatchObject([{ successful: 3 }]);
}, 60_000);

test('records that differ on the second attempt are loaded', async () => {
  const folder = feeding(OUTAGE, '', `${STATUS}<set-payload value="#[[vars.status as String]]"/>`);
  await (await loadFolder(folder)).app.runOnce();
  expect(await healAndRun(folder)).toContain('record "up"');
}, 60_000);

test.each([
  ['a handler that continues', `${RETRYING}<logger message="sent"/>${SWALLOW}`],
  [
    'a route to fall back on',
    `<first-successful><route>${RETRYING}<logger message="sent"/></route><route><logger/></route></first-successful>`,
  ],
])(
  'a stop between attempts puts the file back, despite %s',
  async (_, body) => {
    const folder = project(`<flow name="main">${LISTENER}${body}</flow>`);
    expect(await stopAt(folder, 'Attempt 1 failed', 'SIGTERM')).toBe(0);
    expect(await failedItems(await stateOf(folder))).toEqual([]);
    expect(await healAndRun(folder)).toContain('sent');
  },
  60_000,
);

test.each([
  ['a step', OUTAGE],
  [
    'a route',
    `<scatter-gather><route>${OUTAGE}</route><route><logger message="other"/></route></scatter-gather>`,
  ],
])(
  '--once ends with status 1 while the target of %s is down, and loses nothing',
  async (_, body) => {
    const folder = project(jobFlow(step('a', body), '', { before: LISTENER }));
    expect((await hinny(['run', folder, '--once'])).status).toBe(1);
    expect(await healAndRun(folder)).toContain('3 records, 3 succeeded');
  },
  60_000,
);

test.each([
  ['a flow', `<flow name="main">${LISTENER}<logger message="trying"/>${OUTAGE}</flow>`, 1],
  ['a job', jobFlow(step('a', `<logger message="trying"/>${OUTAGE}`), '', { before: LISTENER }), 3],
])(
  'an outage in %s is logged once, however often it is tried',
  async (_, body, linesPerTry) => {
    const { app, logs, entries } = await loadFolder(project(body));
    await app.start();
    await vi.waitFor(
      () => expect(logs.filter((line) => line === 'trying').length).toBeGreaterThan(2 * linesPerTry),
      30_000,
    );
    expect(entries.filter(({ level }) => level === 'ERROR')).toHaveLength(1);
  },
  60_000,
);

test('a temporary folder that cannot be written is an outage, and the error names it', async () => {
  const rows = '<set-payload value="#[output application/json --- (1 to 300000) map {n: $}]"/>';
  const folder = project(`<flow name="main">${LISTENER}${rows}</flow>`);
  const { stdout } = await hinny(['run', folder, '--once'], { env: { TMPDIR: `${folder}/missing` } });
  expect(stdout).toMatch(/CONNECTIVITY.*temporary file in .*missing/);
  await healAndRun(folder);
}, 60_000);

test.each([
  [
    'until-successful',
    `<until-successful maxRetries="-1" millisBetweenRetries="1">${OUTAGE}</until-successful>`,
  ],
  [
    'reconnect-forever',
    '<db:select config-ref="db"><reconnect-forever frequency="1"/><db:sql>SELECT 1</db:sql></db:select>',
  ],
])(
  '--once ends an endless %s, and no handler swallows the file',
  async (_, body) => {
    const database =
      '<db:config name="db"><db:generic-connection url="jdbc:sqlite:missing/a.db"/></db:config>';
    const folder = project(`${database}<flow name="main">${LISTENER}${body}${SWALLOW}</flow>`);
    const { ok, failedItems } = await (await loadFolder(folder)).app.runOnce();
    expect([ok, failedItems, existsSync(`${folder}/in/a.csv`)]).toEqual([false, 0, true]);
  },
  60_000,
);

test('a stop between the attempts of on-complete leaves it for the next start', async () => {
  const onComplete = `${RETRYING}<logger message="sent"/>`;
  const folder = project(jobFlow(step('a', note('record')), '', { before: LISTENER, onComplete }));
  expect(await stopAt(folder, 'Attempt 1 failed', 'SIGTERM')).toBe(0);
  expect(await healAndRun(folder)).toContain('sent');
}, 60_000);

test('an instance with no records is forgotten long before one that had some', async () => {
  const { app, folder } = await startTestApp(jobFlow(step('a', note('record'))));
  for (const payload of [[], [1]]) await app.trigger('main', { payload });
  await app.idle();
  await app.stop();
  const clock = { ...systemClock, now: () => Date.now() + 2 * 3_600_000 };
  await (await loadFolder(folder, { clock })).app.runOnce();
  expect(await listBatches(await stateOf(folder))).toMatchObject([{ total: 1 }]);
});
