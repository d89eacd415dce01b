import { chmodSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hinny, projectFolder } from '../support/app.ts';
import { scratchFolder } from '../support/scratch.ts';

const APP = `<flow name="main"><scheduler><scheduling-strategy><fixed-frequency/></scheduling-strategy></scheduler>
  <logger message="#[upper('ran…')]"/></flow>`;

async function runWithCacheIn(home) {
  const env = { XDG_CACHE_HOME: home, NODE_DISABLE_COMPILE_CACHE: '' };
  const result = await hinny(['run', projectFolder(APP), '--once'], { env });
  expect(result).toEqual({ status: 0, stdout: expect.stringContaining('RAN…'), stderr: '' });
}

test('compiled code is kept, used again, and replaced if it is damaged', async () => {
  const home = scratchFolder({});
  const entries = () => readdirSync(join(home, 'hinny')).map((name) => join(home, 'hinny', name));
  await runWithCacheIn(home);
  const [damaged, ...others] = entries().sort((a, b) => statSync(b).size - statSync(a).size);
  const times = () => others.map((entry) => statSync(entry).mtimeMs);
  const before = times();
  const garbage = readFileSync(damaged).fill(255, 100, 50_000);
  writeFileSync(damaged, garbage);

  await runWithCacheIn(home);
  expect(readFileSync(damaged).equals(garbage)).toBe(false);
  expect([entries().length, times()]).toEqual([others.length + 1, before]);
}, 60_000);

test('a cache folder that others can write to, or that cannot be made, is not used', async () => {
  const home = scratchFolder({ file: '' });
  mkdirSync(join(home, 'hinny'));
  chmodSync(join(home, 'hinny'), 0o777);
  await Promise.all([runWithCacheIn(home), runWithCacheIn(join(home, 'file'))]);
  expect(readdirSync(join(home, 'hinny'))).toEqual([]);
}, 60_000);

// The other suites run the source, where a library that only `import` can load would pass unnoticed.
test('every part of the bundle loads', () => {
  const folder = join(import.meta.dirname, '../../dist/chunks');
  const parts = readdirSync(folder);
  expect(parts.length).toBeGreaterThan(50);
  for (const part of parts)
    expect(() => createRequire(import.meta.url)(join(folder, part)), part).not.toThrow();
}, 60_000);
