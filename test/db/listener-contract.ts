import fc from 'fast-check';
import { beforeEach, describe, expect, test } from 'vitest';
import { systemClock } from '../../src/state/clock.ts';
import { hinny, loadFolder, projectFolder } from '../support/app.ts';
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

const HOUR = 3_600_000;

/** An app that polls only when it is told to. `poll` gives the `n` of each row that the flow logged. */
export async function startListener(url: string, attributes: string, body = '', flowAttributes = '') {
  const folder = projectFolder(`${config(url)}<flow name="rows" ${flowAttributes}>
    <db:listener config-ref="db" table="items" ${attributes}>
      <scheduling-strategy><fixed-frequency frequency="1" startDelay="1" timeUnit="DAYS"/></scheduling-strategy>
    </db:listener>
    <set-variable variableName="n" value="#[payload.n]"/>${body}<logger message="row #[vars.n]"/></flow>`);
  let skipped = 0;
  const clock = { ...systemClock, now: () => Date.now() + skipped };
  let loaded = await loadFolder(folder, { clock });
  await loaded.app.start();
  return {
    folder,
    get app() {
      return loaded.app;
    },
    logged: (level: string) =>
      loaded.entries.filter((entry) => entry.level === level).map(({ message }) => message),
    skip(milliseconds: number) {
      skipped += milliseconds;
    },
    async poll() {
      await loaded.app.fire('rows');
      const rows = loaded.logs.splice(0).filter((line) => line.startsWith('row '));
      return rows.map((line) => Number(line.slice(4))).sort((a, b) => a - b);
    },
    async restart() {
      await loaded.app.stop();
      loaded = await loadFolder(folder, { clock });
      await loaded.app.start();
    },
  };
}

