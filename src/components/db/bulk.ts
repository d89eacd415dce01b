import type { Value } from '../../values/value.ts';
import type { Database, Use } from './connection/database.ts';
import { atomically } from './drivers/atomically.ts';
import type { Connection } from './drivers/driver.ts';
import { sizeOfRow } from './drivers/sql-values.ts';
import { MultiRowInsert } from './sql/multi-row.ts';
import type { Statement } from './sql/statement.ts';

const GROUP_ROWS = 1000;
/** Roughly, in characters. Far enough below any server's packet limit to allow for escapes and UTF-8. */
const GROUP_SIZE = 250_000;
/** JDBC's count for a statement that succeeded, when the number of rows is not known. */
const SUCCESS_NO_INFO = -2;

type Row = readonly Value[];

/** Starts a pass over the rows. `next` gives `undefined` at the end. */
type Rows = () => { next(): Row | undefined };

const multiRowForms = new WeakMap<Statement, MultiRowInsert | undefined>();

/** Runs the statement for each row, all or nothing, and gives each row's count. */
export async function runBulk(
  database: Database,
  use: Use,
  statement: Statement,
  rows: Rows,
): Promise<number[]> {
  if (rows().next() === undefined) return [];
  const rowsPerInsert = Math.floor(database.dialect.maxPlaceholders / statement.names.length);
  if (!multiRowForms.has(statement)) multiRowForms.set(statement, MultiRowInsert.from(statement));
  const insert = rowsPerInsert > 1 ? multiRowForms.get(statement) : undefined;
  const limits = insert
    ? { rows: Math.min(rowsPerInsert, GROUP_ROWS), sqlLength: 0 }
    : { rows: GROUP_ROWS, sqlLength: statement.parts.join('').length };

  return database.use({ ...use, isAtomic: true }, (connection, inTransaction) => {
    const groups = groupsOf(rows, limits);
    // Looking two groups ahead shows whether a transaction is needed.
    const ahead = [groups.next().value!, groups.next().value].filter((group) => group !== undefined);
    async function runAll(): Promise<number[]> {
      const counts: number[] = [];
      for (let group = ahead.shift(); group; group = ahead.shift() ?? groups.next().value) {
        const running = insert
          ? insertRows(connection, insert, group)
          : runEach(connection, statement, group);
        counts.push(...(await running));
      }
      return counts;
    }
    const isOneStatement = ahead.length === 1 && (insert !== undefined || ahead[0]!.length === 1);
    return inTransaction || isOneStatement ? runAll() : atomically(connection, runAll);
  });
}

async function insertRows(
  connection: Connection,
  insert: MultiRowInsert,
  rows: readonly Row[],
): Promise<number[]> {
  const values: Value[] = [];
  for (const row of rows) for (const value of row) values.push(value);
  const count = await connection.run(insert.forRows(rows.length), values);
  // A trigger or rule may have turned some rows away, and nothing tells which.
  return new Array<number>(rows.length).fill(count === rows.length ? 1 : SUCCESS_NO_INFO);
}

async function runEach(
  connection: Connection,
  statement: Statement,
  rows: readonly Row[],
): Promise<number[]> {
  if (connection.runEach) return connection.runEach(statement, rows);
  const counts: number[] = [];
  for (const row of rows) counts.push(await connection.run(statement, row));
  return counts;
}

function* groupsOf(rows: Rows, limits: { rows: number; sqlLength: number }): Generator<Row[], undefined> {
  const cursor = rows();
  let group: Row[] = [];
  let size = 0;
  for (let row = cursor.next(); row !== undefined; row = cursor.next()) {
    const rowSize = limits.sqlLength + sizeOfRow(row);
    if (group.length === limits.rows || (group.length > 0 && size + rowSize > GROUP_SIZE)) {
      yield group;
      group = [];
      size = 0;
    }
    group.push(row);
    size += rowSize;
  }
  if (group.length > 0) yield group;
  return undefined;
}
