// What the operations of Mule 3 and Mule 4 do, once their expressions have been worked out.
import { kindOf } from '../../formats/scalar-text.ts';
import { DataError } from '../../values/data-error.ts';
import { DwObject, EMPTY_OBJECT, ObjectBuilder } from '../../values/object.ts';
import { cursorOf, isArray } from '../../values/sequence.ts';
import { untag } from '../../values/tagged.ts';
import type { DwArray, Value } from '../../values/value.ts';
import { runBulk } from './bulk.ts';
import type { Database, Use } from './connection/database.ts';
import type { CallParameter, Written } from './drivers/driver.ts';
import { Results } from './drivers/results.ts';
import { badSql, queryFailed } from './errors.ts';
import {
  asDeclared,
  Binder,
  bind,
  type ParameterTypes,
  parameterNamed,
  parameterObject,
} from './parameters.ts';
import { parseCall } from './sql/call.ts';
import { splitScript } from './sql/script.ts';
import { hasKeyword, plainSql, type Statement, surrounded } from './sql/statement.ts';

export interface Request {
  readonly database: Database;
  readonly use: Use;
  readonly sql: string;
  readonly parameters: DwObject;
  readonly types: ParameterTypes;
}

/** Which columns hold the generated keys. With neither names nor positions, the database decides. */
export interface KeyColumns {
  readonly names: readonly string[];
  /** Counting from 1. */
  readonly positions: readonly number[];
}

export interface Outputs {
  readonly out: readonly string[];
  readonly inOut: readonly string[];
}

const WRITING_VERBS = ['INSERT', 'UPDATE', 'DELETE', 'MERGE', 'REPLACE', 'TRUNCATE'];

export async function select(request: Request, maxRows: number | undefined): Promise<DwArray> {
  const { database, use, parameters, types } = request;
  const statement = database.statement(request.sql);
  if (WRITING_VERBS.includes(statement.verb) && !hasKeyword(statement, 'RETURNING', 'OUTPUT')) {
    throw badSql(`This operation takes a query, but the SQL starts with ${statement.verb}`);
  }
  let { sql, values } = bind(statement, parameters, types);
  if (maxRows && database.dialect.name === 'SQLite' && statement.verb === 'SELECT') {
    // The other drivers can stop a query part of the way.
    sql = surrounded(sql, 'SELECT * FROM (', `) LIMIT ${maxRows}`);
  }
  const results = new Results(maxRows || undefined);
  await database.use(use, (connection) => connection.run(sql, values, results));
  return results.rows();
}

export async function write(request: Request, keyColumns?: KeyColumns): Promise<Written> {
  const { database, parameters, types } = request;
  const statement = writingStatement(request);
  const { sql, values } = bind(statement, parameters, types);
  const use = { ...request.use, isAtomic: WRITING_VERBS.includes(statement.verb) && !statement.isSeveral };
  if (!keyColumns) {
    const count = await database.use(use, (connection) => connection.run(sql, values));
    return { count, keys: EMPTY_OBJECT };
  }
  const { count, keys } = await database.use(use, (connection) =>
    connection.runForKeys(sql === statement ? statement : { ...statement, ...sql }, values, keyColumns.names),
  );
  const positions = keyColumns.positions.filter((position) => position >= 1 && position <= keys.size);
  if (positions.length === 0) return { count, keys };
  const chosen = new ObjectBuilder();
  for (const position of positions) chosen.addField(keys, position - 1);
  return { count, keys: chosen.build() };
}

/** `items` holds the parameters of each row. */
export function writeEach(request: Request, items: Value): Promise<number[]> {
  const array = untag(items);
  if (!isArray(array)) {
    throw new DataError(`A bulk operation needs an Array of Objects, not ${kindOf(array)}`);
  }
  const statement = writingStatement(request);
  const binder = new Binder(statement, request.types);
  return runBulk(request.database, request.use, statement, () => {
    const cursor = cursorOf(array);
    let row = 0;
    return {
      next() {
        const item = cursor.next();
        if (item === undefined) return undefined;
        row++;
        const parameters =
          item instanceof DwObject ? item : parameterObject(item, `Item ${row} of the input`);
        return binder.valuesOf(parameters, row);
      },
    };
  });
}

/** Runs the statements in order, with no parameters, and gives each one's count. */
export function runScript({ database, use, sql }: Request): Promise<number[]> {
  const statements = splitScript(sql, database.dialect.syntax);
  const spoilsSession = statements.some((text) =>
    /^(SET|USE|BEGIN|START|LOCK|ALTER\s+SESSION)\b/i.test(text),
  );
  return database.use({ ...use, spoilsSession }, async (connection) => {
    const counts: number[] = [];
    for (const text of statements) {
      try {
        counts.push(await connection.run(plainSql(text), []));
      } catch (error) {
        if (statements.length > 1) {
          (error as Error).message += ` (statement ${counts.length + 1} of the script)`;
        }
        throw error;
      }
    }
    return counts;
  });
}

/** A routine's body may hold semicolons, so DDL is read as a script. */
export async function runDdl(request: Request): Promise<number> {
  return (await runScript(request))[0] ?? 0;
}

/** Gives the output parameters by name, then `resultSet1`… and `updateCount1`…. */
export async function callProcedure(
  request: Request,
  outputs: Outputs,
  maxRows: number | undefined,
): Promise<DwObject> {
  const { database, use, parameters, types } = request;
  const statement = database.statement(request.sql);
  const call = parseCall(statement);
  const all = new Map<string, CallParameter>();
  for (const name of statement.names) {
    const isInput = !outputs.out.includes(name) && name !== call?.result;
    const type = types.get(name);
    const value = isInput ? parameterNamed(name, parameters) : null;
    all.set(name, {
      value: asDeclared(value, type),
      type,
      isInput,
      isOutput: !isInput || outputs.inOut.includes(name),
    });
  }
  if (statement.tokens.some((token) => token.text === '?')) {
    throw queryFailed('The call has a "?": name each parameter, as in {:result = call total(:id)}');
  }
  const results = new Results(maxRows || undefined);
  const returned = await database.use(use, (connection) =>
    connection.call({ statement, call, parameters: all, results }),
  );
  const result = new ObjectBuilder();
  for (const [name, value] of returned) result.add(name, asDeclared(value, types.get(name)));
  for (const [index, rows] of results.sets().entries()) result.add(`resultSet${index + 1}`, rows);
  for (const [index, count] of results.updateCounts.entries()) result.add(`updateCount${index + 1}`, count);
  return result.build();
}

function writingStatement({ database, sql }: Request): Statement {
  const statement = database.statement(sql);
  if (statement.verb !== 'SELECT') return statement;
  throw badSql('This operation changes rows, but the SQL is a query: use <db:select>');
}
