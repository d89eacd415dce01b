import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { cancelBatches, listBatches, resumeBatches } from '../../src/app/state-actions/batches.ts';
import { loadFolder, startTestApp } from '../support/app.ts';
import {
  ascending,
  failedItems,
  failWhen,
  jobFlow,
  note,
  range,
  retryAll,
  seen,
  stateOf,
  step,
} from './support.ts';

async function restart(folder: string, properties = {}) {
  const loaded = await loadFolder(folder, { properties });
  await loaded.app.start();
  await loaded.app.idle();
  return loaded;
}

function onLog(app, line: string, action: () => unknown) {
  return new Promise((resolve) => {
    app.events.on('log', ({ message }) => message === line && resolve(action()));
  });
}

const BAD = failWhen("p('bad') != null and (payload mod (p('bad') as Number)) == 0");
const AGGREGATED = `<batch:aggregator size="70">${note('group')}</batch:aggregator>`;

describe('stopping', () => {
  test('a stop in mid-block repeats nothing, and keeps the order, variables and errors', async () => {
    const steps =
      step(
        'a',
        `${note('a')}${failWhen('payload == 240')}<set-variable variableName="n" value="#[payload]"/>${AGGREGATED}`,
      ) +
      step('b', note('b', 'vars.n')) +
      step('bad', note('bad', 'Batch::getFirstError().errorType.identifier'), 'acceptPolicy="ONLY_FAILURES"');
    const first = await startTestApp(jobFlow(steps, 'maxConcurrency="1" maxFailedRecords="1"'));
    const stopped = onLog(first.app, 'a 250', () => first.app.runtime.beginStopping());
    await first.app.trigger('main', { payload: range(1, 500) });
    await stopped;
    await first.app.stop();
    expect(seen(first.logs, 'a')).toEqual(range(1, 250));

    const logs = [...first.logs, ...(await restart(first.folder)).logs];
    const sound = range(1, 500).filter((n) => n !== 240);
    expect(seen(logs, 'a')).toEqual(range(1, 500));
    expect(seen(logs, 'group').flat()).toEqual(sound);
    expect(seen(logs, 'b')).toEqual(sound);
    expect(seen(logs, 'bad')).toEqual(['BAD']);
    expect(seen(logs, 'result')).toMatchObject([{ successfulRecords: 499, failedRecords: 1 }]);
  });

  test('a streaming aggregator that has run is not run again', async () => {
    const steps =
      step('a', `<batch:aggregator streaming="true">${note('size', 'sizeOf(payload)')}</batch:aggregator>`) +
      step('b', note('b'));
    const first = await startTestApp(jobFlow(steps));
    const stopped = onLog(first.app, 'size 4000', () => first.app.stop());
    await first.app.trigger('main', { payload: range(1, 4000) });
    await stopped;
    const { logs } = await restart(first.folder);
    expect(seen(logs, 'size')).toEqual([]);
    expect(ascending(seen(logs, 'b'))).toEqual(range(1, 4000));
  });
});

describe('loading', () => {
  test('input that is malformed near its end loads nothing, and moves no mark', async () => {
    const before = `<scheduler><scheduling-strategy><fixed-frequency frequency="9" startDelay="9" timeUnit="DAYS"/></scheduling-strategy></scheduler>
      <os:retrieve key="mark"><os:default-value>none</os:default-value></os:retrieve>${note('mark')}
      <os:store key="mark"><os:value>moved</os:value></os:store><file:read path="in.json"/>`;
    const items = range(1, 60_000)
      .map((n) => JSON.stringify({ n, text: 'x'.repeat(40) }))
      .join(',\n');
    const { app, logs, folder } = await startTestApp(
      jobFlow(step('a', '', 'acceptExpression="#[false]"'), `jobInstanceId="same"`, { before }),
      {
        files: { 'in.json': `[${items},\n{oops}]` },
      },
    );
    await app.fire('main');
    await app.idle();
    expect(logs.join('\n')).toMatch(/in\.json.*60,?001|60,?001.*in\.json/);
    expect(await listBatches(app.runtime.state)).toMatchObject([{ status: 'FAILED_LOADING', successful: 0 }]);
    expect(await app.runtime.state.queues('batch/')).toEqual([]);

    writeFileSync(`${folder}/in.json`, `[${items}]`);
    await app.fire('main');
    await app.idle();
    await app.fire('main');
    expect(seen(logs, 'mark')).toEqual(['none', 'none', 'moved']);
    expect(seen(logs, 'result')).toMatchObject([
      { failedOnLoadingPhase: true },
      { successfulRecords: 60_000 },
    ]);
    expect(logs.at(-1)).toMatch(/already has an instance with the id "same"/);
  }, 30_000);

  test.each([
    ['ORDERED_SEQUENTIAL', false],
    ['ROUND_ROBIN', true],
  ])('%s', async (strategy, interleaves) => {
    const { app, logs } = await startTestApp(
      jobFlow(step('a', note('a')), `blockSize="1" maxConcurrency="1" schedulingStrategy="${strategy}"`),
    );
    await Promise.all([range(1, 20), range(21, 40)].map((payload) => app.trigger('main', { payload })));
    await app.idle();
    expect(ascending(seen(logs, 'a'))).toEqual(range(1, 40));
    expect(seen(logs, 'a').indexOf(21) < seen(logs, 'a').indexOf(20)).toBe(interleaves);
  });
});

