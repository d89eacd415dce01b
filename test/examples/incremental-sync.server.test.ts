import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { hinny, spawnHinny } from '../support/app.ts';
import { scratchFolder } from '../support/scratch.ts';
import { startMariadb } from '../support/servers/mariadb.mjs';
import { startPostgres } from '../support/servers/postgres.mjs';

const APP = 'examples/incremental-sync';
const ROWS = 60_000;

test.each([
  ['MariaDB', startMariadb, `seq FROM seq_1_to_${ROWS}`],
  ['PostgreSQL', startPostgres, `generate_series(1, ${ROWS})`],
])('on %s, the example waits for its database and loses no row to kill -9', async (_, start, numbers) => {
  const server = await start();
  onTestFinished(() => server.stop());
  await server.query(readFileSync(join(APP, 'schema.sql'), 'utf8'));
  await server.query(`INSERT INTO orders (customer, quantity, price, id) SELECT 'a', '3', 0.10, ${numbers}`);
  const folder = scratchFolder();
  const args = (url) => [
    'run',
    APP,
    '--state',
    folder,
    '-D',
    `db.url=${url}`,
    '-D',
    `export.folder=${folder}`,
  ];
  const invoiced = async () =>
    Number((await server.query('SELECT COUNT(DISTINCT order_id) AS n FROM invoices'))[0].n);

  const unreachable = await hinny([...args(server.jdbcUrl.replace(`:${server.port}`, ':1')), '--once']);
  expect(unreachable).toMatchObject({ status: 1, stdout: expect.stringContaining('DB:CONNECTIVITY') });

  const killed = spawnHinny(args(server.jdbcUrl));
  await expect.poll(invoiced, { timeout: 60_000, interval: 5 }).toBeGreaterThan(0);
  killed.child.kill('SIGKILL');
  await killed.exited;
  expect(await invoiced()).toBeLessThan(ROWS);

  expect((await hinny([...args(server.jdbcUrl), '--once'])).status).toBe(0);
  expect(await invoiced()).toBe(ROWS);
  expect(await server.query('SELECT DISTINCT total FROM invoices')).toEqual([{ total: '0.30' }]);
  const lines = readFileSync(join(folder, 'invoices.csv'), 'utf8').trimEnd().split('\n');
  expect(new Set(lines).size).toBe(ROWS);

  await server.query(`INSERT INTO orders VALUES (${ROWS + 1}, 'b', '1', 1)`);
  expect((await hinny([...args(server.jdbcUrl), '--once'])).stdout).toContain('Invoiced 1 of 1 new orders');
});
