import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';

const TORTURE = join(import.meta.dirname, '../../torture/run.mjs');

test("the torture run's checker fails when the disk forgets what it has synced", () => {
  const args = [TORTURE, 'files', '--kills', '3', '--break-durability'];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { encoding: 'utf8' });
  const kept = /state and log are in (.+)/.exec(stdout)?.[1];
  if (kept) rmSync(kept, { recursive: true });
  expect(stdout, stderr).toMatch(/FAILED files: \d+ records were lost/);
  expect(status).toBe(1);
});
