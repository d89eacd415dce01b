import { expect, test } from 'vitest';
import { failedItems, jobFlow, seen, stateOf, step } from '../batch/support.ts';
import { startTestApp } from '../support/app.ts';
import { callsTo, config3, config4, fakeOrg, namesIn, PATIENTLY, run3, run4 } from './support.ts';

const CREATE = '<salesforce:create config-ref="sf" type="Account"/>';
const JOB = `<salesforce:create-job config-ref="sf" operation="upsert" type="Account" target="job">
  <salesforce:create-job-request>#[externalIdFieldName: "Id"]</salesforce:create-job-request>
</salesforce:create-job>`;
const BATCH = '<salesforce:create-batch config-ref="sf" jobInfoBatch="#[vars.job]"/>';
const INGEST = '<salesforce:create-job-bulk-api-v2 config-ref="sf" objectType="Account" operation="insert"/>';
const RECORDS = [{ Name: 'a, "b"\\' }, { Phone: 'nameless' }, { Name: 'c' }];

const aggregator = (body, size = 10) => `<batch:aggregator size="${size}">${body}</batch:aggregator>`;

async function runJob(org, body, payload: unknown = RECORDS) {
  const failures = step(
    'failures',
    "<logger message=\"#['failed ' ++ write(payload, 'application/json')]\"/>",
    'acceptPolicy="ONLY_FAILURES"',
  );
  const { app, logs, folder } = await startTestApp(
    config4(org) + jobFlow(step('send', body) + failures, 'maxFailedRecords="-1"'),
  );
  await app.trigger('main', { payload });
  await expect.poll(() => seen(logs, 'result'), PATIENTLY).toHaveLength(1);
  return { failed: seen(logs, 'failed'), kept: await failedItems(await stateOf(folder)) };
}

test.each([
  ['create in a step', CREATE],
  ['create in an aggregator', aggregator(CREATE)],
  ['a job and a batch', aggregator(JOB + BATCH)],
  [
    'upsert-bulk',
    aggregator('<salesforce:upsert-bulk config-ref="sf" type="Account" externalIdFieldName="Id"/>'),
  ],
  ['Bulk API 2.0', aggregator(INGEST)],
])('with %s, only the rejected record fails, and it is kept', async (_, body) => {
  const org = await fakeOrg();
  const { failed, kept } = await runJob(org, body);
  expect(namesIn(org).sort()).toEqual([RECORDS[0].Name, 'c']);
  expect(failed).toEqual([{ Phone: 'nameless' }]);
  expect(kept).toMatchObject([
    {
      error: { type: 'SALESFORCE:INVALID_INPUT', message: expect.stringContaining('REQUIRED_FIELD_MISSING') },
    },
  ]);
});

test('a rejection that cannot be traced to its record fails the group', async () => {
  const { kept } = await runJob(
    await fakeOrg(),
    aggregator(`<set-payload value="#[payload[1 to 2]]"/>${CREATE}`),
  );
  expect(kept).toHaveLength(3);
});

test('when a later call is refused as a whole, the records that were saved do not fail', async () => {
  const org = await fakeOrg();
  const payload = Array.from({ length: 230 }, (_, n) => ({
    Name: 'a',
    NumberOfEmployees: n === 210 ? 'many' : n,
  }));
  const { kept } = await runJob(org, aggregator(CREATE, 230), payload);
  expect([namesIn(org).length, kept.length]).toEqual([200, 30]);
});

test('a Bulk API batch that fails as a whole fails its records', async () => {
  const { kept } = await runJob(await fakeOrg(), aggregator(JOB + BATCH), [{ Nme: 'a' }]);
  expect(kept[0].error.message).toContain("No such column 'Nme'");
});

test('the API limit holds the job up, and fails no record', async () => {
  const org = await fakeOrg();
  org.beforeAnswer = () => {
    org.callsLeft = callsTo(org, /composite/).length === 1 ? 0 : 10;
  };
  const { kept } = await runJob(org, aggregator(CREATE), [{ Name: 'a' }]);
  expect([namesIn(org), kept]).toEqual([['a'], []]);
});

test('in a Mule 3 commit, each result is also under wrapped', async () => {
  const org = await fakeOrg();
  const job = `<batch:job name="job" max-failed-records="-1"><batch:process-records><batch:step name="s"><batch:commit size="5">
      <sfdc:create config-ref="sf" type="Account"><sfdc:objects ref="#[payload]"/></sfdc:create>
      <foreach><logger message="saved #[payload.wrapped.success]"/></foreach>
    </batch:commit></batch:step></batch:process-records></batch:job>
    <flow name="main"><batch:execute name="job"/></flow>`;
  const { app, logs, folder } = await startTestApp(config3(org) + job, { mule: 3 });
  await app.trigger('main', { payload: RECORDS });
  await app.idle();
  expect(seen(logs, 'saved')).toEqual([true, false, true]);
  expect(await failedItems(await stateOf(folder))).toHaveLength(1);
});

const untilDone = (ask, state) => `<until-successful maxRetries="200" millisBetweenRetries="30">${ask}
  <validation:is-true expression="#[vars.now.state == '${state}']"/></until-successful>`;

test('outside a batch job, the flow follows a batch itself, over a new session if need be', async () => {
  const org = await fakeOrg();
  org.beforeAnswer = () => org.requests.length === 3 && org.expireSessions();
  const flow = `${JOB}${BATCH}<salesforce:close-job config-ref="sf" jobId="#[vars.job.id]" target="job"/>
    ${untilDone('<salesforce:batch-info config-ref="sf" target="now"/>', 'Completed')}<salesforce:batch-result config-ref="sf"/>`;
  const { payload, vars } = await run4(org, flow, { payload: RECORDS });
  expect(payload.items.map(({ successful }) => successful)).toEqual([true, false, true]);
  expect(vars.job.state).toBe('Closed');
});

test('Bulk API 2.0 takes CSV, and gives the rows that were saved and rejected', async () => {
  const org = await fakeOrg();
  const on = (element, target) =>
    `<salesforce:${element} config-ref="sf" id="#[payload.id]" target="${target}"/>`;
  const flow = `${INGEST}${untilDone(on('get-job-state-bulk-api-v2', 'now'), 'JobComplete')}
    ${on('retrieve-job-successful-results-bulk-v2', 'saved')}${on('retrieve-job-failed-results-bulk-v2', 'failed')}`;
  const { vars } = await run4(org, flow, {
    payload: 'Name,Phone\nAcme,1\n,2\n',
    mimeType: 'application/csv',
  });
  expect(vars.saved).toMatchObject([
    { id: org.records('Account')[0].Id, created: true, originalFields: { Name: 'Acme' } },
  ]);
  expect(vars.failed).toMatchObject([
    { errorMessage: expect.stringContaining('REQUIRED_FIELD'), originalFields: { Phone: '2' } },
  ]);
});

test("Mule 3's hard-delete-bulk takes the rows of a query", async () => {
  const org = await fakeOrg();
  org.insert('Account', { Name: 'a' });
  const flow =
    '<sfdc:query config-ref="sf" query="SELECT Id, Name FROM Account"/><sfdc:hard-delete-bulk config-ref="sf" type="Account"/>';
  expect((await run3(org, flow)).payload).toMatchObject({ state: 'Queued' });
  await expect.poll(() => namesIn(org), PATIENTLY).toEqual([]);
});
