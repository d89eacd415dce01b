import type { Value } from '../../../values/value.ts';
import { type Call, parameterOf, withArguments } from '../sql/call.ts';
import { plainSql, type Sql, type Statement } from '../sql/statement.ts';
import { atomically } from './atomically.ts';
import { POSTGRES } from './dialects.ts';
import type { CallParameters, CallRequest, Connection } from './driver.ts';
import { Results } from './results.ts';

const FIND_PROCEDURE: Sql = {
  parts: [
    `SELECT 1 FROM pg_proc JOIN pg_namespace n ON n.oid = pronamespace, parse_ident(`,
    `) AS name WHERE prokind = 'p' AND proname = name[cardinality(name)]
      AND CASE cardinality(name) WHEN 1 THEN pg_function_is_visible(pg_proc.oid) ELSE nspname = name[1] END`,
  ],
};

/** Calls a procedure or a function. Either gives its output parameters as one row, in order. */
export async function callRoutine(
  connection: Connection & { readonly inTransaction: boolean },
  { statement, call, parameters, results }: CallRequest,
): Promise<Map<string, Value>> {
  const sql = call ? await statementFor(connection, call, parameters) : statement;
  const values = sql.names.map((name) => parameters.get(name)!.value);
  const outputs = [...new Set(statement.names)].filter((name) => parameters.get(name)!.isOutput);
  const isCursor = (name: string): boolean => parameters.get(name)!.type?.endsWith('CURSOR') ?? false;

  async function run(): Promise<Map<string, Value>> {
    const returned = outputs.length > 0 ? new Results() : results;
    await connection.run(sql, values, returned);
    const row = outputs.length > 0 ? returned.firstRow() : undefined;
    const found = new Map<string, Value>();
    for (const [index, name] of outputs.entries()) {
      const value = row?.values[index] ?? null;
      found.set(name, isCursor(name) && value !== null ? await fetchAll(connection, value as string) : value);
    }
    return found;
  }

  // A cursor lasts only as long as its transaction.
  return outputs.some(isCursor) && !connection.inTransaction ? atomically(connection, run) : run();
}

/** A procedure is passed its output parameters, and a function is not. */
async function statementFor(
  connection: Connection,
  call: Call,
  parameters: CallParameters,
): Promise<Statement> {
  const procedures = new Results();
  await connection.run(FIND_PROCEDURE, [call.routine], procedures);
  if (procedures.firstRow()) return withArguments(`CALL ${call.routine}(`, call.args, ')');
  const inputs = call.args.filter((argument) => parameters.get(parameterOf(argument) ?? '')?.isInput ?? true);
  return withArguments(`SELECT * FROM ${call.routine}(`, inputs, ') AS result');
}

async function fetchAll(connection: Connection, cursor: string): Promise<Value> {
  const results = new Results();
  await connection.run(plainSql(`FETCH ALL FROM ${POSTGRES.quoteName(cursor)}`), [], results);
  return results.rows();
}
