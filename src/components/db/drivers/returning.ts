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

/** Drivers keep what they learn of SQL by its identity, so a statement's last form is used again. */
const lastForms = new WeakMap<Statement, { readonly clause: string; readonly sql: Sql }>();

function withReturning(statement: Statement, columns: readonly string[]): Sql {
  const clause = ` RETURNING ${columns.map(POSTGRES.quoteName).join(', ') || '*'}`;
  const last = lastForms.get(statement);
  if (last?.clause === clause) return last.sql;
  const sql = hasKeyword(statement, 'RETURNING') ? statement : surrounded(statement, '', clause);
  lastForms.set(statement, { clause, sql });
  return sql;
}
