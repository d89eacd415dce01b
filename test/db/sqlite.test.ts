import Libsql from 'libsql';
import { describe, expect, test } from 'vitest';
import { runProcessors } from '../support/app.ts';
import { listenerContract } from './listener-contract.ts';
import { mule3Contract } from './mule3-contract.ts';
import { operationsContract } from './operations-contract.ts';
import { config, operation, sqliteDatabase } from './support.ts';

describe('operations', () => operationsContract(sqliteDatabase));
describe('listener', () => listenerContract(sqliteDatabase));
describe('Mule 3', () => mule3Contract(sqliteDatabase));

test('a database in memory lasts as long as the app, and runs the triggers of a script', async () => {
  const script = `CREATE TABLE a (n); CREATE TABLE b (n);
    CREATE TRIGGER copy AFTER INSERT ON a BEGIN INSERT INTO b VALUES (CASE WHEN new.n > 0 THEN 1 END); INSERT INTO b VALUES (2); END;
    BEGIN; INSERT INTO a VALUES (7); COMMIT`;
  const processors = operation('execute-script', script) + operation('select', 'SELECT n FROM b');
  const result = await runProcessors(processors, {}, { globals: config('jdbc:sqlite::memory:') });
  expect(result.payload).toEqual([{ n: 1 }, { n: 2 }]);
});

test('a file that cannot be opened is a connectivity error at use', async () => {
  const result = runProcessors(
    operation('select', 'SELECT 1'),
    {},
    { globals: config('jdbc:sqlite:no/folder.db') },
  );
  await expect(result).rejects.toMatchObject({
    isConnectivity: true,
    message: expect.stringContaining('no/folder.db'),
  });
});

test('a wait for a lock ends at busy_timeout, and says so', async () => {
  const { url } = sqliteDatabase();
  const holder = new Libsql(url.replace('jdbc:sqlite:', ''));
  holder.exec('CREATE TABLE a (n); BEGIN EXCLUSIVE');
  const insert = runProcessors(
    operation('insert', 'INSERT INTO a VALUES (1)'),
    {},
    { globals: config(`${url}?busy_timeout=50`) },
  );
  await expect(insert).rejects.toMatchObject({
    isConnectivity: true,
    message: expect.stringContaining('busy_timeout of 50 ms'),
  });
  holder.exec('ROLLBACK');
});

test('a declared type applies to each item of a list', async () => {
  const types = '<db:parameter-types><db:parameter-type key="ids" type="VARCHAR"/></db:parameter-types>';
  const select = operation('select', "SELECT '2' IN (:ids) AS found", '{ids: [1, 2]}', '', types);
  const { payload } = await runProcessors(select, {}, { globals: config('jdbc:sqlite::memory:') });
  expect(payload).toEqual([{ found: 1 }]);
});
