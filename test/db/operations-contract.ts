import { beforeEach, describe, expect, test } from 'vitest';
import { runProcessors, startTestApp } from '../support/app.ts';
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

/** What the Mule 4 operations do on every database. */
export function operationsContract(open: () => TestDatabase) {
  let db: TestDatabase;
  const run = (processors: string, payload?: unknown) =>
    runProcessors(processors, { payload }, { globals: config(db.url) });
  const failure = (processors: string, payload?: unknown) =>
    run(processors, payload).then(
      () => 'no error',
      (error) => `${error.type}: ${error.message}`,
    );
  const names = () => column(db, 'SELECT name FROM people ORDER BY id');
  const insert = (name: string, attributes = '') =>
    operation('insert', 'INSERT INTO people (name) VALUES (:name)', `{name: '${name}'}`, attributes);

  beforeEach(async () => {
    db = open();
    await createTable(db, 'people', `id ${COLUMN_TYPES[db.kind].serial}, name VARCHAR(50) UNIQUE, age INT`);
    await db.sql("INSERT INTO people (name, age) VALUES ('Ada', 36), ('Bo', NULL)");
  });

  describe('select', () => {
    test('gives rows whose names match in any letter case', async () => {
      const select = operation('select', 'SELECT name, age FROM people ORDER BY id');
      expect((await run(select)).payload).toEqual([
        { name: 'Ada', age: 36 },
        { name: 'Bo', age: null },
      ]);
      expect(
        (await run(`${select}<set-payload value="#[payload.NAME ++ [payload[0].Age]]"/>`)).payload,
      ).toEqual(['Ada', 'Bo', 36]);
    });

    test('binds a name wherever it stands, but not in quotes or comments', async () => {
      const sql =
        "SELECT ':a' AS a /* :b */, name FROM people -- it's :c\n WHERE name = :name OR name = :name;";
      expect((await run(operation('select', sql, "{name: 'Bo'}"))).payload).toEqual([
        { a: ':a', name: 'Bo' },
      ]);
    });

    test.each([
      [null, 2],
      ['Ada', 1],
    ])('takes an optional filter of %s', async (name, count) => {
      const sql = 'SELECT id FROM people WHERE :name IS NULL OR name = :name';
      expect((await run(operation('select', sql, 'payload'), { name })).payload).toHaveLength(count);
    });

    test('compares a whole column with a fraction, with text, and with a list', async () => {
      const sql = 'SELECT name FROM people WHERE age > :low AND id = :id AND name IN (:names) LIMIT :most';
      const parameters = "{low: 35.50, id: '1', names: ['Ada', 'Cy'], most: 5}";
      expect((await run(operation('select', sql, parameters))).payload).toEqual([{ name: 'Ada' }]);
    });

    test('stops at maxRows, for that query only', async () => {
      const sql = 'SELECT name FROM people ORDER BY id';
      const result = await run(
        operation('select', sql, '', 'maxRows="1" target="some"') + operation('select', sql),
      );
      expect(result.vars.some).toEqual([{ name: 'Ada' }]);
      expect(result.payload).toHaveLength(2);
    });

    test('spools a large result, which can be read twice', async () => {
      const twice = '<set-payload value="#[[sizeOf(payload), sum(payload.N)]]"/>';
      expect((await run(operation('select', series(db, 30_000)) + twice)).payload).toEqual([
        30_000, 450_015_000,
      ]);
    });

    test('query-single gives the first row, or an empty object', async () => {
      const single = operation(
        'query-single',
        'SELECT name FROM people WHERE id > :id ORDER BY id',
        'payload',
      );
      expect((await run(single, { id: 0 })).payload).toEqual({ name: 'Ada' });
      expect((await run(single, { id: 9 })).payload).toEqual({});
    });

    test("rewrites JDBC's escapes", async () => {
      const sql = "SELECT {fn UCASE(name)} AS loud FROM people WHERE name LIKE 'A%' {escape '!'}";
      expect((await run(operation('select', sql))).payload).toEqual([{ loud: 'ADA' }]);
    });
  });

  describe('values', () => {
    test.each(['insert', 'bulk-insert'])('survive %s and select exactly', async (name) => {
      const { time, bytes, json, exact } = COLUMN_TYPES[db.kind];
      await createTable(
        db,
        'exact',
        `big BIGINT, amount ${exact}, moment ${time}, raw ${bytes}, doc ${json}, words TEXT, yes BOOLEAN, ratio DOUBLE PRECISION`,
      );
      const row = `{big: 9007199254740993, amount: 12345678901234567890.1234567890, moment: |2024-03-31T02:30:00.123456|,
        raw: payload.raw, doc: {n: 9007199254740993, list: [1.5]}, words: payload.words, yes: true, ratio: 0.30000000000000004}`;
      const sql = 'INSERT INTO exact VALUES (:big, :amount, :moment, :raw, :doc, :words, :yes, :ratio)';
      const payload = { raw: Buffer.from(range(0, 255)), words: `it's \\' "q" ? :big $1 ; -- é 😀\r\n` };
      const write = operation(name, sql, name === 'insert' ? row : `[${row}, ${row}]`);
      expect((await run(write + operation('query-single', 'SELECT * FROM exact'), payload)).payload).toEqual({
        ...payload,
        big: 9007199254740993n,
        amount: '12345678901234567890.1234567890',
        moment: `2024-03-31${db.kind === 'sqlite' ? ' ' : 'T'}02:30:00.123456`,
        doc: '{"n": 9007199254740993,"list": [1.5]}',
        yes: true,
        ratio: 0.30000000000000004,
      });
    });

    test('are converted to their declared types', async () => {
      const types =
        '<db:parameter-types><db:parameter-type key="age" type="INTEGER"/><db:parameter-type key="name" type="VARCHAR"/></db:parameter-types>';
      const sql = 'SELECT name FROM people WHERE age + 0 = :age OR name = :name';
      expect((await run(operation('select', sql, "{age: ' 36', name: 0}", '', types))).payload).toEqual([
        { name: 'Ada' },
      ]);
    });
  });

  describe('writes', () => {
    test("give Mule's results, counting the rows matched", async () => {
      expect((await run(insert('Cy'))).payload).toEqual({ affectedRows: 1, generatedKeys: {} });
      expect((await run(operation('update', 'UPDATE people SET age = 36'))).payload).toMatchObject({
        affectedRows: 3,
      });
      expect((await run(operation('delete', 'DELETE FROM people WHERE id > 1'))).payload).toBe(2);
    });

    test('give generated keys', async () => {
      const attributes = `autoGenerateKeys="true" autoGeneratedKeysColumnNames="#[['id']]"`;
      const generatedKeys = db.kind === 'mariadb' ? { GENERATED_KEY: 3 } : { id: 3 };
      expect((await run(insert('Cy', attributes))).payload).toEqual({ affectedRows: 1, generatedKeys });
    });

    test('run scripts and DDL', async () => {
      const script = "INSERT INTO people (name) VALUES ('a;b'); -- one; two\nUPDATE people SET age = 1;\n";
      expect((await run(operation('execute-ddl', 'CREATE INDEX by_age ON people (age)'))).payload).toBe(0);
      const fromFile = '<db:execute-script config-ref="db" file="fill.sql"/>';
      const options = {
        globals: config(db.url),
        resources: { 'fill.sql': `\uFEFF${script.replaceAll('\n', '\r\n')}` },
      };
      expect((await runProcessors(fromFile, {}, options)).payload).toEqual([1, 3]);
      expect(await names()).toEqual(['Ada', 'Bo', 'a;b']);
    });
  });

  describe('bulk operations', () => {
    const bulkInsert = operation('bulk-insert', 'INSERT INTO people (name, age) VALUES (:name, :age)');
    const many = (count: number) => range(1, count).map((age) => ({ name: `n${age}`, age }));

    test('insert any number of rows, in order', async () => {
      expect((await run(bulkInsert, many(2500))).payload).toEqual(Array(2500).fill(1));
      expect((await names()).slice(2)).toEqual(many(2500).map(({ name }) => name));
      expect((await run(bulkInsert, [])).payload).toEqual([]);
    });

    test("give each item's own count", async () => {
      const update = operation('bulk-update', 'UPDATE people SET age = :age WHERE id >= :id');
      const items = [1, 9, 2].map((id) => ({ id, age: id * 10 }));
      expect((await run(update, items)).payload).toEqual([2, 0, 1]);
      expect(await column(db, 'SELECT age FROM people ORDER BY id')).toEqual(['10', '20']);
      expect(
        (await run(operation('bulk-delete', 'DELETE FROM people WHERE id = :id'), items)).payload,
      ).toEqual([1, 0, 1]);
    });

    test('upsert the same key twice', async () => {
      const onClash = db.kind === 'mariadb' ? 'ON DUPLICATE KEY UPDATE' : 'ON CONFLICT (name) DO UPDATE SET';
      const upsert = operation(
        'bulk-insert',
        `INSERT INTO people (name, age) VALUES (:name, :age) ${onClash} age = :age`,
      );
      await run(upsert, [
        { name: 'Cy', age: 1 },
        { name: 'Cy', age: 2 },
      ]);
      expect(await column(db, "SELECT age FROM people WHERE name = 'Cy'")).toEqual(['2']);
    });

    test('write nothing if a late item fails', async () => {
      expect(await failure(bulkInsert, [...many(2100), { name: 'Ada', age: 1 }])).toMatch(
        /^DB:QUERY_EXECUTION/,
      );
      expect(await failure(bulkInsert, [...many(2100), { name: 'Cy' }])).toMatch(/needs :age, but item 2101/);
      expect(await names()).toEqual(['Ada', 'Bo']);
    });
  });

  describe('errors', () => {
    test.each([
      [operation('select', 'SELECT FROM FROM'), /^DB:BAD_SQL_SYNTAX/],
      [operation('select', 'SELECT * FROM nowhere'), /^DB:BAD_SQL_SYNTAX.*nowhere/],
      [operation('select', 'DELETE FROM people'), /^DB:BAD_SQL_SYNTAX.*takes a query/],
      [operation('select', 'SELECT 1; DELETE FROM people'), /^DB:BAD_SQL_SYNTAX.*several statements/],
      [operation('select', 'SELECT id, name AS id FROM people'), /two columns called "id"/],
      [operation('select', 'SELECT :missing', '{other: 1}'), /needs :missing.*only other/],
      [operation('bulk-delete', 'DELETE FROM people', '{}'), /needs an Array of Objects, not an Object/],
      [insert('Ada'), /^DB:QUERY_EXECUTION/],
    ])('name their cause: %#', async (processors, expected) => {
      expect(await failure(processors)).toMatch(expected);
      expect(await names()).toEqual(['Ada', 'Bo']);
    });

    test('leave the connection fit for the next statement', async () => {
      const handled = `<try>${insert('Ada')}<error-handler><on-error-continue type="DB:QUERY_EXECUTION"/></error-handler></try>`;
      await run(handled + handled + insert('Cy'));
      expect(await names()).toEqual(['Ada', 'Bo', 'Cy']);
    });
  });

  describe('transactions', () => {
    const transaction = (body: string) => `<try transactionalAction="ALWAYS_BEGIN">${body}</try>`;

    test('commit together, or roll back together', async () => {
      expect(await failure(transaction(insert('Cy') + insert('Ada')))).toMatch(/QUERY_EXECUTION/);
      await run(transaction(insert('Di') + insert('Ed')));
      expect(await names()).toEqual(['Ada', 'Bo', 'Di', 'Ed']);
    });

    test('are seen only by the operations that join them', async () => {
      const count = (action: string) =>
        operation(
          'select',
          'SELECT id FROM people',
          '',
          `transactionalAction="${action}" target="${action}"`,
        );
      const { vars } = await run(transaction(insert('Cy') + count('ALWAYS_JOIN') + count('NOT_SUPPORTED')));
      expect(vars.ALWAYS_JOIN).toHaveLength(3);
      expect(vars.NOT_SUPPORTED).toHaveLength(2);
    });

    test('take turns when there are more than connections', async () => {
      const write = operation('insert', 'INSERT INTO people (name) VALUES (:name)', 'payload');
      const read = operation('select', 'SELECT 1', '', 'transactionalAction="NOT_SUPPORTED"');
      const { app } = await startTestApp(
        `${config(db.url)}<flow name="main">${transaction(write + read)}</flow>`,
      );
      await Promise.all(range(1, 50).map((n) => app.trigger('main', { payload: { name: `n${n}` } })));
      expect(await names()).toHaveLength(52);
    });
  });
}
