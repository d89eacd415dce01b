import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { descendantsOf, parseXml } from '../../src/project/files/xml-tree.ts';
import { hinny } from '../support/app.ts';
import { scratchFolder } from '../support/scratch.ts';
import { CALL_MAIN, equal, mock, munitTest, runSuite, suiteProject } from './support.ts';

const RAISING =
  '<flow name="main"><logger message="about to fail"/><raise-error type="APP:BAD" description="a bad order"/></flow>';
const FAIL = '<munit-tools:fail/>';

test('expected errors, and ignored tests', async () => {
  const expecting = (name, attributes, execution = CALL_MAIN) => munitTest(name, { attributes, execution });
  const { outcomes, results } = await runSuite(
    RAISING,
    expecting('both', 'expectedErrorType="APP:BAD" expectedErrorDescription="bad order"') +
      expecting('type', 'expectedErrorType="APP:OTHER"') +
      expecting('description', 'expectedErrorDescription="good"') +
      expecting('none', 'expectedErrorType="APP:BAD"', '') +
      expecting('assertion', 'expectedErrorType="ANY"', FAIL) +
      expecting('unexpected', '') +
      expecting('ignored', 'ignore="true"') +
      expecting('newer', `ignore="#[Munit::muleVersionNewerThan('4.1.4')]"`),
  );
  expect(outcomes).toEqual({
    both: 'passed',
    type: 'failed: Expected: APP:OTHER\nBut was:  APP:BAD "a bad order"',
    description: expect.stringMatching(/^failed/),
    none: 'failed: Expected: APP:BAD\nBut was:  no error',
    assertion: expect.stringMatching(/^failed/),
    unexpected: 'error: a bad order',
    ignored: 'ignored',
    newer: 'ignored',
  });
  expect(results[5]!.log.map(({ message }) => message)).toEqual(['about to fail']);
});

test('the before and after scopes run in order, also around a failure', async () => {
  const note = (
    mark,
  ) => `<os:retrieve key="trail" target="trail"><os:default-value>#['']</os:default-value></os:retrieve>
    <os:store key="trail"><os:value>#[vars.trail ++ '${mark}']</os:value></os:store>`;
  const { outcomes } = await runSuite(
    RAISING,
    `<munit:before-suite name="bs">${note('S')}</munit:before-suite>
     <munit:before-test name="bt">${note('(')}<set-variable variableName="given" value="1"/></munit:before-test>
     <munit:after-test name="at">${note(')')}</munit:after-test>
     <munit:after-suite name="as"><os:retrieve key="trail"/><munit-tools:fail message="#[payload]"/></munit:after-suite>\n` +
      munitTest('first', { execution: note('1') + FAIL }) +
      munitTest('second', { execution: note('2'), validation: equal('vars.given', "'1'") }),
  );
  expect(outcomes).toMatchObject({ second: 'passed', '(after the suite)': 'failed: S(1)(2)' });
});

test('set-event starts afresh unless it clones', async () => {
  const first = `<munit:set-event><munit:payload value='{"a": 1}' mediaType="application/json"/></munit:set-event>`;
  const second = (clone) =>
    `<munit:set-event cloneOriginalEvent="${clone}"><munit:attributes value="#[2]"/></munit:set-event>`;
  const { outcomes } = await runSuite(
    RAISING,
    munitTest('clone', {
      execution: first + second(true),
      validation: equal('payload.a + attributes', '3'),
    }) +
      munitTest('fresh', { execution: first + second(false), validation: equal('payload', "''") }) +
      munitTest('null', {
        execution: `${first}<munit:set-null-payload/>`,
        validation: equal('payload', 'null'),
      }),
  );
  expect(outcomes).toEqual({ clone: 'passed', fresh: 'passed', null: 'passed' });
});

