import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import { expect, onTestFinished } from 'vitest';
import { hinny } from '../support/app.ts';
import { scratchFolder } from '../support/scratch.ts';

const APP = 'examples/table-to-topic';

/** Runs the table-to-topic example twice, with these further arguments. */
export async function checkBroadcast(args: string[]) {
  const state = scratchFolder();
  const file = join(state, 'orders.db');
  const database = new Database(file);
  onTestFinished(() => void database.close());
  database.exec(readFileSync(join(APP, 'schema.sql'), 'utf8'));
  const run = () =>
    hinny(['run', APP, '--once', '--state', state, '-D', `db.url=jdbc:sqlite:${file}`, ...args]);
  const shipped = () =>
    database
      .prepare('SELECT order_id FROM shipments ORDER BY 1')
      .all()
      .map((row) => row.order_id);

  const first = await run();
  expect(first.status).toBe(1);
  expect(first.stdout.match(/Order \d goes to \w+/g)).toEqual(['Order 2 goes to DE']);
  expect(shipped()).toEqual([1, 2]);
  const failed = await hinny(['failed', 'list', APP, '--state', state, '--json']);
  expect(JSON.parse(failed.stdout)).toMatchObject([{ error: { message: 'Order 3 is empty' } }]);

  database.exec("INSERT INTO orders VALUES (4, 'US', 2)");
  expect((await run()).status).toBe(0);
  expect(shipped()).toEqual([1, 2, 4]);
}
