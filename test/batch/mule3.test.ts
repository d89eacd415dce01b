import { expect, test } from 'vitest';
import { showFailed } from '../../src/app/state-actions/failed.ts';
import { loadFolder, loadTestApp, startTestApp } from '../support/app.ts';
import { failedItems, retryAll, stateOf, step } from './support.ts';

const log = (message: string) => `<logger message="> ${message}"/>`;
const lines = (logs: string[]) => logs.filter((line) => line.startsWith('> ')).map((line) => line.slice(2));
const mel = (code: string) => `<expression-component>${code}</expression-component>`;

function job(steps: string, { input = '', onComplete = '' } = {}) {
  return `<batch:job name="job" max-failed-records="-1">
    <batch:threading-profile poolExhaustedAction="WAIT" maxThreadsActive="1"/>
    <batch:input>${input}</batch:input>
    <batch:process-records>${steps}</batch:process-records>
    <batch:on-complete>${onComplete}</batch:on-complete>
  </batch:job>
  <flow name="main"><batch:execute name="job"/></flow>`;
}

async function execute(body: string, payload) {
  const loaded = await startTestApp(body, { mule: 3 });
  await loaded.app.trigger('main', { payload });
  await loaded.app.idle();
  return loaded;
}

test('record variables go from step to step, and flow variables come from the input phase', async () => {
  const steps =
    step(
      'a',
      `<batch:set-record-variable variableName="twice" value="#[payload * 2]"/>
       <batch:set-record-variable variableName="gone" value="x"/><batch:remove-record-variable variableName="gone"/>
       <set-variable variableName="from" value="step"/><validation:is-true expression="#[payload != 3]" message="three"/>`,
    ) +
    step(
      'b',
      log('#[recordVars.twice] #[recordVars.gone] #[flowVars.from]'),
      'accept-expression="#[recordVars.twice > 2]"',
    ) +
    step(
      'c',
      log("#[payload] #[isFailedRecord()] #[getStepExceptions()['a'].message]"),
      'accept-policy="ONLY_FAILURES"',
    );
  const { logs } = await execute(
    job(steps, {
      input: '<set-variable variableName="from" value="input"/>',
      onComplete: log(
        '#[payload.successfulRecords] #[payload.getFailedRecords()] #[batchJobInstanceId == payload.batchJobInstanceId]',
      ),
    }),
    [1, 2, 3],
  );
  expect(lines(logs)).toEqual(['4 null input', '3 true three', '2 1 true']);
});

test('a commit can edit its records', async () => {
  const edits = mel(
    "record.recordVars['place'] = counter; records[counter - 1].payload['id'] = payload.n * 10",
  );
  const steps =
    step(
      'a',
      `<batch:commit size="2"><foreach>${edits}</foreach>${mel("records[0].payload = ['id': 'first']")}</batch:commit>`,
    ) + step('b', log('#[payload.id] #[recordVars.place]'));
  const { logs } = await execute(job(steps), [{ n: 1 }, { n: 2 }, { n: 3 }]);
  expect(lines(logs)).toEqual(['first 1', '20 2', 'first 1']);
});

test('a record that was edited in place and then failed is retried as it entered the step', async () => {
  const steps =
    step('a', '<batch:set-record-variable variableName="kept" value="yes"/>') +
    step(
      'b',
      `${mel('payload.n = payload.n * 2')}<validation:is-true expression="#[\${works}]"/>${log('#[payload.n] #[recordVars.kept]')}`,
    );
  const { app, folder } = await startTestApp(job(steps), { mule: 3, properties: { works: 'false' } });
  await app.trigger('main', { payload: [{ n: 4 }] });
  await app.idle();
  await app.stop();
  const state = await stateOf(folder);
  expect(await showFailed(state, (await failedItems(state))[0])).toMatchObject({ payload: { n: 4 } });
  await retryAll(state);
  const again = await loadFolder(folder, { properties: { works: 'true' } });
  await again.app.runOnce();
  expect(lines(again.logs)).toEqual(['8 yes']);
});

test("a poll's watermark moves with the load, and not when the input phase fails", async () => {
  const input = `<poll>
      <watermark variable="mark" default-expression="#[0]" selector="MAX" selector-expression="#[payload]"/>
      <set-payload value="#[[flowVars.mark + 1, flowVars.mark + 2]]"/>
    </poll>
    <validation:is-true expression="#[\${works}]" message="broken"/>`;
  const body = job(step('a', log('#[payload]')), { input, onComplete: log('#[payload.failedOnInputPhase]') });
  const first = await loadTestApp(body, { mule: 3, properties: { works: 'false' } });
  expect((await first.app.runOnce()).ok).toBe(false);
  expect(lines(first.logs)).toEqual(['true']);
  for (const expected of [
    ['1', '2', 'false'],
    ['3', '4', 'false'],
  ]) {
    const { app, logs } = await loadFolder(first.folder, { properties: { works: 'true' } });
    await app.runOnce();
    expect(lines(logs)).toEqual(expected);
  }
});