test('after a time-out, the work of that test stops and the next test runs', async () => {
  const out = scratchFolder({});
  const app = `<flow name="main"><async><set-payload value="#[dw::Runtime::wait(1, 300)]"/><file:write path="${out}/late"/></async></flow>`;
  const { outcomes } = await runSuite(
    app,
    munitTest('slow', {
      attributes: 'timeOut="50"',
      behavior: mock('file:write', ''),
      execution: CALL_MAIN,
    }) +
      munitTest('stuck', { attributes: 'timeOut="50"', execution: '<munit-tools:dequeue/>' }) +
      munitTest('next', { execution: '<munit-tools:sleep time="400"/>' }),
  );
  const lateIn = (place) => expect.stringContaining(`error: It did not end within 50 ms: it is in ${place}`);
  expect(outcomes).toEqual({
    slow: lateIn('set-payload at src/main/mule/app.xml:2'),
    stuck: lateIn('munit-tools:dequeue at src/test/munit/suite.xml:4'),
    next: 'passed',
  });
  expect(existsSync(join(out, 'late'))).toBe(false);
});

test('a slow test says where it is, and a script that never ends still gives a report', async () => {
  const folder = suiteProject(
    '<flow name="main"><expression-component>while (true) { for (i = 0; i != 999999; i++) { x = i; } }</expression-component></flow>',
    `<munit:test name="waits" timeOut="200"><flow-ref name="wait"/></munit:test>
     <flow name="wait"><until-successful synchronous="true" millisBetweenRetries="60000"><logger message="#[Integer.parseInt('x')]"/></until-successful></flow>
     <munit:test name="spins" timeOut="500">${CALL_MAIN}</munit:test><munit:test name="later"><logger/></munit:test>`,
    { mule: 3 },
  );
  const junit = join(folder, 'junit.xml');
  const { status, stdout, stderr } = await hinny(['test', folder, '--junit', junit]);
  expect(stdout).toContain('slow    waits: it is in until-successful at src/test/munit/suite.xml:4');
  expect(stdout).toMatch(/ERROR {3}spins\n.*\n.*within 500 ms: it is in expression-component at .*app.xml:2/);
  expect(stdout).toMatch(/no later test was run[\s\S]*2 tests: 0 passed, 2 ended in an error/);
  expect([status, stderr]).toEqual([1, '']);
  expect(readFileSync(junit, 'utf8')).toContain('errors="2"');
}, 60_000);

test('sources run only for the tests that enable them, on dynamic ports', async () => {
  const app = `<http:listener-config name="in"><http:listener-connection host="127.0.0.1" port="\${port}"/></http:listener-config>
    <flow name="main"><http:listener config-ref="in" path="/"/><set-payload value="hello"/></flow>
    <flow name="tick"><scheduler><scheduling-strategy><fixed-frequency frequency="20"/></scheduling-strategy></scheduler>
      <flow-ref name="work"/></flow><sub-flow name="work"><raise-error type="APP:REAL"/></sub-flow>`;
  const execution = '<http:request url="http://127.0.0.1:${port}/"/>';
  const { outcomes } = await runSuite(
    app,
    '<munit:dynamic-port propertyName="port"/><flow name="note"><munit-tools:queue><munit-tools:value>#[1]</munit-tools:value></munit-tools:queue></flow>\n' +
      munitTest('enabled', { sources: 'main', execution, validation: equal('payload', "'hello'") }) +
      munitTest('stopped', { execution, attributes: 'expectedErrorType="HTTP:SERVICE_UNAVAILABLE"' }) +
      munitTest('scheduled', {
        sources: 'tick',
        behavior:
          '<munit-tools:mock-when processor="raise-error"><munit-tools:then-call flow="note"/></munit-tools:mock-when>',
        execution: '<munit-tools:dequeue/><munit-tools:dequeue/>',
        validation: equal('payload', '1'),
      }),
  );
  expect(outcomes).toEqual({ enabled: 'passed', stopped: 'passed', scheduled: 'passed' });
});