describe('an outage', () => {
  const outage = `<file:read path="status.txt" target="status"/>${failWhen("vars.status == 'down'", 'MULE:CONNECTIVITY')}`;

  test.each([
    ['step', `${outage}${note('done', '[payload]')}`],
    ['aggregator', `<batch:aggregator size="7">${outage}${note('done')}</batch:aggregator>`],
    ['stream', `<batch:aggregator streaming="true">${outage}${note('done')}</batch:aggregator>`],
  ])('in a %s fails no record, and the job goes on by itself', async (_, body) => {
    const { app, logs, folder } = await startTestApp(
      jobFlow(step('a', note('a')) + step('b', body), 'blockSize="10"'),
      {
        files: { 'status.txt': 'down' },
      },
    );
    await app.trigger('main', { payload: range(1, 300) });
    const idle = app.idle();
    await vi.waitFor(() => expect(logs.join('\n')).toMatch(/keeps its records/), 10_000);
    writeFileSync(`${folder}/status.txt`, 'up');
    await idle;
    expect(seen(logs, 'result')).toMatchObject([{ successfulRecords: 300 }]);
    expect(ascending(seen(logs, 'a'))).toEqual(range(1, 300));
    expect(ascending(seen(logs, 'done').flat())).toEqual(range(1, 300));
  });
});

