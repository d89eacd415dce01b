import type { ConnectionOptions } from 'node:tls';
import type Pg from 'pg';
import { type MuleError, messageOf } from '../../../engine/mule-error.ts';
import { onDemand } from '../../../values/on-demand.ts';
import { isArray } from '../../../values/sequence.ts';
import type { Value } from '../../../values/value.ts';
import { connectionLost, queryFailed, statementFailed } from '../errors.ts';
import type { Call } from '../sql/call.ts';
import { plainSql, render, type Sql, type Statement } from '../sql/statement.ts';
import type { CallParameters, Connection, Target, Written } from './driver.ts';
import { bindMessage, encodeParameters } from './postgres-bind.ts';
import { callRoutine } from './postgres-call.ts';
import { type Protocol, Request } from './postgres-request.ts';
import { Oid, parameterTypes, type Typing } from './postgres-values.ts';
import type { Results } from './results.ts';
import { runReturning } from './returning.ts';
import { sqlText } from './sql-values.ts';
import { connectWithTls } from './tls.ts';

const pg = onDemand<typeof Pg>('pg');

const PREPARED_STATEMENTS = 24;
const INSUFFICIENT_PRIVILEGE = '42501';
/** The server could not tell a parameter's type from its place, or guessed one that leads nowhere. */
const NOT_INFERRED = ['42P18', '42725', '42804', '42883'];

/** What has been learnt of a statement, on any connection. */
interface Plan {
  readonly id: number;
  readonly text: string;
  /** Whose types its parameters take: unknown until it has run once. */
  typing: Typing | undefined;
}

const plans = new WeakMap<Sql, Plan>();
let planCount = 0;