test('queues, stored values and temporary files last for one test', async () => {
  const temporary = '${munit.temporary.directory}';
  const { outcomes } = await runSuite(
    RAISING,
    munitTest('fill', {
      execution: `<set-payload value="x"/><munit-tools:store key="k"/><munit-tools:queue queueName="q"/><file:write path="${temporary}/a"/>
        <munit:set-null-payload/><munit-tools:retrieve key="k"/>`,
      validation: equal("[payload, MunitTools::queueSize('q')]", "['x', 1]"),
    }) +
      munitTest('store', {
        execution: '<munit-tools:remove key="k"/>',
        attributes: 'expectedErrorType="MUNIT-TOOLS:MISSING_KEY"',
      }) +
      munitTest('queue', {
        execution: '<munit-tools:dequeue queueName="q" timeout="1"/>',
        attributes: 'expectedErrorType="MUNIT-TOOLS:QUEUE_TIMEOUT"',
      }) +
      munitTest('files', {
        execution: `<file:list directoryPath="${temporary}"/>`,
        validation: equal('sizeOf(payload)', '0'),
      }),
  );
  expect(Object.values(outcomes)).toEqual(Array(4).fill('passed'));
});

test('a suite runs once for each parameterisation, with the properties of pom.xml', async () => {
  const config = `<munit:config name="suite"><munit:parameterizations file="cases.yaml"><munit:parameterization name="two">
    <munit:parameters><munit:parameter propertyName="order.size" value="2"/></munit:parameters></munit:parameterization></munit:parameterizations></munit:config>`;
  const files = {
    'src/test/resources/cases.yaml': 'one:\n  order:\n    size: "1"\ntwo:\n  order:\n    size: "1"\n',
    'pom.xml': `<project xmlns="http://maven.apache.org/POM/4.0.0"><properties><n>1</n></properties><build><plugins><plugin>
      <artifactId>munit-maven-plugin</artifactId><configuration><environmentVariables><wanted>\${n}</wanted></environmentVariables></configuration>
      </plugin></plugins></build></project>`,
  };
  const { results } = await runSuite(
    RAISING,
    munitTest('t', { validation: equal('${order.size}', '${wanted}') }),
    { config, files },
  );
  expect(results.map(({ suite, status }) => `${suite} ${status}`)).toEqual([
    'suite.xml [one] passed',
    'suite.xml [two] failed',
  ]);
});

test('the command reports, picks, writes JUnit XML and leaves no state', async () => {
  const folder = suiteProject(
    `${RAISING}<flow name="unused"><logger/></flow>`,
    munitTest('good', { attributes: 'tags="fast, unit"' }) +
      munitTest('&lt;b&gt; &quot;odd&quot;', {
        execution: `<munit-tools:fail message="#[']]&gt;&lt;/failure&gt; \\u0007']"/>`,
      }) +
      munitTest('raises', { execution: CALL_MAIN }),
    { files: { 'src/test/munit/torn.xml': '<mule><flow>' } },
  );
  const junit = join(folder, 'reports/junit.xml');
  const all = await hinny(['test', folder, '--junit', junit, '--coverage']);
  expect(all.status).toBe(1);
  expect(all.stdout).toMatch(/app.xml:2: APP:BAD\n\s+a bad order\n\s+\| INFO {2}about to fail/);
  expect(all.stdout).toMatch(
    /logger +unused[\s\S]*Coverage: 2 of 3 processors \(66%\)\n4 tests: 1 passed, 1 failed, 2 ended/,
  );
  const nodes = [...descendantsOf(parseXml({ file: junit, bytes: readFileSync(junit) }))];
  expect(nodes.filter(({ name }) => name === 'testcase')[1]!.attributes.get('name')!.text).toBe('<b> "odd"');
  expect(nodes.find(({ name }) => name === 'failure')!.text!.text).toMatch(/^]]><\/failure> \uFFFD\nat src/);
  expect(existsSync(join(folder, '.hinny'))).toBe(false);

  const statusWith = async (...options) =>
    (await hinny(['test', folder, '--suite', 'suite', ...options])).status;
  expect(await statusWith('--tags', 'unit')).toBe(0);
  expect(await statusWith('--test', 'good', '--min-coverage', '50')).toBe(1);
  expect(await statusWith('--test', 'absent')).toBe(1);
}, 60_000);

test('a new project passes its test', async () => {
  const cwd = scratchFolder({});
  await hinny(['init', 'demo'], { cwd });
  expect(await hinny(['test', 'demo'], { cwd })).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('1 passed'),
  });
}, 60_000);
