import { EMPTY_OBJECT } from '../../../values/object.ts';
import type { Value } from '../../../values/value.ts';
import { hasKeyword, type Sql, type Statement, surrounded } from '../sql/statement.ts';
import { POSTGRES } from './dialects.ts';
import type { Connection, Written } from './driver.ts';
import { Results } from './results.ts';

/** Generated keys by `RETURNING`: the named columns of the first row written, or all of them. */
export async function runReturning(
  connection: Connection,
  statement: Statement,
  values: readonly Value[],
  columns: readonly string[],
): Promise<Written> {
  const results = new Results();
  const count = await connection.run(withReturning(statement, columns), values, results);
  return { count, keys: results.firstRow() ?? EMPTY_OBJECT };
}

function withReturning(statement: Statement, columns: readonly string[]): Sql {
  if (hasKeyword(statement, 'RETURNING')) return statement;
  return surrounded(statement, '', ` RETURNING ${columns.map(POSTGRES.quoteName).join(', ') || '*'}`);
}
