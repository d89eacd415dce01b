import type { ConnectionOptions } from 'node:tls';
import type Pg from 'pg';
import { type MuleError, messageOf } from '../../../engine/mule-error.ts';
import { onDemand } from '../../../values/on-demand.ts';
import { isArray } from '../../../values/sequence.ts';
import type { Value } from '../../../values/value.ts';
import { connectionLost, queryFailed, statementFailed } from '../errors.ts';
import { plainSql, type Sql, type Statement } from '../sql/statement.ts';
import type { CallRequest, Connection, Target, Written } from './driver.ts';
import { bindMessage, encodeParameters } from './postgres-bind.ts';
import { callRoutine } from './postgres-call.ts';
import { Request } from './postgres-request.ts';
import { type Plan, PreparedStatements, parse, planOf, UNNAMED } from './postgres-statements.ts';
import { Oid, parameterTypes, type Typing } from './postgres-values.ts';
import type { Results } from './results.ts';
import { runReturning } from './returning.ts';
import { sqlText } from './sql-values.ts';
import { connectWithTls } from './tls.ts';

const pg = onDemand<typeof Pg>('pg');

const INSUFFICIENT_PRIVILEGE = '42501';
/** The server could not tell a parameter's type from its place, or guessed one that leads nowhere. */
const NOT_INFERRED = ['42P18', '42725', '42804', '42883'];

type Rows = readonly (readonly Value[])[];

export function connect(target: Target): Promise<Connection> {
  const hasNoTls = (error: unknown): boolean => messageOf(error).includes('does not support SSL');
  return connectWithTls(target, (tls) => open(target, tls), hasNoTls);
}

async function open(target: Target, tls: ConnectionOptions | undefined): Promise<Connection> {
  const { host, port = 5432, user, database = user, options } = target;
  const client = new (pg().Client)({
    ...{ host, port, user, database, ssl: tls ?? false },
    // As a function, so that the driver never looks for a password in the environment.
    password: () => target.password ?? '',
    options: options.get('options'),
    application_name: options.get('applicationname') ?? 'Hinny',
    connectionTimeoutMillis: target.connectTimeout,
    keepAlive: true,
    keepAliveInitialDelayMillis: 30_000,
  });
  const connection = new PostgresConnection(client, target);
  try {
    await client.connect();
    // Java's driver, too, gives the session the zone of its own process.
    const zone = Intl.DateTimeFormat().resolvedOptions().timeZone ?? 'UTC';
    const settings = { TimeZone: zone, DateStyle: 'ISO', bytea_output: 'hex', extra_float_digits: '3' };
    const schema = options.get('currentschema');
    const commands = Object.entries({ ...settings, ...(schema && { search_path: schema }) }).map(
      ([name, value]) => `set_config('${name}', ${client.escapeLiteral(value)}, false)`,
    );
    await client.query(`SELECT ${commands.join(', ')}`);
    return connection;
  } catch (error) {
    await connection.close();
    throw error;
  }
}

class PostgresConnection implements Connection {
  isBroken = false;
  inTransaction = false;
  private readonly client: Pg.Client;
  private readonly target: Target;
  private readonly prepared = new PreparedStatements();

  constructor(client: Pg.Client, target: Target) {
    this.client = client;
    this.target = target;
    client.on('error', () => {
      this.isBroken = true;
    });
  }

  async run(sql: Sql, values: readonly Value[], results?: Results): Promise<number> {
    return (await this.runEach(sql, [values], results))[0] ?? 0;
  }

  runEach(sql: Sql, rows: Rows, results?: Results): Promise<number[]> {
    const typing = sql.parts.length === 1 ? 'server' : planOf(sql).typing;
    return typing ? this.execute(sql, typing, rows, results) : this.runFirstTime(sql, rows, results);
  }

  runForKeys(statement: Statement, values: readonly Value[], columns: readonly string[]): Promise<Written> {
    return runReturning(this, statement, values, columns);
  }

  call(request: CallRequest): Promise<Map<string, Value>> {
    return callRoutine(this, request);
  }

  async begin(): Promise<void> {
    await this.command('BEGIN');
    this.inTransaction = true;
  }

  async commit(): Promise<void> {
    this.inTransaction = false;
    if ((await this.command('COMMIT')) === 'COMMIT') return;
    throw queryFailed('The transaction was rolled back, because one of its statements had failed');
  }

  async rollback(): Promise<void> {
    this.inTransaction = false;
    await this.command('ROLLBACK');
  }

  async cancel(): Promise<void> {
    const other = await connect(this.target);
    const { processID } = this.client as unknown as { processID: number };
    await other.run(plainSql(`SELECT pg_cancel_backend(${processID})`), []).finally(() => other.close());
  }

