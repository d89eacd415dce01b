import { beforeEach, expect, test, vi } from 'vitest';
import { runProcessors, startTestApp } from '../support/app.ts';
import { startListener } from './listener-contract.ts';
import {
  COLUMN_TYPES,
  column,
  config,
  createTable,
  operation,
  range,
  series,
  type TestDatabase,
} from './support.ts';

interface Server {
  connect(): Promise<{ query(sql: string): Promise<unknown>; end(): Promise<void> }>;
  halt(): Promise<void>;
  start(): Promise<void>;
}

/** What takes a real server: open transactions, outages, permissions and timeouts. */
export function serverContract(open: () => TestDatabase, server: () => Server) {
  let db: TestDatabase;
  const sleep = (seconds: number) => `SELECT ${db.kind === 'postgres' ? 'pg_sleep' : 'SLEEP'}(${seconds})`;
  const insert = (n: number) => `INSERT INTO items (n) VALUES (${n})`;

  beforeEach(async () => {
    db = open();
    const { serial, time } = COLUMN_TYPES[db.kind];
    await createTable(
      db,
      'items',
      `id ${serial}, n INT UNIQUE, changed ${time} DEFAULT CURRENT_TIMESTAMP(6)`,
    );
  });

  test.each(['id', 'changed'])('a transaction that commits late is delivered once, by %s', async (mark) => {
    const listener = await startListener(db.url, `watermarkColumn="${mark}"`);
    const slow = await server().connect();
    await slow.query(`BEGIN; ${insert(1)}`);
    await db.sql(`INSERT INTO items (n) SELECT n + 1 FROM (${series(db, 3000)}) s`);
    expect(await listener.poll()).toEqual(range(2, 3001));
    expect(await listener.poll()).toEqual([]);
    await slow.query('COMMIT');
    await slow.end();
    listener.skip(60_000);
    expect(await listener.poll()).toEqual([1]);
    await listener.restart();
    expect(await listener.poll()).toEqual([]);
  });

  test('an update that commits late is delivered, though the number of rows is the same', async () => {
    const listener = await startListener(db.url, 'watermarkColumn="changed"');
    await db.sql(insert(1));
    const slow = await server().connect();
    await slow.query('BEGIN; UPDATE items SET n = 10, changed = CURRENT_TIMESTAMP(6) WHERE id = 1');
    await db.sql(insert(2));
    expect(await listener.poll()).toEqual([1, 2]);
    await slow.query('COMMIT');
    await slow.end();
    expect([await listener.poll(), await listener.poll()]).toEqual([[10], []]);
  });

  test('two versions of a row reach the target in order', async () => {
    await createTable(db, 'copies', 'n INT');
    await db.sql(`INSERT INTO copies VALUES (0); ${insert(1)}`);
    const editWhileInFlight = `<choice><when expression="#[vars.n == 1]">
      ${operation('update', 'UPDATE items SET n = 2, changed = CURRENT_TIMESTAMP(6)')}${operation('select', sleep(0.5))}
    </when></choice>${operation('update', 'UPDATE copies SET n = :n', '{n: vars.n}')}`;
    const listener = await startListener(db.url, 'watermarkColumn="changed"', editWhileInFlight);
    const first = listener.poll();
    await vi.waitFor(async () => expect(await column(db, 'SELECT n FROM items')).toEqual(['2']), 10_000);
    expect([...(await listener.poll()), ...(await first)].sort()).toEqual([1, 2]);
    expect(await column(db, 'SELECT n FROM copies')).toEqual(['2']);
  });

  test('a stop in the middle of a poll loses and repeats nothing', async () => {
    await createTable(db, 'copies', 'n INT');
    await db.sql(`INSERT INTO items (n) ${series(db, 2500)}`);
    const copy = operation('insert', 'INSERT INTO copies VALUES (:n)', 'payload');
    const listener = await startListener(db.url, 'watermarkColumn="changed"', copy);
    const polling = listener.app.fire('rows');
    await new Promise((resolve) => listener.app.events.once('flow-end', resolve));
    await listener.app.stop();
    await polling;
    expect((await column(db, 'SELECT n FROM copies')).length).toBeLessThan(2500);
    await listener.restart();
    await listener.poll();
    expect((await column(db, 'SELECT n FROM copies ORDER BY n')).map(Number)).toEqual(range(1, 2500));
  });

  test('a listener logs one error while the server is down, and goes on when it is back', async () => {
    const listener = await startListener(db.url, 'watermarkColumn="id"');
    await db.sql(insert(1));
    await listener.poll();
    await server().halt();
    try {
      await listener.poll();
      await listener.poll();
    } finally {
      await server().start();
    }
    expect(listener.logged('ERROR')).toEqual([expect.stringMatching(/DB:CONNECTIVITY.*Cannot connect to/)]);
    await db.sql(insert(2));
    expect(await listener.poll()).toEqual([2]);
  });

  test('an app starts while the server is down, and an operation reconnects', async () => {
    await server().halt();
    const reconnection = '<reconnection><reconnect-forever frequency="200"/></reconnection>';
    const flow = `<flow name="main">${operation('insert', insert(1))}</flow>`;
    const { app, logs } = await startTestApp(config(db.url, reconnection) + flow);
    const result = app.trigger('main');
    await vi
      .waitFor(() => expect(logs.join()).toContain('Trying again'), 10_000)
      .finally(() => server().start());
    expect((await result).payload).toMatchObject({ affectedRows: 1 });
  });

  test('a connection that is cut in mid-query is a connectivity error, and the next query works', async () => {
    const cut =
      db.kind === 'postgres' ? 'SELECT pg_terminate_backend(pg_backend_pid())' : 'KILL CONNECTION_ID()';
    const flows = `<flow name="cut">${operation('select', cut)}</flow><flow name="next">${operation('select', 'SELECT 1 AS one')}</flow>`;
    const { app } = await startTestApp(config(db.url) + flows);
    await expect(app.trigger('cut')).rejects.toMatchObject({ isConnectivity: true });
    expect((await app.trigger('next')).payload).toEqual([{ one: 1 }]);
  });

  test('a denied permission is one error, and heals when it is granted', async () => {
    const user = db.kind === 'postgres' ? 'reader' : "reader@'127.0.0.1'";
    await db.sql(`CREATE USER ${user}; GRANT INSERT ON items TO ${user}; ${insert(1)}`);
    const listener = await startListener(db.url.replace(/user=\w+/, 'user=reader'), 'watermarkColumn="id"');
    expect([await listener.poll(), await listener.poll()]).toEqual([[], []]);
    expect(listener.logged('ERROR')).toEqual([expect.stringMatching(/denied.*items/)]);
    await db.sql(`GRANT SELECT ON items TO ${user}`);
    expect(await listener.poll()).toEqual([1]);
  });

  test('a query is cancelled at its timeout', async () => {
    const slow = operation(
      'select',
      `${sleep(100)} FROM items`,
      '',
      'queryTimeout="200" queryTimeoutUnit="MILLISECONDS"',
    );
    await db.sql(insert(1));
    await expect(runProcessors(slow, {}, { globals: config(db.url) })).rejects.toThrow(
      'after its timeout of 200 ms',
    );
  });

  test('a pool keeps to its size, and gives up after maxWait', async () => {
    const pool = '<db:pooling-profile maxPoolSize="1" maxWait="100" maxWaitUnit="MILLISECONDS"/>';
    const { app } = await startTestApp(
      `${config(db.url, pool)}<flow name="main">${operation('select', sleep(1))}</flow>`,
    );
    const first = app.trigger('main');
    await expect(app.trigger('main')).rejects.toThrow('No connection came free');
    await first;
    expect((await app.trigger('main')).payload).toHaveLength(1);
  });

  test('bulk updates that deadlock are run again', async () => {
    await db.sql(`INSERT INTO items (n) ${series(db, 300)}`);
    const update = operation('bulk-update', 'UPDATE items SET n = n + 1000 WHERE id = :id');
    const { app } = await startTestApp(`${config(db.url)}<flow name="main">${update}</flow>`);
    const ids = range(1, 300).map((id) => ({ id }));
    await Promise.all([ids, ids.toReversed()].map((payload) => app.trigger('main', { payload })));
    expect(await column(db, 'SELECT DISTINCT n - id FROM items')).toEqual(['2000']);
  });

  test('TLS that is required is never given up', async () => {
    const result = runProcessors(
      operation('select', 'SELECT 1'),
      {},
      { globals: config(`${db.url}&sslmode=require`) },
    );
    await expect(result).rejects.toThrow(/Cannot connect.*(SSL|secure)/);
  });
}
