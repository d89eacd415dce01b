import { expect, it } from 'vitest';
import { listFailed } from '../../src/app/state-actions/failed.ts';
import { listWatermarks } from '../../src/app/state-actions/watermarks.ts';
import { withState } from '../../src/app/state-actions/with-state.ts';
import { fromJs } from '../../src/formats/index.ts';
import { checkTestApp, loadFolder, projectFolder, startTestApp } from '../support/app.ts';
import { eventually, probe } from './rig.ts';

const selecting = (selector) =>
  `default-expression="0" selector="${selector}" selector-expression="#[payload.id]"`;
const poll = (watermark, polled = '<probe/>') =>
  `<poll><fixed-frequency-scheduler frequency="1" timeUnit="HOURS"/><watermark variable="mark" ${watermark}/>${polled}</poll>`;
const flow = (watermark, body = '<logger message="ran"/>') =>
  `<flow name="sync">${poll(watermark)}${body}</flow>`;
const job = (input, step) => `<batch:job name="sync" max-failed-records="-1">
  <batch:input>${poll(selecting('MAX'))}${input}</batch:input>
  <batch:process-records><batch:step name="step">${step}</batch:step></batch:process-records></batch:job>`;

const FAIL = '<validation:is-true expression="#[false]"/>';
const CATCH = '<catch-exception-strategy><logger message="caught"/></catch-exception-strategy>';
const rows = (...ids) => ids.map((id) => ({ id }));

/** Starts the app afresh for each result of the polled processor. Gives the mark that each poll saw. */
async function marksSeen(body, results) {
  const folder = projectFolder(body, { mule: 3 });
  const seen = [];
  const logs = [];
  for (const result of results) {
    const elements = probe((event) => {
      seen.push(event.variable('mark'));
      if (result instanceof Error) throw result;
      event.payload = fromJs(result);
    });
    const loaded = await loadFolder(folder, { elements });
    await loaded.app.runOnce();
    logs.push(...loaded.logs);
  }
  return { seen, logs, folder };
}

it.each([
  ['MAX', 10],
  ['MIN', 2],
  ['FIRST', 9],
  ['LAST', 3],
])('%s saves %i, and an empty list leaves it', async (selector, mark) => {
  const { seen, logs, folder } = await marksSeen(flow(selecting(selector)), [
    rows(9, null, 10, 2, 3),
    [],
    null,
  ]);
  expect(seen).toEqual(['0', mark, mark]);
  expect(logs).toEqual(['ran', 'ran']);
  expect(await withState(folder, undefined, listWatermarks)).toMatchObject([{ name: 'mark', value: mark }]);
});

it('keeps a mark beyond 2^53 exactly', async () => {
  const { seen } = await marksSeen(flow(selecting('MAX')), [rows(9007199254740992n, 9007199254740993n), []]);
  expect(String(seen[1])).toBe('9007199254740993');
});

it.each([
  ['its update expression', 'update-expression="#[flowVars.next]"', 'next'],
  ['its own variable', '', 'mark'],
])('saves %s as the flow left it', async (_, update, variable) => {
  const body = `<set-variable variableName="${variable}" value="#[payload.size()]"/>`;
  const { seen } = await marksSeen(flow(`default-expression="#[0]" ${update}`, body), [rows(1, 2), []]);
  expect(seen).toEqual([0, 2]);
});

it.each([
  ['stays after an unhandled error', flow(selecting('MAX'), FAIL), '0'],
  ['moves after a handled error', flow(selecting('MAX'), FAIL + CATCH), 5],
  ['stays if the input phase of its job fails', job(FAIL, '<logger/>'), '0'],
  [
    'stays if its store is in memory',
    flow(`${selecting('MAX')} object-store-ref="_defaultInMemoryObjectStore"`),
    '0',
  ],
])('the mark %s', async (_, body, mark) => {
  expect((await marksSeen(body, [rows(5), []])).seen[1]).toBe(mark);
});

it('never moves after a failed read, even a handled one', async () => {
  const body = flow('default-expression="0" update-expression="#[99]"', `<logger/>${CATCH}`);
  const { seen, logs } = await marksSeen(body, [new Error('No database'), []]);
  expect([seen[1], logs.includes('caught')]).toEqual(['0', true]);
});

it('moves when its job is loaded, and the records that fail are kept', async () => {
  const { seen, folder } = await marksSeen(job('', FAIL), [rows(4, 5), []]);
  expect(seen[1]).toBe(5);
  expect(await withState(folder, undefined, listFailed)).toHaveLength(2);
});

it('saves a default of "now" on first use', async () => {
  const watermark = selecting('MAX').replace('"0"', '"#[System.currentTimeMillis()]"');
  const { seen } = await marksSeen(flow(watermark), [[], []]);
  expect(seen).toEqual([expect.any(Number), seen[0]]);
});

const query = (sql) =>
  `<set-payload value="#[[]]"/><db:select config-ref="db"><db:parameterized-query>${sql}</db:parameterized-query></db:select>`;

it.each([
  ['', selecting('LAST'), 'SELECT * FROM t', ['unordered-watermark']],
  ['', selecting('LAST'), 'SELECT * FROM t ORDER BY id', []],
  ['', selecting('MAX'), 'SELECT * FROM t LIMIT 10', ['unordered-watermark']],
  ['', 'default-expression="0" update-expression="#[server.dateTime]"', 'SELECT 1', ['clock-watermark']],
  ['processingStrategy="asynchronous"', selecting('MAX'), 'SELECT 1', ['asynchronous-watermark']],
])('check on %s %s, %s gives %j', async (strategy, watermark, sql, codes) => {
  const body = `<db:generic-config name="db" url="jdbc:postgresql://localhost/db"/>
    <flow name="sync" ${strategy}>${poll(watermark, `<processor-chain>${query(sql)}</processor-chain>`)}<logger/></flow>`;
  expect((await checkTestApp(body, { mule: 3 })).diagnostics.map(({ code }) => code)).toEqual(codes);
});

it('fires a Quartz endpoint once more than its repeat count, with its payload', async () => {
  const ticks = (name, attributes) => `<flow name="${name}">
    <quartz:inbound-endpoint jobName="${name}" connector-ref="Q" repeatInterval="5" ${attributes}>
      <quartz:event-generator-job><quartz:payload>${name}</quartz:payload></quartz:event-generator-job>
    </quartz:inbound-endpoint><logger message="#[payload]"/></flow>`;
  const { logs } = await startTestApp(
    `<quartz:connector name="Q"/>${ticks('few', 'repeatCount="2"')}${ticks('many', '')}`,
    { mule: 3 },
  );
  await eventually(() => expect(logs.length).toBeGreaterThan(20));
  expect(logs.filter((line) => line === 'few')).toHaveLength(3);
});