/** What `db:listener` does on every database. */
export function listenerContract(open: () => TestDatabase) {
  let db: TestDatabase;
  let time: string;
  const listen = (attributes: string, body?: string, flow?: string) =>
    startListener(db.url, attributes, body, flow);
  const add = (...rows: string[]) =>
    db.sql(`INSERT INTO items VALUES ${rows.map((row) => `(${row})`).join()}`);
  const at = (clockTime: string) => `'2024-10-27 ${clockTime}'`;

  beforeEach(() => {
    db = open();
    time = COLUMN_TYPES[db.kind].time;
  });

  describe.each([
    ['a primary key', 'PRIMARY KEY', ''],
    ['an id column', '', 'idColumn="n"'],
    ['no key at all', '', ''],
  ])('with %s', (_, key, id) => {
    const byTime = `watermarkColumn="changed" ${id}`;
    beforeEach(() => createTable(db, 'items', `n INT ${key}, changed ${time}, note VARCHAR(20)`));

    test('a tie with the mark is delivered once, even with a lower id', async () => {
      const listener = await listen(byTime);
      await add(`5, ${at('10:00:00')}, ''`);
      expect(await listener.poll()).toEqual([5]);
      await add(`2, ${at('10:00:00')}, ''`, `7, ${at('10:00:00')}, ''`);
      expect(await listener.poll()).toEqual([2, 7]);
      await listener.restart();
      expect(await listener.poll()).toEqual([]);
    });

    test('a tie is delivered however long the mark has stood', async () => {
      const listener = await listen(byTime);
      await add(`5, ${at('00:00:00')}, ''`);
      await listener.poll();
      listener.skip(10 * HOUR);
      await listener.poll();
      await add(`2, ${at('00:00:00')}, ''`);
      listener.skip(60_000);
      expect(await listener.poll()).toEqual([2]);
    });

    test('a row stamped in the repeated hour of autumn is delivered', async () => {
      const listener = await listen(byTime);
      await add(`1, ${at('01:05:00')}, ''`, `2, ${at('01:50:00')}, ''`);
      await listener.poll();
      listener.skip(HOUR);
      expect(await listener.poll()).toEqual([]);
      await add(`3, ${at('01:10:00')}, ''`);
      expect(await listener.poll()).toEqual([3]);
    });

    test('thousands of ties and their neighbours cross pages once each', async () => {
      const stamp = `CASE WHEN n < 900 THEN ${at('09:00:00')} WHEN n < 6000 THEN ${at('10:00:00')} ELSE ${at('11:00:00')} END`;
      const typed = db.kind === 'postgres' ? `(${stamp})::timestamp` : stamp;
      await db.sql(`INSERT INTO items SELECT n, ${typed}, '' FROM (${series(db, 6500)}) s`);
      const listener = await listen(byTime);
      expect(await listener.poll()).toEqual(range(1, 6500));
      await add(`0, ${at('09:00:00')}, ''`);
      await listener.restart();
      expect(await listener.poll()).toEqual([0]);
      expect(await listener.poll()).toEqual([]);
    });

    test('maxRows leaves the rest for later polls', async () => {
      await add(...[9, 3, 1, 7, 5].map((n) => `${n}, ${at(n > 3 ? '10:00:00' : '09:00:00')}, ''`));
      const listener = await listen(`${byTime} maxRows="2"`);
      const polls = [
        await listener.poll(),
        await listener.poll(),
        await listener.poll(),
        await listener.poll(),
      ];
      expect(polls.map(({ length }) => length)).toEqual([2, 2, 1, 0]);
      expect(polls.flat().sort()).toEqual([1, 3, 5, 7, 9]);
    });

    test('a row comes again when its mark changes, and not when the flow edits it', async () => {
      const edit = operation('update', "UPDATE items SET note = 'done' WHERE n = :n", '{n: payload.n}');
      const listener = await listen(byTime, edit);
      await add(`1, ${at('10:00:00')}, ''`);
      expect(await listener.poll()).toEqual([1]);
      expect(await listener.poll()).toEqual([]);
      await db.sql(`UPDATE items SET changed = ${at('10:00:01')}`);
      expect(await listener.poll()).toEqual([1]);
    });

    test('any order of arrivals, polls and restarts delivers each row once', async () => {
      const step = fc.oneof(fc.nat(6), fc.nat(6), fc.constantFrom('poll', 'poll', 'restart', 'wait'));
      const property = fc.asyncProperty(fc.array(step, { minLength: 10, maxLength: 25 }), async (steps) => {
        await db.sql('DELETE FROM items');
        const listener = await listen(`${byTime} maxRows="3"`);
        const added: number[] = [];
        const delivered: number[] = [];
        for (const [index, action] of steps.entries()) {
          const n = (index * 11) % 29;
          if (action === 'poll') delivered.push(...(await listener.poll()));
          else if (action === 'restart') await listener.restart();
          else if (action === 'wait') listener.skip(60_000);
          else await add(`${added[added.push(n) - 1]}, ${at(`10:00:0${action}`)}, ''`);
        }
        for (let rows = await listener.poll(); rows.length > 0; rows = await listener.poll())
          delivered.push(...rows);
        await listener.app.stop();
        expect(delivered.sort()).toEqual(added.sort());
      });
      await fc.assert(property, { seed: 4, numRuns: 5 });
    });
  });

  describe('marks', () => {
    test.each([
      ['integers past 2^53', 'BIGINT', ['9007199254740992', '9007199254740993', '9007199254740994']],
      ['microseconds', '', [at('10:00:00.123456'), at('10:00:00.123457'), at('10:00:00.123999')]],
      ['numbers that sort otherwise as text', 'INT', ['9', '10', '100']],
      ['text', 'VARCHAR(9)', ["'10'", "'9'", "'a''b'"]],
      ['dates', 'DATE', ["'2024-01-09'", "'2024-01-10'", "'2024-02-01'"]],
      ['floats', 'FLOAT4', ['1.1', '1.2', '1.3']],
    ])('of %s are exact, in the window and after it', async (_, type, marks) => {
      await createTable(db, 'items', `n INT PRIMARY KEY, mark ${type || time}`);
      const listener = await listen('watermarkColumn="MARK"');
      for (const [n, mark] of marks.entries()) {
        await add(`${n}, ${mark}`);
        expect(await listener.poll()).toEqual([n]);
        listener.skip(3 * HOUR);
        expect(await listener.poll()).toEqual([]);
        await listener.restart();
        expect(await listener.poll()).toEqual([]);
      }
    });

    test('let go of what is older than the window', async () => {
      await createTable(db, 'items', 'n INT PRIMARY KEY');
      const listener = await listen('watermarkColumn="n"');
      for (const n of [10, 20]) await add(`${n}`).then(listener.poll);
      listener.skip(3 * HOUR);
      await listener.poll();
      await add('5', '30');
      expect(await listener.poll()).toEqual([30]);
    });

    test('that are null are delivered at first, and warned of', async () => {
      await createTable(db, 'items', 'n INT PRIMARY KEY, mark INT');
      await add('1, NULL');
      const listener = await listen('watermarkColumn="mark"');
      expect(await listener.poll()).toEqual([1]);
      await add('2, 5');
      expect(await listener.poll()).toEqual([2]);
      expect(listener.logged('WARN')).toEqual([expect.stringContaining('rows whose mark is null')]);
    });

    test('can be set and reset by hand', async () => {
      await createTable(db, 'items', 'n INT PRIMARY KEY');
      await add('8', '9', '10');
      const listener = await listen('watermarkColumn="n"');
      await listener.poll();
      expect(await hinny(['watermark', 'set', listener.folder, 'rows', '8'])).toMatchObject({ status: 0 });
      expect(await listener.poll()).toEqual([9, 10]);
      expect(await listener.poll()).toEqual([]);
      await hinny(['watermark', 'reset', listener.folder, 'rows']);
      expect(await listener.poll()).toEqual([8, 9, 10]);
    });
  });

  describe('rows', () => {
    beforeEach(async () => {
      await createTable(db, 'items', 'n INT');
      await add('1', '2', '3');
    });

    test.each(['', 'idColumn="n"'])('all come on every poll with no watermark column (%s)', async (id) => {
      const listener = await listen(id);
      expect([await listener.poll(), await listener.poll()]).toEqual([
        [1, 2, 3],
        [1, 2, 3],
      ]);
    });

    test('that are alike each come once', async () => {
      const listener = await listen('watermarkColumn="n"');
      await listener.poll();
      await add('3', '3');
      expect([await listener.poll(), await listener.poll()]).toEqual([[3, 3], []]);
    });

    test('that fail are kept, hold up no others, and have their transaction undone', async () => {
      await createTable(db, 'copies', 'n INT');
      const body = `${operation('insert', 'INSERT INTO copies VALUES (:n)', 'payload')}
        <choice><when expression="#[vars.n == 2]"><raise-error type="APP:POISON"/></when></choice>`;
      const listener = await listen('watermarkColumn="n" transactionalAction="ALWAYS_BEGIN"', body);
      const failed: unknown[] = [];
      listener.app.events.on('flow-end', ({ error }) => error && failed.push(error));
      expect([await listener.poll(), await listener.poll()]).toEqual([[1, 3], []]);
      expect(failed).toHaveLength(1);
      expect(await column(db, 'SELECT n FROM copies ORDER BY n')).toEqual(['1', '3']);
      expect(JSON.parse((await hinny(['failed', 'list', listener.folder, '--json'])).stdout)).toHaveLength(1);
    });

    test.each(['', 'watermarkColumn="n"'])('that are large all come, in smaller pages (%s)', async (mark) => {
      await createTable(db, 'items', 'n INT PRIMARY KEY, body TEXT');
      await db.sql(`INSERT INTO items SELECT n, '${'x'.repeat(60_000)}' FROM (${series(db, 250)}) s`);
      expect(await (await listen(mark)).poll()).toEqual(range(1, 250));
    });

    test('wait for a missing table, with one error', async () => {
      await db.sql('DROP TABLE items');
      const listener = await listen('watermarkColumn="n"');
      expect([await listener.poll(), await listener.poll()]).toEqual([[], []]);
      expect(listener.logged('ERROR')).toEqual([expect.stringContaining('items')]);
      await createTable(db, 'items', 'n INT');
      await add('4');
      expect(await listener.poll()).toEqual([4]);
    });

    test('need the watermark column to exist', async () => {
      const listener = await listen('watermarkColumn="changed"');
      await listener.poll();
      expect(listener.logged('ERROR')).toEqual([
        expect.stringContaining('"changed" is not in items, which has n'),
      ]);
    });
  });
}
