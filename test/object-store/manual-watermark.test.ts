import { describe, expect, it, vi } from 'vitest';
import { listEntries, setEntry } from '../../src/app/state-actions/stores.ts';
import { listWatermarks } from '../../src/app/state-actions/watermarks.ts';
import { withState } from '../../src/app/state-actions/with-state.ts';
import { eventually, probe } from '../polling/rig.ts';
import { checkTestApp, hinny, loadFolder, projectFolder, spawnHinny, startTestApp } from '../support/app.ts';

const HOURLY = '<fixed-frequency frequency="1" startDelay="1" timeUnit="HOURS"/>';

/** Moves the mark on by ten, and only then does the work. */
const markFirst = (work, key = 'mark') => `<flow name="sync">
    <scheduler><scheduling-strategy>${HOURLY}</scheduling-strategy></scheduler>
    <os:retrieve key="${key}" target="from"><os:default-value>#[0]</os:default-value></os:retrieve>
    <os:store key="${key}"><os:value>#[vars.from + 10]</os:value></os:store>
    <logger message="#['from $(vars.from)']"/>${work}
  </flow>
  <flow name="peek"><os:retrieve key="${key}"/></flow>`;

const stored = (folder) =>
  withState(folder, undefined, async (state) =>
    Object.fromEntries((await listEntries(state)).map(({ key, value }) => [key, value])),
  );

it('shows a new mark at once, and keeps it when the run ends', async () => {
  const during = [];
  const elements = probe(
    async () => void during.push((await app.trigger('peek')).payload, await stored(folder)),
  );
  const { app, folder } = await startTestApp(markFirst('<probe/>'), { elements });
  await app.fire('sync');
  expect(during).toEqual([10, {}]);
  expect(await withState(folder, undefined, listWatermarks)).toMatchObject([
    { name: 'mark', flow: 'sync', value: 10 },
  ]);
});

it('returns to the old mark after kill -9', async () => {
  const stall = `<until-successful maxRetries="1" millisBetweenRetries="60000">
    <validation:is-false expression="#[p('stall') == 'yes']"/></until-successful>`;
  const folder = projectFolder(markFirst(stall));
  await hinny(['run', folder, '--once', '-D', 'stall=no']);
  const { child, output, exited } = spawnHinny(['run', folder, '--once', '-D', 'stall=yes']);
  await eventually(() => expect(output.stdout).toContain('from 10'));
  child.kill('SIGKILL');
  await exited;
  expect((await hinny(['run', folder, '--once', '-D', 'stall=no'])).stdout).toContain('from 10');
  expect(await stored(folder)).toEqual({ mark: 20 });
});

const FAIL = '<raise-error type="APP:DOWN"/>';
const BATCH = `<set-payload value="#[[1]]"/><batch:job jobName="job"><batch:process-records>
  <batch:step name="step"><logger/></batch:step></batch:process-records></batch:job>`;
const handler = (kind, body = '') =>
  `<error-handler><on-error-${kind}>${body}</on-error-${kind}></error-handler>`;

it.each([
  ['fails', markFirst(FAIL), {}],
  ['handles its error', markFirst(FAIL + handler('continue')), { mark: 10 }],
  ['fails after loading a batch job', markFirst(BATCH + FAIL), {}],
  ['fails in an async scope', markFirst(`<async>${FAIL}</async>`), {}],
  ['succeeds in an async scope', markFirst(`<async>${BATCH}</async>`), { mark: 10 }],
  [
    'stores in its error handler',
    markFirst(FAIL + handler('propagate', '<os:store key="mark"><os:value>#[5]</os:value></os:store>')),
    { mark: 5 },
  ],
  ['fails after renewing a credential', markFirst(FAIL, 'refresh_token'), { refresh_token: 10 }],
])('when the run %s', async (_, body, entries) => {
  const { app, folder } = await loadFolder(projectFolder(body));
  await app.runOnce();
  expect(await stored(folder)).toEqual(entries);
});

it('lets a mark that is set during a run stand', async () => {
  const elements = probe(async () => {
    await withState(folder, undefined, (state) => setEntry(state, { store: 'default', key: 'mark' }, '500'));
  });
  const { app, folder } = await startTestApp(markFirst('<probe/>'), { elements });
  await app.fire('sync');
  expect(await stored(folder)).toEqual({ mark: 500 });
});