  async close(): Promise<void> {
    this.isBroken = true;
    // The goodbye is sent at once; a server that has stopped answering is not waited for.
    this.client.end().catch(() => {});
    this.client.connection.stream.end(() => this.client.connection.stream.destroy());
  }

  /** Finds out whether the server can infer the types of the parameters. */
  private async runFirstTime(sql: Sql, rows: Rows, results: Results | undefined): Promise<number[]> {
    const tryWith = async (typing: Typing): Promise<number[]> => {
      const counts = await this.execute(sql, typing, rows, results);
      planOf(sql).typing = typing;
      return counts;
    };
    // A failed attempt would spoil the transaction.
    if (this.inTransaction) await this.command('SAVEPOINT hinny_types');
    const counts = await tryWith('server').catch(async (error: MuleError) => {
      if (!NOT_INFERRED.includes((error.cause as Pg.DatabaseError)?.code ?? '')) throw error;
      if (this.inTransaction) await this.command('ROLLBACK TO SAVEPOINT hinny_types');
      return tryWith('values');
    });
    if (this.inTransaction) await this.command('RELEASE SAVEPOINT hinny_types');
    return counts;
  }

  private async execute(
    sql: Sql,
    typing: Typing,
    rows: Rows,
    results: Results | undefined,
  ): Promise<number[]> {
    const plan = planOf(sql);
    const runs: { types: number[]; parameters: Buffer[] }[] = [];
    for (const values of rows) {
      const types = parameterTypes(sql, values, typing);
      const settled = values.some(isArray) ? await this.withJsonArrays(plan, types, values) : values;
      runs.push({ types, parameters: encodeParameters(settled) });
    }
    const count = sql.parts.length - 1;
    // Queries are not kept, because a kept one fails once its table has other columns.
    const isKept = !results && count > 0 && this.target.options.get('preparethreshold') !== '0';
    const maxRows = results && Number.isFinite(results.maxRows) ? results.maxRows : 0;
    const request = new Request((protocol) => {
      for (const { types, parameters } of runs) {
        const name = isKept
          ? this.prepared.nameOf(protocol, plan, types, count)
          : parse(protocol, UNNAMED, plan, types, count);
        protocol.stream.write(bindMessage(name, parameters));
        if (results) protocol.describe({ type: 'P', name: UNNAMED });
        protocol.execute({ rows: maxRows });
      }
    }, results);
    return (await this.send(request)).map(countIn);
  }

  /** Only the server knows whether an array is bound for an SQL array or for JSON. */
  private async withJsonArrays(plan: Plan, rowTypes: number[], values: readonly Value[]): Promise<Value[]> {
    let described: number[] = [];
    const request = new Request((protocol) => {
      protocol.once('parameterDescription', ({ dataTypeIDs }) => {
        described = dataTypeIDs;
      });
      parse(protocol, UNNAMED, plan, rowTypes, values.length);
      protocol.describe({ type: 'S', name: UNNAMED });
    });
    await this.send(request);
    const jsonTypes: number[] = [Oid.json, Oid.jsonb, Oid.text, Oid.varchar];
    return values.map((value, index) =>
      isArray(value) && jsonTypes.includes(described[index]!) ? sqlText(value) : value,
    );
  }

  private async command(text: string): Promise<string | undefined> {
    const request = new Request((protocol) => {
      protocol.parse({ name: UNNAMED, text, types: [] });
      protocol.stream.write(bindMessage(UNNAMED, encodeParameters([])));
      protocol.execute({ rows: 0 });
    });
    return (await this.send(request))[0];
  }

  private async send(request: Request): Promise<string[]> {
    try {
      return await this.client.query(request).done;
    } catch (error) {
      // Some were never made, and others may have failed because their table has changed.
      this.prepared.retireAll();
      throw this.translate(error);
    }
  }

  private translate(error: unknown): MuleError {
    if (!(error instanceof pg().DatabaseError) || /^(57P|08[^P]|25P03)/.test(error.code ?? '')) {
      this.isBroken = true;
      return connectionLost(error);
    }
    const description = error.detail ? `${error.message}. ${error.detail}` : error.message;
    // It shares its class with errors of syntax, but is not one.
    if (error.code === INSUFFICIENT_PRIVILEGE) return queryFailed(description, error);
    return statementFailed(error.code ?? '', description, error);
  }
}

/** A command's tag ends in its count, if it has one, as in `INSERT 0 3`. */
function countIn(tag: string): number {
  return Number(tag.slice(tag.lastIndexOf(' ') + 1)) || 0;
}
