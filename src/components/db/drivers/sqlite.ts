import { setImmediate, setTimeout } from 'node:timers/promises';
import type Libsql from 'libsql';
import { MuleError, messageOf } from '../../../engine/mule-error.ts';
import { Binary } from '../../../values/binary.ts';
import { Decimal, DOUBLE_DIGITS, fromBigInt, toDouble } from '../../../values/decimal.ts';
import { onDemand } from '../../../values/on-demand.ts';
import { digitCount } from '../../../values/rounding.ts';
import type { Value } from '../../../values/value.ts';
import { systemZone } from '../../../values/zone.ts';
import { badSql, connectionFailed, queryFailed, statementFailed } from '../errors.ts';
import { plainSql, render, type Sql, type Statement } from '../sql/statement.ts';
import type { Connection, Target, Written } from './driver.ts';
import { type ColumnReader, Results } from './results.ts';
import { runReturning } from './returning.ts';
import { sqlText } from './sql-values.ts';

const libsql = onDemand<typeof Libsql>('libsql');

/** The driver blocks, and frees memory only when the event loop turns. */
const ROWS_PER_TURN = 2000;
const STATEMENTS_PER_TURN = 200;
const DEFAULT_BUSY_TIMEOUT_MS = 30_000;
const LONGEST_BUSY_PAUSE_MS = 50;
const BAD_SQL = /syntax error|no such|has no column|unrecognized token|incomplete input|already exists/;

type Prepared = Libsql.Statement<unknown[]>;

export async function connect({ database = ':memory:', options }: Target): Promise<Connection> {
  const busyTimeout = Number(options.get('busy_timeout') ?? DEFAULT_BUSY_TIMEOUT_MS);
  if (Number.isNaN(busyTimeout)) throw new Error('busy_timeout must be a number of milliseconds');
  const client = new (libsql())(database);
  // Waiting inside the driver would hold up the very flow that has the lock.
  client.exec('PRAGMA busy_timeout = 0');
  const connection = new SqliteConnection(client, busyTimeout);
  for (const pragma of ['foreign_keys', 'journal_mode', 'synchronous']) {
    const value = options.get(pragma)?.replace(/\W/g, '');
    if (value) await connection.run(plainSql(`PRAGMA ${pragma} = ${value}`), [], new Results());
  }
  return connection;
}

class SqliteConnection implements Connection {
  isBroken = false;
  private readonly client: Libsql.Database;
  private readonly busyTimeout: number;
  private readonly writes = new WeakMap<Sql, Prepared>();
  private statementCount = 0;
  private isCancelled = false;
  private inTransaction = false;

  constructor(client: Libsql.Database, busyTimeout: number) {
    this.client = client;
    this.busyTimeout = busyTimeout;
  }

  async run(sql: Sql, values: readonly Value[], results?: Results): Promise<number> {
    if (++this.statementCount % STATEMENTS_PER_TURN === 0 || sql.rowWidth) await setImmediate();
    // Some failures end the transaction, after which each statement would be committed by itself.
    if (this.inTransaction && !this.client.inTransaction) {
      throw queryFailed('The transaction was rolled back');
    }
    const parameters = values.map(parameterOf);
    return this.whenUnlocked(() => {
      const statement = this.writes.get(sql) ?? this.client.prepare(render(sql, () => '?'));
      if (!this.writes.has(sql) && statement.columns().length > 0) {
        return this.read(statement, parameters, results ?? new Results(0));
      }
      this.writes.delete(sql);
      const { changes } = statement.run(parameters);
      this.writes.set(sql, statement);
      return /^\s*(CREATE|DROP|ALTER|BEGIN|COMMIT|PRAGMA)\b/i.test(sql.parts[0]!) ? 0 : changes;
    });
  }

  runForKeys(statement: Statement, values: readonly Value[], columns: readonly string[]): Promise<Written> {
    return runReturning(this, statement, values, columns);
  }

  async call(): Promise<Map<string, Value>> {
    throw badSql('SQLite has no stored procedures');
  }

  async begin(): Promise<void> {
    await this.whenUnlocked(() => this.client.exec('BEGIN IMMEDIATE'));
    this.inTransaction = true;
  }

