import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { hinny } from '../support/app.ts';
import { scratchFolder } from '../support/scratch.ts';
import { startMariadb } from '../support/servers/mariadb.mjs';

const APP = 'examples/mule3-mysql-poll';

test('the Mule 3 poll logs every account, then only new ones', async () => {
  const server = await startMariadb();
  onTestFinished(() => server.stop());
  await server.query(readFileSync(`${APP}/schema.sql`, 'utf8'));
  const { host, port, user, password } = server;
  const properties = Object.entries({ host, port, user, password }).map(
    ([name, value]) => `-Ddb.${name}=${value}`,
  );
  const state = scratchFolder();
  async function newAccounts() {
    const { status, stdout } = await hinny(['run', APP, '--once', '--state', state, ...properties]);
    expect(status, stdout).toBe(0);
    return [...stdout.matchAll(/New account: (.*)/g)].map((match) => JSON.parse(match[1]).name);
  }

  expect(await newAccounts()).toEqual(['Acme', 'Globex', 'Initech']);
  expect(await newAccounts()).toEqual([]);
  await server.query("INSERT INTO accounts VALUES (4, 'Hooli', '94105')");
  expect(await newAccounts()).toEqual(['Hooli']);
});
