import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { runProcessors } from '../support/app.ts';
import { startPostgres } from '../support/servers/postgres.mjs';
import { crashContract } from './crash-contract.ts';
import { listenerContract, startListener } from './listener-contract.ts';
import { mule3Contract } from './mule3-contract.ts';
import { operationsContract } from './operations-contract.ts';
import { serverContract } from './server-contract.ts';
import { column, config, createTable, operation, type TestDatabase } from './support.ts';

let server: Awaited<ReturnType<typeof startPostgres>>;
let db: TestDatabase;

beforeAll(async () => {
  server = await startPostgres({ fsync: 'off', timezone: 'Asia/Tokyo', datestyle: 'German' });
  db = { kind: 'postgres', url: server.jdbcUrl, sql: server.query };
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

const run = async (processors: string) =>
  (await runProcessors(processors, {}, { globals: config(db.url) })).payload;
const outputs = (...parameters: string[]) =>
  `<db:output-parameters>${parameters.map((text) => `<db:output-parameter ${text}/>`).join('')}</db:output-parameters>`;

test('reads its own types, and leaves casts and dollar quotes alone', async () => {
  const sql = `SELECT :id::uuid AS id, $$:no$$ AS quoted, (ARRAY[1,2,3])[1:2] AS slice, ARRAY['a"b', NULL, 'NULL', ''] AS texts,
    ARRAY[[1.000000000000000001]] AS grid, DATE '2024-02-29' AS day, 'infinity'::timestamp AS never, 'NaN'::numeric AS nan,
    TIMESTAMPTZ '2024-01-01 12:00:00.000001+02' = :moment AS same`;
  const id = '123e4567-e89b-12d3-a456-426614174000';
  expect(
    await run(operation('query-single', sql, `{id: '${id}', moment: |2024-01-01T05:00:00.000001-05:00|}`)),
  ).toEqual({
    ...{
      id,
      quoted: ':no',
      slice: [1, 2],
      texts: ['a"b', null, 'NULL', ''],
      grid: [['1.000000000000000001']],
    },
    ...{ day: '2024-02-29T00:00:00', never: 'infinity', nan: 'NaN', same: true },
  });
});

test('binds an array as an SQL array or as JSON, whichever the column is', async () => {
  await createTable(db, 'lists', 'plain TEXT[], doc JSONB');
  await run(
    operation('bulk-insert', 'INSERT INTO lists VALUES (:list, :list)', `[{list: []}, {list: ['a,"b']}]`),
  );
  expect(await db.sql('SELECT * FROM lists')).toEqual([
    { plain: [], doc: [] },
    { plain: ['a,"b'], doc: ['a,"b'] },
  ]);
});

test("falls back on a value's own type where the server cannot infer one, inside a transaction too", async () => {
  const select = operation(
    'query-single',
    "SELECT concat(:a, '-', :b) AS text, :b + :b AS sum",
    "{a: 'x', b: 2}",
  );
  expect(await run(`<try transactionalAction="ALWAYS_BEGIN">${select}${select}</try>`)).toEqual({
    text: 'x-2',
    sum: 4,
  });
});

test('does not pass off a spoilt transaction as committed', async () => {
  await createTable(db, 'once', 'n INT PRIMARY KEY');
  const insert = operation('insert', 'INSERT INTO once VALUES (1)');
  const ignored = `<try>${insert}<error-handler><on-error-continue/></error-handler></try>`;
  await expect(run(`<try transactionalAction="ALWAYS_BEGIN">${insert}${ignored}</try>`)).rejects.toThrow(
    'rolled back',
  );
  expect(await column(db, 'SELECT n FROM once')).toEqual([]);
});

test('calls procedures and functions', async () => {
  await run(
    operation(
      'execute-script',
      `CREATE PROCEDURE scale(factor INT, INOUT amount NUMERIC, OUT label TEXT) LANGUAGE plpgsql AS $$
         BEGIN amount := amount * factor; label := 'scaled'; END $$;
       CREATE FUNCTION halves(n INT, OUT low INT, OUT rest refcursor) LANGUAGE plpgsql AS $body$
         BEGIN low := n / 2; OPEN rest FOR SELECT n - low AS high; END $body$;`,
    ),
  );
  const inOut =
    '<db:in-out-parameters><db:in-out-parameter key="amount" value="#[1.25]"/></db:in-out-parameters>';
  const call = (sql: string, inside = '') => run(operation('stored-procedure', sql, '{n: 3}', '', inside));
  expect(
    await call('{call scale(:n, :amount, :label)}', inOut + outputs('key="label" type="VARCHAR"')),
  ).toEqual({ amount: 3.75, label: 'scaled' });
  expect(
    await call(
      '{call halves(:n, :low, :rest)}',
      outputs('key="low" type="INTEGER"', 'key="rest" type="REF_CURSOR"'),
    ),
  ).toEqual({ low: 1, rest: [{ high: 2 }] });
  expect(await call('{:hex = call chr(:n + 62)}', outputs('key="hex" type="VARCHAR"'))).toEqual({ hex: 'A' });
  expect(await call('{call generate_series(2, :n)}')).toEqual({ resultSet1: [{ result: 2 }, { result: 3 }] });
});

test('a mark with a time zone is an instant, whatever the zones of the server and the data', async () => {
  await createTable(db, 'items', 'n INT PRIMARY KEY, changed TIMESTAMPTZ');
  const listener = await startListener(db.url, 'watermarkColumn="changed"');
  for (const [n, stamp] of ['02:50+02', '02:10+01', '01:10:00.000001Z'].entries()) {
    await db.sql(`INSERT INTO items VALUES (${n}, '2024-10-27 ${stamp}')`);
    expect(await listener.poll()).toEqual([n]);
    listener.skip(3 * 3_600_000);
    expect(await listener.poll()).toEqual([]);
  }
});

test('a URL that depends on the message keeps 100 pools, and never drops one in a transaction', async () => {
  await createTable(db, 'kept', 'n INT');
  const crowded = await startPostgres({ fsync: 'off', max_connections: '110' });
  onTestFinished(() => crowded.stop());
  const url = `#[if (payload == 0) '${db.url}' else '${crowded.jdbcUrl}&ApplicationName=t$(payload)']`;
  const insert = operation(
    'insert',
    'INSERT INTO kept VALUES (1)',
    '',
    'transactionalAction="ALWAYS_JOIN" target="count"',
  );
  const flow = `<try transactionalAction="ALWAYS_BEGIN">${insert}
    <foreach collection="#[1 to 120]">${operation('select', 'SELECT 1')}</foreach>${insert}</try>`;
  await runProcessors(flow, { payload: 0 }, { globals: config(url) });
  expect(await column(db, 'SELECT n FROM kept')).toEqual(['1', '1']);
  const open = () => crowded.query("SELECT pid FROM pg_stat_activity WHERE application_name LIKE 't%'");
  await expect.poll(open).toHaveLength(99);
});
