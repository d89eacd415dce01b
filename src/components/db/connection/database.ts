import { setTimeout as sleep } from 'node:timers/promises';
import { endsWithin } from '../../../engine/concurrency/deadline.ts';
import { Semaphore } from '../../../engine/concurrency/semaphore.ts';
import { MuleError, messageOf } from '../../../engine/mule-error.ts';
import {
  joinTransaction,
  type OperationAction,
  type Transaction,
  type TransactionResource,
} from '../../../engine/transaction.ts';
import { rollBackOrClose } from '../drivers/atomically.ts';
import type { Connection, Dialect, Target } from '../drivers/driver.ts';
import { connectionFailed, DeadlockError, queryFailed } from '../errors.ts';
import { plainSql, type Statement } from '../sql/statement.ts';
import { Pool, type PoolSettings } from './pool.ts';
import { StatementCache } from './statement-cache.ts';
import { describeTarget } from './target.ts';

const DEADLOCK_RETRIES = 5;
const TEST_TIMEOUT_MS = 5000;
/** How long a cancelled statement has to stop, before its connection is closed. */
const CANCEL_GRACE_MS = 5000;

/** Work outside a transaction that waits for the one connection must not wait for ever. */
const IN_MEMORY_POOL = { maxSize: 1, maxIdle: 0, maxWait: 30_000 };

/** How a piece of work is to be run. */
export interface Use {
  readonly transaction?: Transaction | undefined;
  readonly action?: OperationAction;
  /** Milliseconds. Zero is for ever. */
  readonly timeout?: number;
  /** Whether it fails as a whole, and so can be run again after a deadlock. */
  readonly isAtomic?: boolean;
  /** Whether it may change the session, as `USE` or an unfinished `BEGIN` in a script would. */
  readonly spoilsSession?: boolean;
}

type Work<T> = (connection: Connection, inTransaction: boolean) => Promise<T>;

interface OpenTransaction extends TransactionResource {
  run<T>(work: (connection: Connection) => Promise<T>): Promise<T>;
}

/** One database: its connections, and its part in transactions. It connects when it is first used. */
export class Database {
  readonly dialect: Dialect;
  private readonly target: Target;
  private readonly isolation: string | undefined;
  private readonly pool: Pool;
  private readonly statements: StatementCache;

  constructor(target: Target, pool: PoolSettings, isolation: string | undefined) {
    this.dialect = target.dialect;
    this.target = target;
    this.isolation = isolation;
    this.statements = new StatementCache(target);
    const ping = plainSql(this.dialect.name === 'Oracle' ? 'SELECT 1 FROM dual' : 'SELECT 1');
    const test = (connection: Connection): Promise<unknown> => {
      const timer = setTimeout(() => connection.close(), TEST_TIMEOUT_MS);
      return connection.run(ping, []).finally(() => clearTimeout(timer));
    };
    this.pool = new Pool(
      { open: () => this.open(), test },
      this.isInMemory ? { ...pool, ...IN_MEMORY_POOL } : pool,
    );
  }

  /** Such a database lives in its one connection. */
  private get isInMemory(): boolean {
    return this.dialect.name === 'SQLite' && this.target.database === ':memory:';
  }

  /** Whether it can be closed, and opened again later, with nothing lost. */
  get isDisposable(): boolean {
    return !this.pool.isInUse && !this.isInMemory;
  }

  statement(text: string): Statement {
    return this.statements.get(text);
  }

  async use<T>(use: Use, work: Work<T>): Promise<T> {
    const joined = joinTransaction(use.transaction, use.action ?? 'JOIN_IF_POSSIBLE', this, () =>
      this.begin(),
    );
    if (joined) {
      return (await joined).run((connection) => within(use.timeout, connection, work(connection, true)));
    }
    const connection = await this.pool.acquire('statement');
    try {
      for (let retries = 0; ; retries++) {
        try {
          return await within(use.timeout, connection, work(connection, false));
        } catch (error) {
          if (!(error instanceof DeadlockError && use.isAtomic) || retries === DEADLOCK_RETRIES) throw error;
          await sleep(Math.random() * 20 * 2 ** retries);
        }
      }
    } finally {
      if (use.spoilsSession && !this.isInMemory) await connection.close();
      this.pool.release(connection, 'statement');
    }
  }

  close(): Promise<void> {
    return this.pool.close();
  }

  private async open(): Promise<Connection> {
    const connection = await connectInTime(this.target).catch((error) => {
      throw connectionFailed(`Cannot connect to ${describeTarget(this.target)}: ${messageOf(error)}`, error);
    });
    const setIsolation = this.isolation && this.dialect.setIsolation(this.isolation);
    try {
      if (setIsolation) await connection.run(plainSql(setIsolation), []);
      return connection;
    } catch (error) {
      await connection.close();
      throw error;
    }
  }

  private async begin(): Promise<OpenTransaction> {
    const connection = await this.pool.acquire('transaction');
    // Parallel routes share the transaction, and so its connection.
    const turns = new Semaphore(1);
    let hasEnded = false;
    const end = (finish: () => Promise<void>): Promise<void> =>
      turns.run(async () => {
        hasEnded = true;
        await finish().finally(() => this.pool.release(connection, 'transaction'));
      });
    const rollback = (): Promise<void> => rollBackOrClose(connection);
    const undoAndRethrow = async (error: unknown): Promise<never> => {
      await rollback();
      throw error;
    };
    await connection.begin().catch((error) => end(() => undoAndRethrow(error)));
    return {
      run: (work) =>
        turns.run(() =>
          hasEnded ? Promise.reject(queryFailed('The transaction has ended')) : work(connection),
        ),
      commit: () => end(() => connection.commit().catch(undoAndRethrow)),
      rollback: () => end(rollback),
    };
  }
}

/** The drivers' own timers cover only the first steps of a connection, and do not say how long they ran. */
async function connectInTime(target: Target): Promise<Connection> {
  const connecting = target.dialect.connect(target);
  if (await endsWithin(target.connectTimeout, connecting)) return connecting;
  connecting.then((late) => late.close()).catch(() => {});
  throw new Error(`no connection within its timeout of ${target.connectTimeout} ms`);
}

function within<T>(timeout: number | undefined, connection: Connection, work: Promise<T>): Promise<T> {
  return timeout ? cancelledAfter(timeout, connection, work) : work;
}

async function cancelledAfter<T>(timeout: number, connection: Connection, work: Promise<T>): Promise<T> {
  let cancelling: Promise<void> | undefined;
  const cancel = setTimeout(() => {
    cancelling = connection.cancel().catch(() => {});
  }, timeout);
  const abandon = setTimeout(() => connection.close(), timeout + CANCEL_GRACE_MS);
  try {
    return await work;
  } catch (error) {
    if (!cancelling || !(error instanceof MuleError)) throw error;
    throw queryFailed(`The statement was cancelled after its timeout of ${timeout} ms`, error);
  } finally {
    clearTimeout(cancel);
    clearTimeout(abandon);
    // A late cancellation must not strike the connection's next statement.
    if (!connection.isBroken) await cancelling;
  }
}
