import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { runProcessors } from '../support/app.ts';
import { startMariadb } from '../support/servers/mariadb.mjs';
import { crashContract } from './crash-contract.ts';
import { listenerContract, startListener } from './listener-contract.ts';
import { mule3Contract } from './mule3-contract.ts';
import { operationsContract } from './operations-contract.ts';
import { serverContract } from './server-contract.ts';
import { column, config, createTable, operation, type TestDatabase } from './support.ts';

let server: Awaited<ReturnType<typeof startMariadb>>;
let db: TestDatabase;

beforeAll(async () => {
  server = await startMariadb({
    'max-allowed-packet': '1M',
    'default-time-zone': '+09:00',
    'innodb-flush-log-at-trx-commit': 0,
  });
  db = { kind: 'mariadb', url: server.jdbcUrl, sql: server.query };
});
afterAll(() => server?.stop());

describe('operations', () => operationsContract(() => db));
describe('listener', () => listenerContract(() => db));
describe('crashes', () => crashContract(() => db));
describe('Mule 3', () => mule3Contract(() => db));
describe('faults', () =>
  serverContract(
    () => db,
    () => server,
  ));

const run = async (processors: string, payload?: unknown, url = db.url) =>
  (await runProcessors(processors, { payload }, { globals: config(url) })).payload;

test('connects by host and port, worked out for each event, and keeps a wrong password out of the error', async () => {
  await db.sql(
    "CREATE USER app@'127.0.0.1' IDENTIFIED BY 'p@ss&word'; GRANT ALL ON test.* TO app@'127.0.0.1'",
  );
  const globals = `<db:config name="db"><db:my-sql-connection host="${server.host}" port="${server.port}" user="app"
    password="#[payload]" database="test?useSSL=false"/></db:config>`;
  const login = (payload: string) =>
    runProcessors(operation('select', 'SELECT DATABASE() AS name'), { payload }, { globals });
  expect((await login('p@ss&word')).payload).toEqual([{ name: 'test' }]);
  const error = await login('mistaken').catch((failure) => failure);
  expect(`${error.type} ${error.message}`).toMatch(/^DB:CONNECTIVITY.*Access denied(?!.*mistaken)/);
});

test('reads its own types', async () => {
  await createTable(
    db,
    'kinds',
    "flag BIT, big BIGINT UNSIGNED, day DATE, never DATETIME, span TIME, word ENUM('a'), code VARCHAR(5) BINARY, raw VARBINARY(5)",
  );
  await db.sql(
    "INSERT INTO kinds VALUES (1, 18446744073709551615, '2024-02-29', 0, '100:00:00', 'a', 'é', 'x')",
  );
  expect(
    await run(
      operation('query-single', 'SELECT * FROM kinds'),
      null,
      `${db.url}&zeroDateTimeBehavior=convertToNull`,
    ),
  ).toEqual({
    ...{ flag: true, big: 18446744073709551615n, day: '2024-02-29T00:00:00', never: null },
    ...{ span: '100:00:00', word: 'a', code: 'é', raw: Buffer.from('x') },
  });
});

test('writes a time with an offset as the local time of the zone that the URL names', async () => {
  const select = operation('query-single', 'SELECT :moment AS local', '{moment: |2024-01-01T00:00:00Z|}');
  expect(await run(select, null, `${db.url}&serverTimezone=Asia/Tokyo`)).toEqual({
    local: '2024-01-01 09:00:00',
  });
});

test('keeps text as text under NO_BACKSLASH_ESCAPES', async () => {
  const url = `${db.url}&sessionVariables=sql_mode=NO_BACKSLASH_ESCAPES`;
  const payload = { text: "a\\' OR 1 -- \\" };
  expect(await run(operation('query-single', 'SELECT :text AS text', 'payload'), payload, url)).toEqual(
    payload,
  );
});

test('divides a bulk insert to fit the packet limit', async () => {
  await createTable(db, 'essays', 'body TEXT');
  await run(
    operation('bulk-insert', 'INSERT INTO essays VALUES (:body)'),
    Array(300).fill({ body: '€'.repeat(10_000) }),
  );
  expect(await column(db, 'SELECT SUM(CHAR_LENGTH(body)) FROM essays')).toEqual(['3000000']);
});

test('calls procedures and functions', async () => {
  const script = `CREATE PROCEDURE report(n INT, INOUT amount DECIMAL(9,2), OUT moment DATETIME) BEGIN
      IF n > 0 THEN SET amount = amount * n; END IF;
      SET moment = '2024-01-02 03:04:05'; SELECT n AS a; SELECT n + 1 AS b;
    END;
    DELIMITER $$
    CREATE FUNCTION twice(n INT) RETURNS INT DETERMINISTIC BEGIN RETURN n * 2; END$$
    DELIMITER ;`;
  await run(operation('execute-script', script));
  const parameters = `<db:in-out-parameters><db:in-out-parameter key="amount" value="#[1.25]"/></db:in-out-parameters>
    <db:output-parameters><db:output-parameter key="moment" type="TIMESTAMP"/></db:output-parameters>`;
  expect(
    await run(
      operation('stored-procedure', '{ call report(:n, :amount, :moment) }', '{n: 3}', '', parameters),
    ),
  ).toEqual({
    ...{ amount: 3.75, moment: '2024-01-02T03:04:05' },
    ...{ resultSet1: [{ a: 3 }], resultSet2: [{ b: 4 }] },
  });
  expect(await run(operation('stored-procedure', '{:result = call twice(:n)}', '{n: 3}'))).toEqual({
    result: 6,
  });
});

test("a TIMESTAMP mark is compared in the server's own zone, and text in its collation", async () => {
  await createTable(db, 'items', 'n INT PRIMARY KEY, changed TIMESTAMP(6) DEFAULT NOW(6), code VARCHAR(5)');
  const listeners = [
    await startListener(db.url, 'watermarkColumn="changed"'),
    await startListener(db.url, 'watermarkColumn="code"'),
  ];
  for (const [n, code] of ['a', 'B', 'b', 'c'].entries()) {
    await db.sql(`INSERT INTO items (n, code) VALUES (${n}, '${code}')`);
    for (const listener of listeners) {
      expect(await listener.poll()).toEqual([n]);
      listener.skip(3 * 3_600_000);
      expect(await listener.poll()).toEqual([]);
    }
  }
});

test('calls a procedure from Mule 3, by either spelling', async () => {
  await db.sql(
    'CREATE PROCEDURE grow(step INT, INOUT total INT, OUT label TEXT) SET total = total + step, label = "grown"',
  );
  const globals = `<jdbc:mysql-data-source name="db" host="${server.host}" port="${server.port}" database="test" user="root"/>
    <jdbc:connector name="jdbc" dataSource-ref="db"/>`;
  const connector = `<db:stored-procedure config-ref="db"><db:parameterized-query>{call grow(#[1 + 1], :total, :label)}</db:parameterized-query>
    <db:inout-param name="total" type="INTEGER" value="#[total]"/><db:out-param name="label" type="VARCHAR"/></db:stored-procedure>`;
  const transport = `<jdbc:outbound-endpoint queryKey="grow" exchange-pattern="request-response">
    <jdbc:query key="grow" value="CALL grow(2, #[total;int;inout], #[label;string;out])"/></jdbc:outbound-endpoint>`;
  for (const processors of [connector, transport]) {
    const result = await runProcessors(processors, { vars: { total: 5 } }, { mule: 3, globals });
    expect(result.payload).toEqual({ total: 7, label: 'grown' });
  }
});
