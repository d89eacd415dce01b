import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkApp } from '../../src/app/index.ts';
import { checkTestApp, muleXml } from '../support/app.ts';
import { scratchFolder } from '../support/scratch.ts';

const USE = '<flow name="main"><set-payload value="${top}"/></flow>';

/** `link` gives each property's value from the placeholder of the one below it. */
async function reportOnChain(length, bottom, link) {
  const properties = { p0: bottom, top: `\${p${length}}` };
  for (let n = 1; n <= length; n++) properties[`p${n}`] = link(`\${p${n - 1}}`);
  return (await checkTestApp(USE, { properties })).report;
}

test('properties may lead to others, within limits', async () => {
  const twice = (below) => below + below;
  expect(await reportOnChain(98, 'x', (below) => below)).toBe('');
  expect(await reportOnChain(5000, 'x', (below) => below)).toContain('more than 100 deep');
  expect(await reportOnChain(60, '', twice)).toBe('');
  expect(await reportOnChain(60, 'x', twice)).toContain('expands past 16 MiB');
});

test('too many elements, or too long a YAML file, are refused', async () => {
  expect((await checkTestApp('<a/>'.repeat(100_000))).report).toContain('more than 100000 elements');
  const resources = { 'a.yaml': 'key: value\n'.repeat(100_000) };
  const { report } = await checkTestApp('<configuration-properties file="a.yaml"/>', { resources });
  expect(report).toContain('limit of 1 MiB');
}, 30_000);

test('the limit on size is for the files of an app, not for data beside them', async () => {
  const folder = scratchFolder({
    'app.xml': muleXml('<flow name="a"><logger/></flow>'),
    'out.xml': '<orders>',
  });
  truncateSync(join(folder, 'out.xml'), 65 << 20);
  expect((await checkApp(folder)).ok).toBe(true);
  truncateSync(join(folder, 'app.xml'), 65 << 20);
  await expect(checkApp(folder)).rejects.toThrow('app.xml is larger than the 64 MiB limit');
});
