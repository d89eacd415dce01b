import { createRequire } from 'node:module';
import type Libsql from 'libsql';

/** The driver aborts the process on a boolean, and cuts text at a NUL, so user text is bound as bytes. */
export type Parameter = string | number | Buffer;

const BUSY_TIMEOUT_MS = 10_000;

/** A SQLite connection that prepares each statement once. */
export class Connection {
  private readonly database: Libsql.Database;
  private readonly statements = new Map<string, Libsql.Statement<unknown[]>>();

  constructor(path: string, busyTimeoutMs: number = BUSY_TIMEOUT_MS) {
    // Required, not imported: `check` and `dw` never pay for loading the driver.
    const Database: typeof Libsql = createRequire(import.meta.url)('libsql');
    this.database = new Database(path);
    this.database.exec(`PRAGMA busy_timeout = ${busyTimeoutMs}`);
  }

  exec(sql: string): void {
    this.database.exec(sql);
  }

  /** Returns how many rows changed. */
  run(sql: string, ...parameters: Parameter[]): number {
    return this.prepared(sql).run(parameters).changes;
  }

  first<Row>(sql: string, ...parameters: Parameter[]): Row | undefined {
    return this.prepared(sql).get(parameters) as Row | undefined;
  }

  all<Row>(sql: string, ...parameters: Parameter[]): Row[] {
    return this.prepared(sql).all(parameters) as Row[];
  }

  transaction<T>(work: () => T): T {
    this.exec('BEGIN IMMEDIATE');
    try {
      const result = work();
      this.exec('COMMIT');
      return result;
    } catch (error) {
      // Some failures, a full disk among them, have already ended the transaction.
      if (this.database.inTransaction) this.exec('ROLLBACK');
      throw error;
    }
  }

  close(): void {
    this.statements.clear();
    this.database.close();
  }

  private prepared(sql: string): Libsql.Statement<unknown[]> {
    let statement = this.statements.get(sql);
    if (!statement) {
      statement = this.database.prepare(sql);
      this.statements.set(sql, statement);
    }
    return statement;
  }
}

/** The driver gives a BLOB as a Buffer or as an ArrayBuffer, depending on the call. */
export type Blob = Buffer | ArrayBuffer;

export function bufferOf(bytes: Blob | Uint8Array): Buffer {
  if (Buffer.isBuffer(bytes)) return bytes;
  return bytes instanceof Uint8Array
    ? Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
    : Buffer.from(bytes);
}