it.each([
  ['<os:store key="k"><os:value>#[now()]</os:value></os:store>', 1],
  [
    '<set-variable variableName="t" value="#[now()]"/><os:store key="k"><os:value>#[vars.t]</os:value></os:store>',
    1,
  ],
  ['<os:retrieve key="k"><os:default-value>#[now() - |P1D|]</os:default-value></os:retrieve>', 1],
  ['<os:store key="k"><os:value>#[max(payload.changed)]</os:value></os:store>', 0],
  ['<os:store key="k"><os:value>#[{status: 1, at: now()}]</os:value></os:store>', 0],
])('check on %s gives %i warning of the clock', async (processors, count) => {
  const { diagnostics } = await checkTestApp(markFirst(processors));
  expect(diagnostics.map(({ code }) => code)).toEqual(Array(count).fill('clock-watermark'));
});

const CHECKPOINT = '<os:store key="mark"><os:value>#[payload]</os:value></os:store>';
const FAIL_ON_13 = '<validation:is-false expression="#[payload == 13]"/>';
const loop = (body) => `<foreach collection="#[11 to 14]">${body}</foreach>`;

it.each([
  ['after each item', loop(FAIL_ON_13 + CHECKPOINT), { mark: 12 }],
  ['before each item', loop(CHECKPOINT + FAIL_ON_13), { mark: 12 }],
  ['in a loop ahead of the work', loop(CHECKPOINT) + FAIL, {}],
])('a failed run that stores its mark %s keeps only what is done', async (_, work, entries) => {
  const { app, folder } = await loadFolder(projectFolder(markFirst(work)));
  await app.runOnce();
  expect(await stored(folder)).toEqual(entries);
});

it('holds back the first mark of a flow that only asked whether there is one', async () => {
  const body = markFirst(FAIL).replace(
    /<os:retrieve key="mark" target.*/,
    '<os:contains key="mark"/><set-variable variableName="from" value="#[0]"/>',
  );
  const { app, folder, logs } = await loadFolder(projectFolder(body));
  await app.runOnce();
  expect([logs[0], await stored(folder)]).toEqual(['from 0', {}]);
});

const REMOVE = '<os:remove key="mark"/>';
const storing = (value, attributes = '', key = 'mark') =>
  `<os:store key="${key}" ${attributes}><os:value>#[${value}]</os:value></os:store>`;
const READ = '<os:retrieve key="mark"/>';
const SCHEDULER = `<scheduler><scheduling-strategy>${HOURLY}</scheduling-strategy></scheduler>`;

/** Runs the flow once, with a mark of 1 in the store, and gives what the store then holds. */
async function afterRun(source, processors) {
  const { app, folder } = await startTestApp(
    `<flow name="seed">${storing(1)}</flow><flow name="sync">${source}${processors}</flow>`,
  );
  await app.trigger('seed');
  await (source ? app.fire('sync') : app.trigger('sync').catch(() => {}));
  await app.idle();
  return stored(folder);
}

it.each([
  ['is stored again', READ + REMOVE + storing(2), { mark: 2 }],
  ['is stored again before a failure', READ + REMOVE + storing(2) + FAIL, { mark: 1 }],
  ['is stored as a new key', READ + REMOVE + storing(2, 'failIfPresent="true"'), { mark: 2 }],
  ['is a new key before a failure', READ + REMOVE + storing(2, 'failIfPresent="true"') + FAIL, { mark: 1 }],
  ['is missing at a failure', READ + REMOVE + FAIL, { mark: 1 }],
  ['stays away', `${READ + REMOVE}<os:retrieve-all-keys/>${storing('payload', '', 'keys')}`, { keys: [] }],
])('a mark that is removed and %s', async (_, processors, entries) => {
  expect(await afterRun(SCHEDULER, processors)).toEqual(entries);
});

it('a lock that a run has taken and freed stays free when the run fails', async () => {
  const lock = `<os:contains key="lock"/>${storing(1, 'failIfPresent="true"', 'lock')}<os:remove key="lock"/>`;
  expect(await afterRun(SCHEDULER, lock + FAIL)).toEqual({ mark: 1 });
});

it('a loop inside a transaction keeps no progress, since its work is undone', async () => {
  const work = `<try transactionalAction="ALWAYS_BEGIN">${loop(FAIL_ON_13 + CHECKPOINT)}</try>`;
  expect(await afterRun(SCHEDULER, READ + work)).toEqual({ mark: 1 });
});

const badLoad = (onComplete = '<logger/>') =>
  BATCH.replace('#[[1]]', 'text').replace(
    '</batch:job>',
    `<batch:on-complete>${onComplete}</batch:on-complete>$&`,
  );
