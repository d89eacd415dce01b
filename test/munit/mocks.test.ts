import { expect, test } from 'vitest';
import { CALL_MAIN, equal, mock, munitTest, payload, runSuite, where } from './support.ts';

const REQUEST = '<http:request doc:name="Rates" url="http://127.0.0.1:1/${path}"/>';
const OPTIONS = { properties: { path: 'rates' } };
const verify = (processor, counts, attributes = {}) =>
  `<munit-tools:verify-call processor="${processor}" ${counts}>${where(attributes)}</munit-tools:verify-call>`;
const spy = (before, after = '') =>
  `<munit-tools:spy processor="http:request"><munit-tools:before-call>${before}</munit-tools:before-call><munit-tools:after-call>${after}</munit-tools:after-call></munit-tools:spy>`;

test('the most specific mock answers, and none outlives its test', async () => {
  const app = `<flow name="main"><set-variable variableName="kept" value="#[1 + 1]"/>${REQUEST}</flow>`;
  const full = `${payload('1')}<munit-tools:attributes value="#[{statusCode: 201}]"/>
    <munit-tools:variables><munit-tools:variable key="v" value="x"/></munit-tools:variables>`;
  const { outcomes } = await runSuite(
    app,
    munitTest('specific', {
      behavior:
        mock('http:request', full, { url: 'http://127.0.0.1:1/rates', method: 'GET' }) +
        mock('.*:request', payload('2')) +
        mock('http:request', payload('3'), { 'doc:name': 'Other', method: 'GET' }),
      execution: CALL_MAIN,
      validation:
        equal('[payload, attributes.statusCode, vars.v, vars.kept]', "[1, 201, 'x', 2]") +
        verify('http:request', '') +
        verify('set-variable', 'atLeast="1" atMost="1"', { value: '#[2]' }) +
        verify('mule:flow-ref', 'times="0"', { name: "#[MunitTools::startsWith('x')]" }),
    }) +
      munitTest('miscounted', {
        behavior: mock('http:request', ''),
        execution: CALL_MAIN,
        validation: verify('http:request', 'times="2"'),
      }) +
      munitTest('called', {
        behavior:
          '<munit-tools:mock-when processor="http:request"><munit-tools:then-call flow="answer"/></munit-tools:mock-when>',
        execution: CALL_MAIN,
        validation: equal('payload', '20'),
      }) +
      munitTest('unmocked', { execution: CALL_MAIN, attributes: 'expectedErrorType="HTTP:CONNECTIVITY"' }) +
      '<flow name="answer"><set-payload value="#[vars.kept * 10]"/></flow>',
    OPTIONS,
  );
  expect(outcomes).toEqual({
    specific: 'passed',
    miscounted: 'failed: Calls of http:request: expected 2, but there were 1',
    called: 'passed',
    unmocked: 'passed',
  });
});

test('a mocked error has its type, its parents, its cause and its message', async () => {
  const app = `<flow name="main">${REQUEST}<error-handler><on-error-continue type="MULE:CONNECTIVITY">
    <set-payload value="#[[error.description, error.muleMessage.typedValue]]"/></on-error-continue></error-handler></flow>`;
  const error = `<munit-tools:error typeId="HTTP:CONNECTIVITY" cause="#[java!java::io::IOException::new('down')]"/>`;
  const { outcomes } = await runSuite(
    app,
    munitTest('t', {
      behavior: mock('http:request', payload('7') + error),
      execution: CALL_MAIN,
      validation: equal('payload', "['down', 7]"),
    }),
    OPTIONS,
  );
  expect(outcomes).toEqual({ t: 'passed' });
});

const BATCH = `<set-payload value="#[[1, 2, 3]]"/><batch:job jobName="job" maxFailedRecords="-1">
  <batch:process-records><batch:step name="step">${REQUEST}</batch:step></batch:process-records>
  <batch:on-complete><logger message="#[payload.failedRecords]"/></batch:on-complete></batch:job>`;

