import { endsWithin } from '../../../engine/concurrency/deadline.ts';
import { Semaphore } from '../../../engine/concurrency/semaphore.ts';
import type { Connection } from '../drivers/driver.ts';
import { connectionFailed } from '../errors.ts';

export interface PoolSettings {
  /** For all use together. Without one, statements and transactions have limits of their own. */
  readonly maxSize: number | undefined;
  /** So many connections are kept however long they are idle. */
  readonly minSize: number;
  /** Milliseconds. Zero is for ever. */
  readonly maxWait: number;
  readonly maxIdle: number;
}

export const DEFAULT_POOL: PoolSettings = { maxSize: undefined, minSize: 0, maxWait: 0, maxIdle: 300_000 };

type Purpose = 'statement' | 'transaction';

const STATEMENT_CONNECTIONS = 10;
const TRANSACTION_CONNECTIONS = 20;
/** A firewall may have dropped a connection that has been idle this long, without a word to either end. */
const TRUSTED_IDLE_MS = 5000;

interface Idle {
  readonly connection: Connection;
  readonly since: number;
}

export interface Connector {
  open(): Promise<Connection>;
  /** Rejects unless the server still answers. */
  test(connection: Connection): Promise<unknown>;
}

/** Transactions are counted apart so that, however many are open, a statement outside them gets its turn. */
export class Pool {
  private readonly connector: Connector;
  private readonly settings: PoolSettings;
  private readonly permits: Readonly<Record<Purpose, Semaphore>>;
  /** The longest idle first. */
  private readonly idle: Idle[] = [];
  private readonly busy = new Set<Connection>();
  /** Those who have a connection, or wait for one. */
  private users = 0;
  private isClosed = false;
  private sweeper: NodeJS.Timeout | undefined = undefined;

  constructor(connector: Connector, settings: PoolSettings) {
    this.connector = connector;
    this.settings = settings;
    const shared = settings.maxSize === undefined ? undefined : new Semaphore(settings.maxSize);
    this.permits = {
      statement: shared ?? new Semaphore(STATEMENT_CONNECTIONS),
      transaction: shared ?? new Semaphore(TRANSACTION_CONNECTIONS),
    };
  }

  get isInUse(): boolean {
    return this.users > 0;
  }

  async acquire(purpose: Purpose): Promise<Connection> {
    const permits = this.permits[purpose];
    this.users++;
    const turn = permits.acquire();
    if (turn) await this.waitFor(turn, permits);
    try {
      const connection = (await this.reuse()) ?? (await this.connector.open());
      this.busy.add(connection);
      return connection;
    } catch (error) {
      this.users--;
      permits.release();
      throw error;
    }
  }

  release(connection: Connection, purpose: Purpose): void {
    this.busy.delete(connection);
    if (connection.isBroken || this.isClosed) void connection.close();
    else this.keep(connection);
    this.users--;
    this.permits[purpose].release();
  }

  /** It can still be used afterwards, but keeps no connection. */
  async close(): Promise<void> {
    this.isClosed = true;
    clearInterval(this.sweeper);
    const connections = [...this.idle.splice(0).map(({ connection }) => connection), ...this.busy];
    await Promise.all(connections.map((connection) => connection.close()));
  }

  private keep(connection: Connection): void {
    this.idle.push({ connection, since: performance.now() });
    const { maxIdle } = this.settings;
    if (maxIdle > 0) this.sweeper ??= setInterval(() => this.sweep(), Math.min(maxIdle, 60_000)).unref();
  }

  private async waitFor(turn: Promise<void>, permits: Semaphore): Promise<void> {
    const { maxWait } = this.settings;
    if (maxWait === 0) return turn;
    if (await endsWithin(maxWait, turn)) return;
    this.users--;
    void turn.then(() => permits.release());
    throw connectionFailed(`No connection came free within ${maxWait} ms: raise maxPoolSize or maxWait`);
  }

  private async reuse(): Promise<Connection | undefined> {
    for (let entry = this.idle.pop(); entry; entry = this.idle.pop()) {
      const { connection, since } = entry;
      try {
        if (!connection.isBroken && performance.now() - since > TRUSTED_IDLE_MS) {
          await this.connector.test(connection);
        }
        if (!connection.isBroken) return connection;
      } catch {
        // The others have been idle for longer still.
        for (const other of this.idle.splice(0)) void other.connection.close();
      }
      void connection.close();
    }
    return undefined;
  }

  private sweep(): void {
    const { minSize, maxIdle } = this.settings;
    while (this.idle.length > minSize && performance.now() - this.idle[0]!.since >= maxIdle) {
      void this.idle.shift()!.connection.close();
    }
  }
}
