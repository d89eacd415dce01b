import { createConnection, type Socket } from 'node:net';
import type { ConnectionOptions } from 'node:tls';
import type Mysql from 'mysql2';
import type { MuleError } from '../../../engine/mule-error.ts';
import { EMPTY_OBJECT, objectOf } from '../../../values/object.ts';
import { onDemand } from '../../../values/on-demand.ts';
import type { Value } from '../../../values/value.ts';
import { badSql, connectionLost, DeadlockError, queryFailed, statementFailed } from '../errors.ts';
import { type Call, parameterOf, verbatim, withArguments } from '../sql/call.ts';
import { type Sql, type Statement, statementOf } from '../sql/statement.ts';
import type { CallRequest, Connection, Target, Written } from './driver.ts';
import { MysqlValues } from './mysql-values.ts';
import { Results } from './results.ts';
import { readNumber } from './sql-values.ts';
import { connectWithTls } from './tls.ts';

const mysql = onDemand<typeof Mysql>('mysql2');

/** The server is shutting down, or has ended the session. */
const SESSION_ENDED = [1053, 1927, 4031];

export function connect(target: Target): Promise<Connection> {
  const hasNoTls = (error: unknown): boolean =>
    (error as Mysql.QueryError).code === 'HANDSHAKE_NO_SSL_SUPPORT';
  return connectWithTls(target, (tls) => open(target, tls), hasNoTls);
}

async function open(target: Target, tls: ConnectionOptions | undefined): Promise<Connection> {
  const { host, port = 3306, user, password, database, connectTimeout, options } = target;
  const client = mysql().createConnection({
    ...{ host, port, user, password, database, connectTimeout },
    ...{ supportBigNumbers: true, bigNumberStrings: true, dateStrings: true, jsonStrings: true },
    ssl: tls && { ...(tls as Mysql.SslOptions), verifyIdentity: target.tls.mode === 'verify-full' },
    flags: ['-LOCAL_FILES', ...(options.get('useaffectedrows') === 'true' ? ['-FOUND_ROWS'] : [])],
    compress: options.get('usecompression') === 'true',
    charset: 'UTF8MB4_GENERAL_CI',
    rowsAsArray: true,
    // For bulk operations. A statement that the app writes is checked to be just one.
    multipleStatements: true,
    stream: () => socketTo(host, port),
  } as Mysql.ConnectionOptions);
  const connection = new MysqlConnection(client, target);
  // The driver's own timer stops at the server's first byte.
  const giveUp = setTimeout(() => connection.abandon(), connectTimeout).unref();
  try {
    await new Promise<void>((resolve, reject) =>
      client.connect((error) => (error ? reject(error) : resolve())),
    );
    const variables = options.get('sessionvariables');
    if (variables) await connection.send(`SET SESSION ${variables}`);
    return connection;
  } catch (error) {
    client.destroy();
    throw error;
  } finally {
    clearTimeout(giveUp);
  }
}

/** The driver tells TLS no host if it is an IP address. Node then checks the socket's, or else `localhost`. */
function socketTo(host: string, port: number): Socket {
  const socket = createConnection({
    host,
    port,
    noDelay: true,
    keepAlive: true,
    keepAliveInitialDelay: 30_000,
  });
  return Object.assign(socket, { _host: host });
}

class MysqlConnection implements Connection {
  isBroken = false;
  private readonly client: Mysql.Connection;
  private readonly target: Target;
  private readonly values: MysqlValues;
  private rowLimit = Number.POSITIVE_INFINITY;
  private transaction: 'none' | 'open' | 'undone' = 'none';
  private failRunning: ((error: MuleError) => void) | undefined = undefined;

  constructor(client: Mysql.Connection, target: Target) {
    this.client = client;
    this.target = target;
    this.values = new MysqlValues(target.options, (text) => client.escape(text));
    client.on('error', (error) => this.lose(error));
    client.on('end', () => this.lose(new Error('the server closed it')));
  }

  async run(sql: Sql, values: readonly Value[], results?: Results): Promise<number> {
    await this.limitRows(results?.maxRows);
    const [header] = await this.send(this.textOf(sql, values), results);
    return Number(header?.affectedRows ?? 0);
  }

  async runEach(sql: Sql, rows: readonly (readonly Value[])[]): Promise<number[]> {
    await this.limitRows();
    const headers = await this.send(rows.map((values) => this.textOf(sql, values)).join(';'));
    return headers.map((header) => Number(header.affectedRows));
  }

  async runForKeys(statement: Statement, values: readonly Value[]): Promise<Written> {
    const [header] = await this.send(this.textOf(statement, values));
    const key = readNumber(String(header?.insertId ?? 0));
    const keys = key === 0 ? EMPTY_OBJECT : objectOf({ GENERATED_KEY: key });
    return { count: Number(header?.affectedRows ?? 0), keys };
  }