test.each([
  ['a batch job', BATCH],
  ['an async scope', `<foreach collection="#[1 to 3]"><async>${REQUEST}</async></foreach>`],
  ['parallel-foreach', `<parallel-foreach collection="#[1 to 3]">${REQUEST}</parallel-foreach>`],
  ['scatter-gather', `<scatter-gather>${`<route>${REQUEST}</route>`.repeat(3)}</scatter-gather>`],
  [
    'a scope that swallows errors',
    `<try>${REQUEST.repeat(3)}<error-handler><on-error-continue/></error-handler></try>`,
  ],
])('mocks, spies and verifications reach into %s', async (_, body) => {
  const behavior = mock('http:request', payload("'mocked'"));
  const { outcomes } = await runSuite(
    `<flow name="main">${body}</flow>`,
    munitTest('sound', {
      behavior: behavior + spy('<set-payload value="lost"/>', equal('payload', "'mocked'")),
      execution: CALL_MAIN,
      validation: verify('http:request', 'times="3"'),
    }) +
      munitTest('broken', {
        behavior: behavior + spy('<munit-tools:fail message="seen"/>'),
        execution: CALL_MAIN,
      }),
    OPTIONS,
  );
  expect(outcomes).toEqual({ sound: 'passed', broken: 'failed: seen' });
});

test('a mocked connectivity error fails the records of a batch job, and does not pause it', async () => {
  const { outcomes } = await runSuite(
    `<flow name="main">${BATCH}</flow>`,
    munitTest('t', {
      behavior: mock('http:request', '<munit-tools:error typeId="HTTP:CONNECTIVITY"/>'),
      execution: CALL_MAIN,
      validation: verify('logger', '', { message: '#[3]' }),
    }),
    OPTIONS,
  );
  expect(outcomes).toEqual({ t: 'passed' });
});

test('what cannot be loaded fails only the test that reaches it unmocked', async () => {
  const app = `<db:config name="db"><db:my-sql-connection host="127.0.0.1" port="1" user="u" password="\${db.password}"/></db:config>
    <apikit:config name="api"/>
    <flow name="main"><acme:listener/><try><apikit:router config-ref="api"/><error-handler><on-error-continue/></error-handler></try></flow>
    <flow name="query"><db:select config-ref="db"><db:sql>select 1</db:sql></db:select></flow>
    <flow name="broken" colour="red"><logger/></flow>`;
  const { outcomes, unloaded } = await runSuite(
    app,
    munitTest('mocked', {
      behavior: mock('apikit:router', payload('1')) + mock('db:select', payload('2'), { sql: 'select 1' }),
      execution: `${CALL_MAIN}<flow-ref name="query"/>`,
      validation: equal('payload', '2'),
    }) +
      munitTest('router', { execution: CALL_MAIN }) +
      munitTest('password', {
        execution: '<flow-ref name="query"/>',
        attributes: 'expectedErrorType="ANY"',
      }) +
      munitTest('flow', { execution: '<flow-ref name="broken"/>' }) +
      munitTest('source', { sources: 'main' }) +
      munitTest('custom', { validation: '<munit-tools:run-custom assertion="com.acme.Check"/>' }) +
      munitTest('misspelt', { attributes: 'timeout="1"' }),
  );
  expect(outcomes).toEqual({
    mocked: 'passed',
    router: expect.stringMatching(/^error: .*APIkit is not supported/),
    password: expect.stringMatching(/^error: <db:select> could not be loaded.*app.xml:2: .*-D db.password=/),
    flow: expect.stringMatching(/^error: .*no attribute "colour"/),
    source: expect.stringMatching(/^error: <acme:listener> could not be loaded/),
    custom: expect.stringMatching(/^error: .*without a JVM/),
    misspelt: expect.stringMatching(/^error: .*no attribute "timeout"/),
  });
  expect(unloaded.map(({ message }) => message)).toContainEqual(expect.stringContaining('db.password'));
});