const handled = (body) => `<try>${body}${handler('continue')}</try>`;

describe.each([
  ['a scheduler', SCHEDULER],
  ['a caller', ''],
])('after a failed load in a run that %s began', (_, source) => {
  it.each([
    ['before the job', READ + storing(2) + badLoad()],
    ['before the job, in two steps', READ + REMOVE + storing(2, 'failIfPresent="true"') + badLoad()],
    ['in on-complete', READ + badLoad(storing(2))],
    ['in on-complete, unread', badLoad(storing(2))],
    ['in on-complete, in two steps', READ + badLoad(REMOVE + storing(2, 'failIfPresent="true"'))],
    ['once the error is handled', READ + handled(badLoad()) + storing(2)],
  ])('a mark that is stored %s does not move', async (_, processors) => {
    expect(await afterRun(source, processors)).toEqual({ mark: 1 });
  });

  it('on-complete can close a status', async () => {
    const processors = storing("'running'", '', 'status') + badLoad(storing("'over'", '', 'status'));
    expect(await afterRun(source, processors)).toEqual({ mark: 1, status: 'over' });
  });
});

const named = (job, name) => job.replace('"job"', `"${name}"`);

it.each([
  ['in a loop', loop(FAIL_ON_13 + BATCH)],
  ['in a parallel loop', loop(FAIL_ON_13 + BATCH).replaceAll('foreach', 'parallel-foreach')],
  ['ahead of another job', BATCH + FAIL + named(BATCH, 'next')],
  [
    'ahead of a job in a sub-flow that cannot load',
    `${BATCH}<flow-ref name="next"/></flow><flow name="next">${named(badLoad(), 'next')}`,
  ],
])('a load %s does not move a mark that covers later loads too', async (_, work) => {
  expect(await afterRun(SCHEDULER, READ + storing(2) + work)).toEqual({ mark: 1 });
});

it('a mark that moves with each load of a loop stays at the last that worked', async () => {
  const job = BATCH.replace('#[[1]]', "#[if (payload == 13) 'text' else [1]]");
  expect(await afterRun(SCHEDULER, READ + loop(CHECKPOINT + job))).toEqual({ mark: 12 });
});

it('a loop that stores the same mark for each item keeps none if one fails', async () => {
  expect(await afterRun(SCHEDULER, READ + loop(storing(2) + FAIL_ON_13))).toEqual({ mark: 1 });
});

it('an async scope that stores the mark of its run does not move it ahead of the work', async () => {
  const work = `${READ}<async>${storing(2)}</async>`;
  expect(await afterRun(SCHEDULER, work + FAIL)).toEqual({ mark: 1 });
  expect(await afterRun(SCHEDULER, work)).toEqual({ mark: 2 });
});

it('an async scope holds back a mark of its own', async () => {
  expect(await afterRun(SCHEDULER, `<async>${READ + storing(2) + FAIL}</async>`)).toEqual({ mark: 1 });
  expect(await afterRun(SCHEDULER, `<async>${READ + storing(2)}</async>`)).toEqual({ mark: 2 });
});

it.each([
  ['in its flow', `${BATCH}<logger/>`],
  ['in a sub-flow', `<flow-ref name="load"/></flow><flow name="load">${BATCH}`],
  [
    'in a branch',
    `<choice><when expression="#[true]">${BATCH}</when><otherwise>${FAIL}</otherwise></choice>`,
  ],
])('a job that is the last work %s moves the mark in the commit of its load', async (_, work) => {
  const { app } = await startTestApp(markFirst(work));
  const commit = vi.spyOn(app.runtime.state, 'commit');
  await app.fire('sync');
  const [load] = commit.mock.calls.find(([changes]) => changes.some(({ kind }) => kind === 'enqueue'));
  expect(load).toContainEqual(expect.objectContaining({ kind: 'put', key: 'mark' }));
});

it.each([
  ['reads the mark that a failed one moved', '', READ, { mark: 1, tried: 1 }],
  ['starts from the same mark', READ, '', { mark: 2, tried: 1 }],
])('a second attempt that %s', async (_, outside, inside, entries) => {
  const failOnce = `<os:contains key="#['tried']"/>${storing(1, '', 'tried')}<validation:is-true expression="#[payload]"/>`;
  const attempts = `<until-successful millisBetweenRetries="1">${inside + storing(2) + failOnce}</until-successful>`;
  expect(await afterRun(SCHEDULER, outside + attempts)).toEqual(entries);
});
