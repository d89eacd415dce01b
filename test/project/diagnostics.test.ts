import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { checkApp, InvalidApp, loadApp } from '../../src/app/index.ts';
import { checkTestApp, muleXml, projectFolder } from '../support/app.ts';
import { scratchFolder, writeFiles } from '../support/scratch.ts';

const placed = ({ diagnostics }) => diagnostics.map(({ code, line }) => `${code}@${line}`);

describe('each kind of fault is refused at its line', () => {
  test.each([
    ['malformed-xml', '<logger>', 'Malformed XML'],
    ['unknown-element', '<loger/>', 'Did you mean "logger"?'],
    ['unknown-attribute', '<logger mesage="a"/>', 'Did you mean "message"?'],
    ['invalid-value', '<logger level="LOUD"/>', 'is not one of'],
    ['missing-value', '<set-variable value="1"/>', 'needs "variableName"'],
    ['missing-reference', '<flow-ref name="mian"/>', 'no flow or sub-flow named "mian"'],
    ['missing-reference', '<http:request config-ref="api" path="/"/>', 'named "api"'],
    ['syntax', '<set-payload value="#[payload map (]"/>', ''],
    ['unknown-name', '<set-payload value="#[uper(payload)]"/>', 'uper'],
    ['java-call', '<set-payload value="#[java!java::lang::Math::abs(1)]"/>', 'Java'],
    ['unsupported', '<scripting:execute engine="groovy"/>', 'Groovy'],
    ['unsupported', '<kafka:publish/>', 'no "kafka" connector'],
    ['unsupported', '<try transactionType="XA"/>', 'XA'],
    ['misplaced-element', '<sub-flow name="inner"/>', 'cannot stand inside <flow>'],
  ])('%s: %s', async (code, element, words) => {
    const body = `<flow name="main">\n${element}</flow>`;
    const result = await checkTestApp(body);
    expect(placed(result)).toEqual([`${code}@3`]);
    expect(result.report).toContain(words);
    await expect(loadApp(projectFolder(body))).rejects.toThrow(InvalidApp);
  });
});

test('all problems are reported at once, and none twice', async () => {
  const result = await checkTestApp(`<http:request-config name="api" basepath="/"/>
    <flow name="a"><http:request config-ref="api" url="http://localhost"/>
      <wrapper><logger level="x"/></wrapper>
      <set-payload value="#[1 +]"/></flow>
    <flow name="a"/>`);
  expect(placed(result)).toEqual([
    'unknown-attribute@2',
    'unknown-element@4',
    'invalid-value@4',
    'syntax@5',
    'duplicate-name@6',
  ]);
});

test("a script's fault points into the script", async () => {
  const transform = (inner) =>
    `<flow name="a"><ee:transform><ee:message>${inner}</ee:message></ee:transform></flow>`;
  const source = '%dw 2.0\n---\n{ a: nothing }';
  const inline = await checkTestApp(transform(`<ee:set-payload>\n  <![CDATA[${source}]]></ee:set-payload>`));
  expect(inline.diagnostics).toMatchObject([{ file: 'src/main/mule/app.xml', line: 5, column: 6 }]);
  expect(inline.report).toMatch(/5 \| \{ a: nothing.*\n {11}\^/);

  const inFile = await checkTestApp(transform('<ee:set-payload resource="dw/a.dwl"/>'), {
    resources: { 'dw/a.dwl': source },
  });
  expect(inFile.diagnostics).toMatchObject([{ file: 'src/main/resources/dw/a.dwl', line: 3, column: 6 }]);
});

test('a property that only a deployment has is a warning for check and an error for run', async () => {
  const folder = projectFolder(`<configuration-properties file="\${stage}.yaml"/>
    <flow name="a"><foreach batchSize="\${size}"><logger message="\${other}"/></foreach></flow>`);
  const result = await checkApp(folder);
  expect(result.ok).toBe(true);
  expect(result.diagnostics).toMatchObject([{ severity: 'warning', code: 'missing-property', line: 2 }]);
  await expect(loadApp(folder)).rejects.toThrow('-D stage=VALUE');
});

test('so is a property that a template leaves empty, where that is not a valid value', async () => {
  const folder = projectFolder(
    '<flow name="a"><foreach batchSize="${size}"><logger message="${note}"/></foreach></flow>',
  );
  const options = { properties: { size: '', note: '' } };
  expect((await checkApp(folder, options)).diagnostics).toMatchObject([
    { severity: 'warning', code: 'missing-property' },
  ]);
  await expect(loadApp(folder, options)).rejects.toThrow('"size" is empty');
});

test('an excerpt never shows a password', async () => {
  const { report } = await checkTestApp('<mongo:config name="m" password="hunter2-hunter2"/>');
  expect(report).toContain('mongo:config');
  expect(report).not.toContain('hunter2');
});

test('nesting past the limit is refused', async () => {
  const { report } = await checkTestApp(
    `<flow name="a">${'<try>'.repeat(5000)}${'</try>'.repeat(5000)}</flow>`,
  );
  expect(report).toContain('nest more than 200 deep');
});

test('a damaged file gives diagnostics, never a crash', async () => {
  const whole = muleXml(`<global-property name="n" value="2"/>
    <flow name="a"><foreach batchSize="\${n}"><choice><when expression="#[payload.x > 1]">
    <flow-ref name="b"/></when></choice></foreach><error-handler><on-error-continue type="ANY"/></error-handler></flow>
    <sub-flow name="b"><ee:transform><ee:message><ee:set-payload><![CDATA[{a: 1}]]></ee:set-payload></ee:message></ee:transform></sub-flow>`);
  const folder = scratchFolder();
  const edit = fc.tuple(
    fc.nat(whole.length),
    fc.nat(12),
    fc.constantFrom('', '<', '"', '${', '#[', '&', ']]>', ' a="1"'),
  );
  await fc.assert(
    fc.asyncProperty(edit, async ([at, cut, inserted]) => {
      writeFiles(folder, { 'app.xml': whole.slice(0, at) + inserted + whole.slice(at + cut) });
      const { ok, diagnostics } = await checkApp(`${folder}/app.xml`);
      expect(ok).toBe(diagnostics.every(({ severity }) => severity === 'warning'));
    }),
    { seed: 7, numRuns: 400 },
  );
});