function planOf(sql: Sql): Plan {
  let plan = plans.get(sql);
  if (!plan) {
    plan = { id: ++planCount, text: render(sql, (index) => `$${index + 1}`), typing: undefined };
    plans.set(sql, plan);
  }
  return plan;
}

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
  /** Names of prepared statements by plan and types, the least recently used first. */
  private readonly prepared = new Map<string, string>();
  private readonly retired: string[] = [];
  private nameCount = 0;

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

  async runEach(sql: Sql, rows: readonly (readonly Value[])[], results?: Results): Promise<number[]> {
    const plan = planOf(sql);
    const isSettled = plan.typing !== undefined || sql.parts.length === 1;
    if (isSettled) return this.execute(sql, plan, rows, results);
    // A failed attempt would spoil the transaction.
    if (this.inTransaction) await this.command('SAVEPOINT hinny_types');
    const counts = await this.execute(sql, { ...plan, typing: 'server' }, rows, results).then(
      (counts) => this.settle(plan, 'server', counts),
      async (error: MuleError) => {
        if (!NOT_INFERRED.includes((error.cause as Pg.DatabaseError)?.code ?? '')) throw error;
        if (this.inTransaction) await this.command('ROLLBACK TO SAVEPOINT hinny_types');
        const retry = this.execute(sql, { ...plan, typing: 'values' }, rows, results);
        return this.settle(plan, 'values', await retry);
      },
    );
    if (this.inTransaction) await this.command('RELEASE SAVEPOINT hinny_types');
    return counts;
  }

  runForKeys(statement: Statement, values: readonly Value[], columns: readonly string[]): Promise<Written> {
    return runReturning(this, statement, values, columns);
  }

  call(
    statement: Statement,
    call: Call | undefined,
    parameters: CallParameters,
    results: Results,
  ): Promise<Map<string, Value>> {
    return callRoutine(this, statement, call, parameters, results);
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

  private settle(plan: Plan, typing: Plan['typing'], counts: number[]): number[] {
    plan.typing = typing;
    return counts;
  }

  private async execute(
    sql: Sql,
    plan: Plan,
    rows: readonly (readonly Value[])[],
    results: Results | undefined,
  ): Promise<number[]> {
    const runs: { types: number[]; count: number; parameters: Buffer[] }[] = [];
    for (const values of rows) {
      const types = parameterTypes(sql, values, plan.typing ?? 'server');
      const settled = values.some(isArray) ? await this.withJsonArrays(plan, types, values) : values;
      runs.push({ types, count: values.length, parameters: encodeParameters(settled) });
    }
    const maxRows = results && Number.isFinite(results.maxRows) ? results.maxRows : 0;
    const request = new Request((protocol) => {
      for (const { types, count, parameters } of runs) {
        const statement = this.prepare(protocol, plan, types, count, !results);
        protocol.stream.write(bindMessage(statement, parameters));
        if (results) protocol.describe({ type: 'P', name: '' });
        protocol.execute({ rows: maxRows });
      }
    }, results);
    return (await this.send(request)).map((tag) => Number(/\d+$/.exec(tag)?.[0] ?? 0));
  }

  /** Queries are not kept, because a kept one fails once its table has other columns. */
  private prepare(protocol: Protocol, plan: Plan, rowTypes: number[], count: number, keep: boolean): string {
    for (const name of this.retired.splice(0)) protocol.close({ type: 'S', name });
    const key = `${plan.id} ${rowTypes}`;
    let name = this.prepared.get(key);
    const isKept = keep && count > 0 && this.target.options.get('preparethreshold') !== '0';
    if (name === undefined) {
      name = isKept ? `hinny_${++this.nameCount}` : '';
      const types = Array.from({ length: count }, (_, index) => rowTypes[index % rowTypes.length]!);
      protocol.parse({ name, text: plan.text, types });
    }
    if (name === '') return name;
    this.prepared.delete(key);
    this.prepared.set(key, name);
    if (this.prepared.size > PREPARED_STATEMENTS) {
      const [oldestKey, oldestName] = this.prepared.entries().next().value!;
      this.prepared.delete(oldestKey);
      this.retired.push(oldestName);
    }
    return name;
  }

  /** Only the server knows whether an array is bound for an SQL array or for JSON. */
  private async withJsonArrays(plan: Plan, rowTypes: number[], values: readonly Value[]): Promise<Value[]> {
    let described: number[] = [];
    const request = new Request((protocol) => {
      protocol.once('parameterDescription', ({ dataTypeIDs }) => {
        described = dataTypeIDs;
      });
      const types = values.map((_, index) => rowTypes[index % rowTypes.length]!);
      protocol.parse({ name: '', text: plan.text, types });
      protocol.describe({ type: 'S', name: '' });
    });
    await this.send(request);
    const jsonTypes: number[] = [Oid.json, Oid.jsonb, Oid.text, Oid.varchar];
    return values.map((value, index) =>
      isArray(value) && jsonTypes.includes(described[index]!) ? sqlText(value) : value,
    );
  }

  private async command(text: string): Promise<string | undefined> {
    const request = new Request((protocol) => {
      protocol.parse({ name: '', text, types: [] });
      protocol.stream.write(bindMessage('', encodeParameters([])));
      protocol.execute({ rows: 0 });
    });
    return (await this.send(request))[0];
  }

  private async send(request: Request): Promise<string[]> {
    try {
      return await this.client.query(request).done;
    } catch (error) {
      // Some were never made, and others may have failed because their table has changed.
      this.retired.push(...this.prepared.values());
      this.prepared.clear();
      throw this.translate(error);
    }
  }

  private translate(error: unknown): MuleError {
    if (!(error instanceof pg().DatabaseError) || /^(57P|08[^P]|25P03)/.test(error.code ?? '')) {
      this.isBroken = true;
      return connectionLost(error);
    }
    const description = error.detail ? `${error.message}. ${error.detail}` : error.message;
    return statementFailed(
      error.code === INSUFFICIENT_PRIVILEGE ? '' : (error.code ?? ''),
      description,
      error,
    );
  }
}