  async commit(): Promise<void> {
    await this.whenUnlocked(() => this.client.exec('COMMIT'));
    this.inTransaction = false;
  }

  async rollback(): Promise<void> {
    this.inTransaction = false;
    if (this.client.inTransaction) await this.whenUnlocked(() => this.client.exec('ROLLBACK'));
  }

  async cancel(): Promise<void> {
    this.isCancelled = true;
  }

  async close(): Promise<void> {
    if (this.isBroken) return;
    // Its statements keep the file, and any lock on it, until they are collected.
    await this.rollback().catch(() => {});
    this.isBroken = true;
    this.client.close();
  }

  /** Reads to the end even past `maxRows`: the driver cannot let go of a statement's lock any sooner. */
  private async read(statement: Prepared, parameters: unknown[], results: Results): Promise<number> {
    statement.safeIntegers(true);
    let count = 0;
    const begin = (): void =>
      results.beginSet(statement.columns().map(({ name, type }) => ({ name, read: readerOf(type) })));
    for (const row of statement.raw(true).iterate(parameters)) {
      // Only now is it certain that the database is not locked, and has not changed since `prepare`.
      if (count === 0) begin();
      results.addRow(row as unknown[]);
      if (++count % ROWS_PER_TURN === 0) await setImmediate();
    }
    if (count === 0) begin();
    return count;
  }

  private async whenUnlocked<T>(work: () => T | Promise<T>): Promise<T> {
    this.isCancelled = false;
    const deadline = performance.now() + this.busyTimeout;
    for (let pause = 1; ; pause = Math.min(pause * 2, LONGEST_BUSY_PAUSE_MS)) {
      if (this.isBroken) throw connectionFailed('The connection to the database was closed');
      try {
        return await work();
      } catch (error) {
        if (!isLocked(error) || this.isCancelled) throw translate(error);
        if (performance.now() >= deadline) {
          throw connectionFailed(
            `The database is locked, past its busy_timeout of ${this.busyTimeout} ms`,
            error,
          );
        }
      }
      await setTimeout(pause);
    }
  }
}

function codeOf(error: unknown): string {
  return (error as { code?: string }).code ?? '';
}

function isLocked(error: unknown): boolean {
  return codeOf(error).startsWith('SQLITE_BUSY');
}

function translate(error: unknown): MuleError {
  if (error instanceof MuleError) return error;
  const description = messageOf(error);
  if (/^SQLITE_(BUSY|CANTOPEN|IOERR|FULL)/.test(codeOf(error))) return connectionFailed(description, error);
  if (codeOf(error).startsWith('SQLITE_CONSTRAINT')) return statementFailed('23000', description, error);
  return BAD_SQL.test(description) ? badSql(description, error) : queryFailed(description, error);
}

/** The driver binds a JavaScript number as a float, and aborts the process on a boolean. */
function parameterOf(value: Value): unknown {
  if (typeof value === 'string') {
    if (value.includes('\0')) throw queryFailed('SQLite would cut this text at its NUL character');
    return value;
  }
  if (typeof value === 'number') return Number.isSafeInteger(value) ? BigInt(value) : value;
  if (typeof value === 'boolean') return value ? 1n : 0n;
  if (value === null) return null;
  if (value instanceof Binary) return value.bytes();
  if (value instanceof Decimal) {
    if (value.scale === 0 && BigInt.asIntN(64, value.unscaled) === value.unscaled) return value.unscaled;
    if (digitCount(value.unscaled) <= DOUBLE_DIGITS) return toDouble(value);
  }
  return sqlText(value, systemZone());
}

function readerOf(declaredType: string | null): ColumnReader {
  if (!/^BOOL/i.test(declaredType ?? '')) return readField;
  return (raw: unknown) => (raw === 0n || raw === 1n ? raw === 1n : readField(raw));
}

/** A column's type does not bind its values. */
function readField(raw: unknown): Value {
  if (typeof raw === 'bigint') return fromBigInt(raw);
  if (typeof raw === 'number') return Number.isFinite(raw) ? raw : String(raw);
  if (typeof raw === 'string') return raw;
  return Binary.of(raw instanceof Uint8Array ? raw : new Uint8Array(raw as ArrayBuffer));
}
