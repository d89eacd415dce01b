import { runTests, type TestOptions } from '../../src/munit/run-tests.ts';
import { muleXml, projectFolder, type TestAppOptions } from '../support/app.ts';

type Options = TestAppOptions & TestOptions & { config?: string };

/** The body of the suite starts on line 3. */
export function suiteProject(app: string, suite: string, options: Options = {}) {
  const imported =
    options.mule === 3 ? '<spring:beans><spring:import resource="classpath:app.xml"/></spring:beans>' : '';
  const body = `${options.config ?? '<munit:config name="suite"/>'}${imported}\n${suite}`;
  return projectFolder(app, {
    ...options,
    files: { 'src/test/munit/suite.xml': muleXml(body), ...options.files },
  });
}

/** `outcomes` has, by the test's name, "passed", "ignored", or the status with the message. */
export async function runSuite(app: string, suite: string, options: Options = {}) {
  const report = await runTests(suiteProject(app, suite, options), options);
  const outcomes = Object.fromEntries(
    report.results.map(({ name, status, problem }) => [
      name,
      problem ? `${status}: ${problem.message}` : status,
    ]),
  );
  return { ...report, outcomes };
}

export function munitTest(
  name: string,
  { behavior = '', execution = '', validation = '', attributes = '', sources = '' },
) {
  const enabled =
    sources &&
    `<munit:enable-flow-sources><munit:enable-flow-source value="${sources}"/></munit:enable-flow-sources>`;
  return `<munit:test name="${name}" ${attributes}>${enabled}<munit:behavior>${behavior}</munit:behavior><munit:execution>${execution}</munit:execution><munit:validation>${validation}</munit:validation></munit:test>\n`;
}

export const equal = (actual: string, expected: string) =>
  `<munit-tools:assert-equals actual="#[${actual}]" expected="#[${expected}]"/>`;

export function where(attributes: Record<string, string>) {
  const each = Object.entries(attributes).map(
    ([name, value]) => `<munit-tools:with-attribute attributeName="${name}" whereValue="${value}"/>`,
  );
  return `<munit-tools:with-attributes>${each.join('')}</munit-tools:with-attributes>`;
}

export const mock = (processor: string, returned: string, attributes = {}) =>
  `<munit-tools:mock-when processor="${processor}">${where(attributes)}<munit-tools:then-return>${returned}</munit-tools:then-return></munit-tools:mock-when>`;

export const payload = (value: string) => `<munit-tools:payload value="#[${value}]"/>`;
export const CALL_MAIN = '<flow-ref name="main"/>';
