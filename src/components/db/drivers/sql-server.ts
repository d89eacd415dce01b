import type { ConnectionOptions } from 'node:tls';
import { type MuleError, messageOf } from '../../../engine/mule-error.ts';
import { EMPTY_OBJECT } from '../../../values/object.ts';
import type { Value } from '../../../values/value.ts';
import { connectionLost, queryFailed, statementFailed } from '../errors.ts';
import { withArguments } from '../sql/call.ts';
import { render, type Sql, type Statement, surrounded } from '../sql/statement.ts';
import type { CallRequest, Connection, Target, Written } from './driver.ts';
import { Results } from './results.ts';
import { readerOf } from './sql-server-columns.ts';
import { outputParameterOf, parameterOf, placeholder } from './sql-server-parameters.ts';
import { type Client, type DriverError, NoTlsOffered, newClient, type Request, tedious } from './tedious.ts';
import { connectWithTls } from './tls.ts';

/** SQLSTATE classes for the server's own error numbers. */
const STATES = new Map<number | undefined, string>([
  ...[102, 105, 156, 207, 208, 2812].map((number) => [number, '42'] as const),
  ...[515, 547, 2601, 2627].map((number) => [number, '23'] as const),
  [1205, '40'],
]);

export function connect(target: Target): Promise<Connection> {
  const hasNoTls = (error: unknown): boolean => error instanceof NoTlsOffered;
  return connectWithTls(target, (tls) => open(target, tls), hasNoTls);
}

async function open(target: Target, tls: ConnectionOptions | undefined): Promise<Connection> {
  const { host, port, user, password, database, connectTimeout, options } = target;
  const domain = options.get('domain');
  const instanceName = port ? undefined : (options.get('instancename') ?? options.get('instance'));
  const client = newClient({
    server: host,
    authentication: { type: domain ? 'ntlm' : 'default', options: { userName: user, password, domain } },
    options: {
      ...{ port, instanceName, database, connectTimeout, requestTimeout: 0, useUTC: true },
      appName: options.get('applicationname') ?? 'Hinny',
      readOnlyIntent: options.get('applicationintent')?.toLowerCase() === 'readonly',
      encrypt: options.get('encrypt')?.toLowerCase() === 'strict' ? 'strict' : tls !== undefined,
      trustServerCertificate: !tls?.rejectUnauthorized,
      serverName: target.tls.serverName,
      cryptoCredentialsDetails: { ca: tls?.ca, cert: tls?.cert, key: tls?.key, passphrase: tls?.passphrase },
    },
  });
  const connection = new SqlServerConnection(client);
  await new Promise<void>((resolve, reject) =>
    client.connect((error) => (error ? reject(error) : resolve())),
  );
  return connection;
}

class SqlServerConnection implements Connection {
  isBroken = false;
  private readonly client: Client;
  private inTransaction = false;

  constructor(client: Client) {
    this.client = client;
    for (const event of ['error', 'end'] as const) {
      client.on(event, () => {
        this.isBroken = true;
      });
    }
  }

  run(sql: Sql, values: readonly Value[], results?: Results): Promise<number> {
    const text = render(sql, (index) => placeholder(`@p${index}`, values[index]!));
    if (values.length === 0) return this.send(text, results);
    return this.send(text, results, (request) => {
      for (const [index, value] of values.entries()) {
        const { type, raw, options } = parameterOf(value);
        request.addParameter(`p${index}`, tedious().TYPES[type], raw, options);
      }
    });
  }

  async runForKeys(statement: Statement, values: readonly Value[]): Promise<Written> {
    const results = new Results();
    const sql = surrounded(statement, '', '; SELECT SCOPE_IDENTITY() AS GENERATED_KEYS');
    const count = await this.run(sql, values, results);
    // The driver counts the row that holds the key, too.
    return { count: Math.max(count - 1, 0), keys: results.firstRow() ?? EMPTY_OBJECT };
  }

  async call({ statement, call, parameters, results }: CallRequest): Promise<Map<string, Value>> {
    const names = [...parameters.keys()];
    const variableOf = (name: string): string => `@p${names.indexOf(name)}`;
    const result = call?.result ? `${variableOf(call.result)} = ` : '';
    const sql = call ? withArguments(`EXEC ${result}${call.routine} `, call.args, '') : statement;
    const text = render(sql, (index) => {
      const name = sql.names[index]!;
      return variableOf(name) + (call && parameters.get(name)!.isOutput ? ' OUTPUT' : '');
    });
    // They are read afterwards, so that nothing throws into the driver.
    const outputs = new Map<string, () => Value>();
    await this.send(text, results, (request) => {
      for (const [index, { value, type: declared, isOutput }] of [...parameters.values()].entries()) {
        const { type, raw, options } = isOutput ? outputParameterOf(value, declared) : parameterOf(value);
        const add = isOutput ? 'addOutputParameter' : 'addParameter';
        request[add](`p${index}`, tedious().TYPES[type], raw, options);
      }
      request.on('returnValue', (name, raw, metadata) => {
        const read = (): Value => (raw === null ? null : readerOf(metadata)(raw as never));
        outputs.set(names[Number(name.slice(1))]!, read);
      });
    });
    return new Map([...outputs].map(([name, read]) => [name, read()]));
  }

  async begin(): Promise<void> {
    await this.send('BEGIN TRANSACTION');
    this.inTransaction = true;
  }

  async commit(): Promise<void> {
    await this.send('COMMIT');
    this.inTransaction = false;
  }

  async rollback(): Promise<void> {
    this.inTransaction = false;
    await this.send('IF @@TRANCOUNT > 0 ROLLBACK');
  }

  async cancel(): Promise<void> {
    this.client.cancel();
  }

  async close(): Promise<void> {
    this.isBroken = true;
    this.client.close();
  }

  /** Without parameters it goes as a batch, so that what it sets lasts for the session. */
  private send(text: string, results?: Results, declare?: (request: Request) => void): Promise<number> {
    return new Promise((resolve, reject) => {
      if (this.inTransaction && !this.client.inTransaction) {
        throw queryFailed('The transaction was rolled back');
      }
      const request = new (tedious().Request)(text, (error, count = 0) =>
        error ? reject(this.translate(error)) : resolve(count),
      );
      request.on('columnMetadata', (columns) =>
        results?.beginSet(columns.map((column) => ({ name: column.colName, read: readerOf(column) }))),
      );
      request.on('row', (fields) => results?.addRow(fields.map((field) => field.value)));
      declare?.(request);
      this.client[declare ? 'execSql' : 'execSqlBatch'](request);
    });
  }

  private translate(error: DriverError): MuleError {
    const [first = error] = error instanceof AggregateError ? error.errors : [];
    if (['ESOCKET', 'ECLOSE', 'EINVALIDSTATE'].includes(first.code)) this.isBroken = true;
    if (this.isBroken) return connectionLost(error);
    return statementFailed(STATES.get(first.number) ?? '', messageOf(error), error);
  }
}