describe('mending', () => {
  test('resume finishes a job that too many failures stopped', async () => {
    const steps = step('a', BAD + note('a')) + step('bad', note('bad'), 'acceptPolicy="ONLY_FAILURES"');
    const { app, logs, folder } = await startTestApp(jobFlow(steps), { properties: { bad: '600' } });
    await app.trigger('main', { payload: range(1, 1000) });
    await app.idle();
    const state = await stateOf(folder);
    expect(await resumeBatches(state, {})).toMatchObject([{ failed: 1, unprocessed: 400 }]);
    await vi.waitFor(() => expect(seen(logs, 'result')).toHaveLength(2), 5000);
    expect(ascending(seen(logs, 'a'))).toEqual(range(1, 1000).filter((n) => n !== 600));
    expect(seen(logs, 'bad')).toEqual([600]);
    expect(seen(logs, 'result')[1]).toMatchObject({ successfulRecords: 999, failedRecords: 1 });
  });

  test('cancel keeps the unprocessed records, unless told to discard them', async () => {
    const { app, folder } = await startTestApp(jobFlow(step('a', failWhen('true', 'MULE:CONNECTIVITY'))));
    await app.trigger('main', { payload: range(1, 10) });
    await app.stop();
    const state = await stateOf(folder);
    expect(await cancelBatches(state, {})).toMatchObject([{ status: 'STOPPED', resumable: true }]);
    expect((await restart(folder)).logs).toEqual([]);
    expect(await state.queues('batch/')).toHaveLength(1);
    expect(await cancelBatches(state, {}, { discard: true })).toMatchObject([{ status: 'CANCELLED' }]);
    expect(await state.queues('batch/')).toEqual([]);
  });

  test('a failed record is retried from its step, with its variables and the code of the day', async () => {
    const before = `<set-variable variableName="table" value="#[output application/java --- (1 to 3000) map $ * 2]"/>`;
    const steps =
      step('a', `${note('a')}<set-variable variableName="own" value="#[payload + 0.5]"/>`) +
      step('b', `<set-payload value="#[payload + 100]"/>${BAD}`) +
      step('c', note('c', '[payload, vars.own, vars.table[-1]]'));
    const first = await startTestApp(jobFlow(steps, 'maxFailedRecords="-1"', { before }), {
      properties: { bad: '2' },
    });
    await first.app.trigger('main', { payload: range(1, 4) });
    await first.app.idle();
    await first.app.stop();

    const state = await stateOf(first.folder);
    await retryAll(state);
    const second = await restart(first.folder, { bad: '4' });
    await second.app.stop();
    expect(seen(second.logs, 'c')).toEqual([[102, 2.5, 6000]]);
    expect([...seen(second.logs, 'a'), ...seen(second.logs, 'result')]).toEqual([]);
    expect(await failedItems(state)).toMatchObject([{ label: '#4', step: 'b' }]);

    const file = `${first.folder}/src/main/mule/app.xml`;
    writeFileSync(file, readFileSync(file, 'utf8').replace('name="b"', 'name="renamed"'));
    await retryAll(state);
    await restart(first.folder);
    expect((await failedItems(state))[0].error.message).toMatch(/no longer has a step "b"/);
  });

  test('a record whose group failed is retried from the top of its step', async () => {
    const aggregator = `<batch:aggregator size="3">${failWhen("p('bad') != null and (payload contains 50)")}${note('group')}</batch:aggregator>`;
    const flow = jobFlow(
      step('a', `<set-payload value="#[payload * 10]"/>${aggregator}`),
      'maxFailedRecords="-1" blockSize="4"',
    );
    const first = await startTestApp(flow, { properties: { bad: 'yes' } });
    await first.app.trigger('main', { payload: range(1, 8) });
    await first.app.idle();
    await first.app.stop();
    await retryAll(await stateOf(first.folder));
    const { logs } = await restart(first.folder);
    expect(seen(logs, 'group')).toHaveLength(1);
    expect(ascending(seen([...first.logs, ...logs], 'group').flat())).toEqual(range(1, 8).map((n) => n * 10));
  });

  test('what a failed record deferred is given up, so its retry is no duplicate', async () => {
    const steps = step(
      'a',
      `<idempotent-message-validator idExpression="#[payload]"><os:private-object-store persistent="true"/></idempotent-message-validator>${BAD}${note('a')}`,
    );
    const first = await startTestApp(jobFlow(steps, 'maxFailedRecords="-1"'), { properties: { bad: '2' } });
    await first.app.trigger('main', { payload: [1, 2, 1] });
    await first.app.idle();
    await first.app.stop();
    await retryAll(await stateOf(first.folder));
    expect(seen((await restart(first.folder)).logs, 'a')).toEqual([2]);
  });
});

describe('history', () => {
  test('expires, but not while an instance has failed or unprocessed records', async () => {
    const history = '<batch:history><batch:expiration maxAge="0"/></batch:history><batch:process-records>';
    const flow = jobFlow(
      step('a', BAD),
      `blockSize="1" maxConcurrency="1" jobInstanceId="#[payload joinBy '-']"`,
    );
    const { app, folder } = await startTestApp(flow.replace('<batch:process-records>', history), {
      properties: { bad: '2' },
    });
    for (const payload of [[1], [2], [2, 3]]) await app.trigger('main', { payload });
    await app.idle();
    await app.stop();
    const state = await stateOf(folder);
    const idsAfterRestart = async () => {
      await (await restart(folder)).app.stop();
      return (await listBatches(state)).map(({ id }) => id);
    };
    expect(await idsAfterRestart()).toEqual(['2', '2-3']);
    await state.commit([{ kind: 'clear', space: 'failed' }]);
    expect(await idsAfterRestart()).toEqual(['2-3']);
  });

  test('the disk space of finished records is used again', async () => {
    const { app, folder } = await startTestApp(jobFlow(step('a', '')));
    const payload = range(1, 8000).map((n) => `${n}`.padEnd(1000));
    const sizes: number[] = [];
    for (let round = 0; round < 5; round++) {
      await app.trigger('main', { payload });
      await app.idle();
      sizes.push(statSync(`${folder}/.hinny/state.db`).size);
    }
    expect(sizes[4]).toBeLessThan(sizes[1]! * 1.2);
  }, 30_000);
});
