import type { DwObject } from '../../../values/object.ts';
import type { Value } from '../../../values/value.ts';
import type { Call } from '../sql/call.ts';
import type { Sql, Statement } from '../sql/statement.ts';
import type { Syntax } from '../sql/tokens.ts';
import type { Results } from './results.ts';

/** Whether to encrypt, and how much of the server's certificate to check. */
export interface TlsSettings {
  readonly mode: 'disabled' | 'preferred' | 'required' | 'verify-ca' | 'verify-full';
  readonly serverName?: string | undefined;
  readonly passphrase?: string | undefined;
  /** Paths of PEM files. */
  readonly files: { readonly ca?: string; readonly cert?: string; readonly key?: string };
}

/** A database, and how to reach it. */
export interface Target {
  readonly dialect: Dialect;
  /** Empty for SQLite. For Oracle, the whole connect string. */
  readonly host: string;
  readonly port: number | undefined;
  /** For SQLite, the file. */
  readonly database: string | undefined;
  readonly user: string | undefined;
  readonly password: string | undefined;
  readonly tls: TlsSettings;
  readonly connectTimeout: number;
  /** The URL's parameters and the connection properties, by their names in lower case. */
  readonly options: ReadonlyMap<string, string>;
}

/** What is known of a kind of database without loading its driver. */
export interface Dialect {
  readonly name: 'MySQL' | 'PostgreSQL' | 'SQLite' | 'SQL Server' | 'Oracle';
  readonly syntax: Syntax;
  /** The most placeholders in an insert of many rows. Zero where there is no such statement. */
  readonly maxPlaceholders: number;
  quoteName(name: string): string;
  /** What follows `ORDER BY …` to keep only the first rows. */
  firstRows(count: number): string;
  /** A query, which may use `:table` and `:name`, for the primary key's columns in order, as `column_name`. */
  primaryKeyQuery(table: string): string;
  /** A statement that sets the level, such as `READ COMMITTED`, for a connection. */
  setIsolation(level: string): string | undefined;
  connect(target: Target): Promise<Connection>;
}

export interface Written {
  readonly count: number;
  readonly keys: DwObject;
}

export interface CallParameter {
  readonly value: Value;
  readonly isInput: boolean;
  readonly isOutput: boolean;
  /** The JDBC type that the app declares. */
  readonly type: string | undefined;
}

export type CallParameters = ReadonlyMap<string, CallParameter>;

export interface CallRequest {
  readonly statement: Statement;
  /** A statement that is not in the form of a call has none. */
  readonly call: Call | undefined;
  readonly parameters: CallParameters;
  readonly results: Results;
}

/** One session. It does one thing at a time, and fails with a `MuleError` of a `DB` type. */
export interface Connection {
  /** Whether it can no longer be used. */
  readonly isBroken: boolean;
  /** Runs one statement, and resolves to the number of rows that it changed. */
  run(sql: Sql, values: readonly Value[], results?: Results): Promise<number>;
  /** Runs it once for each row, without a round trip for each. */
  runEach?(sql: Sql, rows: readonly (readonly Value[])[]): Promise<number[]>;
  /** `columns` is empty if the app names none. */
  runForKeys(statement: Statement, values: readonly Value[], columns: readonly string[]): Promise<Written>;
  /** Resolves to the output parameters. */
  call(request: CallRequest): Promise<Map<string, Value>>;
  begin(): Promise<void>;
  commit(): Promise<void>;
  rollback(): Promise<void>;
  /** Asks the server to stop the running statement, which then fails. */
  cancel(): Promise<void>;
  /** Whatever is running fails. It never rejects. */
  close(): Promise<void>;
}
