import { expect, test } from 'vitest';
import { checkTestApp, loadTestApp } from '../support/app.ts';
import { localSite } from './site.ts';

/** `DIR` stands for a folder that holds the files. */
async function runOnce(body: string, files, modified?: number) {
  const site = localSite();
  site.put(files, modified);
  const { app, logs } = await loadTestApp(body.replaceAll('DIR', site.folder), { mule: 3 });
  await app.runOnce();
  return { files: site.files(), logs, site };
}

const NAME = '#[message.inboundProperties.originalFilename]';

test('an inbound endpoint deletes what it has read, and leaves what its filter or depth excludes', async () => {
  const { files } = await runOnce(
    `<flow name="copy">
      <file:inbound-endpoint path="DIR/in" responseTimeout="10000">
        <file:filename-regex-filter pattern="a{1,2}\\.csv, .*json" caseSensitive="false"/>
      </file:inbound-endpoint>
      <file:file-to-string-transformer/>
      <set-payload value="#[payload.toUpperCase() + message.inboundProperties.fileSize]"/>
      <file:outbound-endpoint path="DIR/out" outputPattern="${NAME}.txt"/>
    </flow>`,
    { 'in/AA.csv': 'é', 'in/b.json': 'b', 'in/aaa.csv': 'c', 'in/sub/a.csv': 'd' },
  );
  expect(files).toEqual({
    'out/AA.csv.txt': 'É2',
    'out/b.json.txt': 'B1',
    'in/aaa.csv': 'c',
    'in/sub/a.csv': 'd',
  });
});

test('the only connector supplies defaults, and a global filter also leaves files alone', async () => {
  const { files } = await runOnce(
    `<file:connector name="c" outputAppend="true" recursive="true" fileAge="1" moveToDirectory="DIR/done" moveToPattern="${NAME}.bak"/>
    <file:filename-wildcard-filter name="texts" pattern="*.txt,*.log"/>
    <flow name="join">
      <file:inbound-endpoint address="file://DIR/in" comparator="org.mule.transport.file.comparator.OlderFirstComparator" reverseOrder="true">
        <filter ref="texts"/>
      </file:inbound-endpoint>
      <file:outbound-endpoint path="DIR" outputPattern="all"/>
    </flow>`,
    { 'in/a.txt': 'a', 'in/sub/b.log': 'b', 'in/c.xml': 'c' },
    1_700_000_000,
  );
  expect(files).toEqual({ all: 'ba', 'done/a.txt.bak': 'a', 'done/b.log.bak': 'b', 'in/c.xml': 'c' });
});

test('fileAge holds back a recent file, and a missing folder is created', async () => {
  const { files, site } = await runOnce(
    `<flow name="a"><file:inbound-endpoint path="DIR/in" fileAge="60000"/><logger/></flow>
    <flow name="b"><file:inbound-endpoint path="DIR/new"/><logger/></flow>`,
    { 'in/a': 'a' },
  );
  expect(files).toEqual({ 'in/a': 'a' });
  expect(site.has('new')).toBe(true);
});

test('without a pattern, the name is the filename property or else unique', async () => {
  const { files } = await runOnce(
    `<flow name="copy">
      <file:inbound-endpoint path="DIR/in" fileAge="1"/>
      <file:outbound-endpoint path="DIR/one"/>
      <set-property propertyName="filename" value="named"/>
      <file:outbound-endpoint path="DIR/two"/>
    </flow>`,
    { 'in/a': 'a' },
    1_700_000_000,
  );
  expect(Object.keys(files).sort()).toEqual([expect.stringMatching(/^one\/[\w-]{36}\.dat$/), 'two/named']);
});

test("a name from the data cannot lead out of the endpoint's folder", async () => {
  const { files, logs } = await runOnce(
    `<flow name="copy">
      <file:inbound-endpoint path="DIR/in" fileAge="1"/>
      <file:file-to-string-transformer/>
      <file:outbound-endpoint path="DIR/out" outputPattern="#[payload]"/>
    </flow>`,
    { 'in/a': '../escaped' },
    1_700_000_000,
  );
  expect(files).toEqual({});
  expect(logs.join()).toContain('cannot hold a file named "../escaped"');
});

test.each([
  ['<file:connector name="a"/><file:connector name="b"/>', '"connector-ref" must name one'],
  ['<file:connector name="a" serialiseObjects="true"/>', 'Java serialisation'],
  ['<file:connector name="a"><file:custom-filename-parser class="X"/></file:connector>', 'Java classes'],
])('check refuses %s', async (globals, message) => {
  const { diagnostics } = await checkTestApp(
    `${globals}<flow name="f"><file:outbound-endpoint path="out"/></flow>`,
    { mule: 3 },
  );
  expect(diagnostics.map((diagnostic) => diagnostic.message).join()).toContain(message);
});
