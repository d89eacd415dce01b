import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { muleXml } from '../support/app.ts';
import { scratchFolder } from '../support/scratch.ts';
import { runSuite } from './support.ts';

const APP = `<flow name="main"><set-variable variableName="n" value="#[message.inboundProperties.n]" doc:name="Read"/><flow-ref name="part"/></flow>
  <sub-flow name="part"><set-payload value="real"/></sub-flow>`;
const CALL = '<flow-ref name="main"/>';
const oldTest = (name, body, attributes = '') =>
  `<munit:test name="${name}" description="" ${attributes}>${body}</munit:test>\n`;
const where = (name, value) =>
  `<mock:with-attributes><mock:with-attribute name="${name}" whereValue="${value}"/></mock:with-attributes>`;

test('each assertion tells a fitting message from another', async () => {
  const cases = [
    ['assert-payload-equals expectedValue="#[\'one\']"', "getResource('a.txt').asString()", "'two'"],
    ['assert-on-equals expectedValue="#[[1, 2]]" actualValue="#[payload]"', '[1, 2]', '[1]'],
    ['assert-not-same expectedValue-ref="#[1]" actualValue-ref="#[payload]"', '2', '1'],
    ['assert-null', '', '1'],
    ['assert-not-null', '1', 'null'],
    ['assert-true condition="#[valueOf(payload).is(anyString())]"', "'a'", '1'],
    ['assert-false condition="#[valueOf(payload).is(anyInt())]"', '1.5', '1'],
  ];
  const suite = cases.flatMap(([assertion, ...values], index) =>
    values.map((value, side) =>
      oldTest(`${index}-${side}`, `<munit:set payload="#[${value}]"/><munit:${assertion}/>`),
    ),
  );
  const { results } = await runSuite(APP, suite.join(''), {
    mule: 3,
    files: { 'src/test/resources/a.txt': 'one' },
  });
  expect(results.map(({ status }) => status)).toEqual(cases.flatMap(() => ['passed', 'failed']));
});

test('mocks, spies, verifications and exceptions', async () => {
  const throwing = `<mock:throw-an whenCalling="mule:set-payload" exception-ref="#[new java.lang.IllegalArgumentException('no')]"/>${CALL}`;
  const { outcomes } = await runSuite(
    APP,
    oldTest(
      'mocked',
      `<mock:when messageProcessor="mule:sub-flow">${where('name', "#[matchContains('art')]")}<mock:then-return payload="#[samePayload()]">
         <mock:outbound-properties><mock:outbound-property key="o" value="x"/></mock:outbound-properties></mock:then-return></mock:when>
       <mock:spy messageProcessor=".*:.*">${where('doc:name', 'Read')}<mock:assertions-after-call>
         <munit:assert-true condition="#[messageInvocationProperty('n').is(anyInt())]"/></mock:assertions-after-call></mock:spy>
       <munit:set payload="given"><munit:inbound-properties><munit:inbound-property key="n" value="#[4]"/></munit:inbound-properties></munit:set>
       ${CALL}<munit:assert-payload-equals expectedValue="given"/>
       <munit:assert-true condition="#[messageHasOutboundPropertyCalled('o')]"/>
       <mock:verify-call messageProcessor="mule:flow">${where('name', 'main')}</mock:verify-call>`,
    ) +
      oldTest('uncalled', '<mock:verify-call messageProcessor="mule:set-payload"/>') +
      oldTest('class', throwing, 'expectException="java.lang.RuntimeException"') +
      oldTest(
        'condition',
        throwing,
        'expectException="#[exception.causedBy(java.lang.IllegalArgumentException)]"',
      ) +
      oldTest('other', throwing, 'expectException="java.io.IOException"'),
    { mule: 3 },
  );
  const failed = expect.stringMatching(/^failed/);
  expect(outcomes).toEqual({
    mocked: 'passed',
    uncalled: failed,
    class: 'passed',
    condition: 'passed',
    other: failed,
  });
});

test.each([
  ['true', []],
  ['false', ['out.txt']],
])('with mock-connectors="%s", endpoints write %j', async (mocked, written) => {
  const out = scratchFolder({});
  const app = `<flow name="main"><file:outbound-endpoint path="${out}" outputPattern="out.txt"/></flow>`;
  const config = `<munit:config mock-connectors="${mocked}"/>`;
  expect((await runSuite(app, oldTest('t', CALL), { mule: 3, config })).outcomes).toEqual({ t: 'passed' });
  expect(readdirSync(out)).toEqual(written);
});

test('sources run with mock-inbounds="false", and only imported files are loaded', async () => {
  const app =
    '<flow name="main"><vm:inbound-endpoint path="in" exchange-pattern="request-response"/><set-payload value="reply"/></flow>';
  const { outcomes, unloaded } = await runSuite(
    app,
    oldTest(
      't',
      '<vm:outbound-endpoint path="in" exchange-pattern="request-response"/><munit:assert-payload-equals expectedValue="reply"/>',
    ),
    {
      mule: 3,
      config: '<munit:config mock-connectors="false" mock-inbounds="false"/>',
      files: { 'src/main/app/other.xml': muleXml('<flow name="main"><logger/></flow>') },
    },
  );
  expect({ outcomes, unloaded }).toEqual({ outcomes: { t: 'passed' }, unloaded: [] });
});

test('run-and-wait waits for a batch job', async () => {
  const app =
    '<batch:job name="job"><batch:process-records><batch:step name="s"><logger/></batch:step></batch:process-records></batch:job>';
  const body = `<munit:set payload="#[[1, 2, 3]]"/><synchronize:run-and-wait timeout="30000"><batch:execute name="job"/></synchronize:run-and-wait>
    <mock:verify-call messageProcessor="mule:logger" times="3"/>`;
  expect((await runSuite(app, oldTest('t', body), { mule: 3 })).outcomes).toEqual({ t: 'passed' });
});
