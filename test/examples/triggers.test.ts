import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import { expect, test } from 'vitest';
import { hinny } from '../support/app.ts';
import { scratchFolder } from '../support/scratch.ts';

function copyOf(example) {
  const folder = scratchFolder();
  cpSync(join('examples', example), folder, { recursive: true });
  async function runOnce() {
    const { status, stdout } = await hinny(['run', folder, '--once']);
    expect(status, stdout).toBe(0);
    return stdout;
  }
  function sql(text) {
    const database = new Database(join(folder, 'accounts.db'));
    database.exec(text);
    database.close();
  }
  return { folder, runOnce, sql, read: (path) => readFileSync(join(folder, path), 'utf8') };
}

test('new-files reads only CSV files, then renames and moves them', async () => {
  const { folder, runOnce } = copyOf('new-files');
  expect(await runOnce()).toContain('accounts.csv holds Acme and Globex');
  expect(['input', 'output'].map((name) => readdirSync(join(folder, name)))).toEqual([
    ['notes.txt'],
    ['accounts.csv.backup'],
  ]);
});

test.each([
  ['new-rows', '1,Acme,94105\n2,Globex,10001\n3,Initech,94105\n'],
  ['manual-watermark', '1,Acme,94105\n3,Initech,94105\n'],
])('%s exports each account once', async (example, firstExport) => {
  const { runOnce, sql, read } = copyOf(example);
  sql(read('schema.sql'));
  await runOnce();
  await runOnce();
  expect(read('output/accounts.csv')).toBe(firstExport);
  sql("INSERT INTO accounts VALUES (4, 'Hooli', '94105')");
  await runOnce();
  expect(read('output/accounts.csv')).toBe(`${firstExport}4,Hooli,94105\n`);
});