  /** Output parameters pass through session variables. */
  async call({ statement, call, parameters, results }: CallRequest): Promise<Map<string, Value>> {
    const outputs = [...parameters.keys()].filter((name) => parameters.get(name)!.isOutput);
    const variables = outputs.map((_, index) => `@hinny_output_${index}`);
    const variableOf = (name: string | undefined): string | undefined => variables[outputs.indexOf(name!)];
    const substitute = (tokens: Call['args'][number]): Call['args'][number] =>
      tokens.map((token) => {
        const variable = variableOf(parameterOf([token]));
        return variable ? verbatim(variable) : token;
      });
    const opening = call?.result ? `SET ${variableOf(call.result)} =` : 'CALL';
    const sql = call
      ? withArguments(`${opening} ${call.routine}(`, call.args.map(substitute), ')')
      : statementOf(substitute(statement.tokens));
    const valueNamed = (name: string): Value => parameters.get(name)!.value;
    const initial = outputs.map((name) => `${variableOf(name)} = ${this.values.literal(valueNamed(name))}`);
    if (outputs.length > 0) await this.send(`SET ${initial.join(', ')}`);
    await this.limitRows();
    const headers = await this.send(this.textOf(sql, sql.names.map(valueNamed)), results);
    const count = Number(headers.at(-1)?.affectedRows ?? 0);
    if (count > 0 && !call?.result) results.updateCounts.push(count);
    if (outputs.length === 0) return new Map();
    const selected = new Results();
    await this.send(`SELECT ${variables.join(', ')}`, selected);
    const { values } = selected.firstRow()!;
    return new Map(outputs.map((name, index) => [name, values[index]!]));
  }

  async begin(): Promise<void> {
    await this.send('START TRANSACTION');
    this.transaction = 'open';
  }

  async commit(): Promise<void> {
    await this.send('COMMIT');
    this.transaction = 'none';
  }

  async rollback(): Promise<void> {
    this.transaction = 'none';
    await this.send('ROLLBACK');
  }

  async cancel(): Promise<void> {
    const other = (await connect(this.target)) as MysqlConnection;
    await other.send(`KILL QUERY ${this.client.threadId}`).finally(() => other.close());
  }

  async close(): Promise<void> {
    if (this.isBroken || this.failRunning) this.abandon();
    else this.client.end(() => {});
    this.lose(new Error('it was closed'));
  }

  /** Hangs up with no goodbye. */
  abandon(): void {
    this.client.destroy();
    (this.client as unknown as { stream: Socket }).stream.destroy();
  }

  /** Resolves to a header for each statement that gave no rows. */
  send(text: string, results?: Results): Promise<Mysql.ResultSetHeader[]> {
    return new Promise((resolve, reject) => {
      if (this.isBroken) throw connectionLost('it was closed');
      // After a deadlock, each further statement would be committed by itself.
      if (this.transaction === 'undone') {
        throw queryFailed('The transaction was rolled back after a deadlock');
      }
      const headers: Mysql.ResultSetHeader[] = [];
      const fail = (error: MuleError): void => {
        this.failRunning = undefined;
        reject(error);
      };
      this.failRunning = fail;
      const query = this.client.query(text);
      query.on('fields', (fields: unknown) => {
        if (fields) {
          results?.beginSet((fields as Mysql.FieldPacket[]).map((field) => this.values.column(field)));
        }
      });
      query.on('result', (result: unknown) => {
        if (Array.isArray(result)) results?.addRow(result);
        else headers.push(result as Mysql.ResultSetHeader);
      });
      query.on('error', (error) => fail(this.translate(error)));
      query.on('end', () => {
        if (this.failRunning === fail) this.failRunning = undefined;
        resolve(headers);
      });
    });
  }

  /** Values are written into the text, as Java's driver does, escaped for the session's SQL mode. */
  private textOf(sql: Sql, values: readonly Value[]): string {
    const isAmbiguous = (part: string): boolean => /\\['"]/.test(part);
    if (!sql.rowWidth && sql.parts.some(isAmbiguous) && this.values.literal('\\').length === 3) {
      throw badSql('The server runs with NO_BACKSLASH_ESCAPES: pass text with a backslash as a parameter');
    }
    return this.values.inline(sql, values);
  }

  private async limitRows(limit: number = Number.POSITIVE_INFINITY): Promise<void> {
    if (limit === this.rowLimit) return;
    await this.send(`SET SESSION sql_select_limit = ${Number.isFinite(limit) ? limit : 'DEFAULT'}`);
    this.rowLimit = limit;
  }

  private translate(error: Mysql.QueryError): MuleError {
    if (error.fatal || SESSION_ENDED.includes(error.errno ?? 0)) {
      this.isBroken = true;
      return connectionLost(error);
    }
    // After an oversized packet, for one, the server hangs up.
    if (error.sqlState?.startsWith('08')) this.isBroken = true;
    const failure = statementFailed(error.sqlState ?? '', error.message, error);
    if (failure instanceof DeadlockError && this.transaction === 'open') this.transaction = 'undone';
    return failure;
  }

  private lose(cause: unknown): void {
    this.isBroken = true;
    this.failRunning?.(connectionLost(cause));
  }
}
