import type { Clock } from '../clock.ts';
import { QueueWatchers } from '../queue-watchers.ts';
import {
  type Change,
  type Claim,
  type Entry,
  type Lease,
  type NodeInfo,
  type OpenOptions,
  type QueueItem,
  type ScanOptions,
  StateConflict,
  type StateStore,
  StateUnavailable,
} from '../store.ts';
import { applyChanges, isConditional } from './apply-change.ts';
import { Claims, itemsAfter } from './claims.ts';
import { type Blob, bufferOf, type Connection } from './connection.ts';
import type { Owner } from './owner.ts';

const OUTSIDE_CHANGE_CHECK_MS = 250;

interface PendingCommit {
  readonly changes: readonly Change[];
  resolve(): void;
  reject(error: unknown): void;
}

interface EntryRow {
  readonly key: Blob;
  readonly value: Blob;
  readonly updated_at: number;
}

export class SqliteStore implements StateStore {
  readonly nodeId: string;
  readonly app: string | undefined;
  readonly isShared = false;
  private readonly connection: Connection;
  private readonly path: string;
  private readonly clock: Clock;
  private readonly beforeCommit: OpenOptions['beforeCommit'];
  private readonly owner: Owner;
  private readonly claims: Claims;
  private readonly watchers = new QueueWatchers();
  private readonly outsideChangeTimer: NodeJS.Timeout;
  private pending: PendingCommit[] = [];
  private dataVersion: number;
  private closed = false;

  constructor(connection: Connection, path: string, { clock, beforeCommit }: OpenOptions, owner: Owner) {
    this.connection = connection;
    this.path = path;
    this.clock = clock;
    this.beforeCommit = beforeCommit;
    this.owner = owner;
    this.nodeId = owner.id;
    this.app = owner.app;
    this.claims = new Claims(connection);
    this.dataVersion = this.readDataVersion();
    this.outsideChangeTimer = setInterval(() => this.noticeOutsideChanges(), OUTSIDE_CHANGE_CHECK_MS).unref();
  }

  commit(changes: readonly Change[]): Promise<void> {
    if (changes.length === 0) return Promise.resolve();
    return new Promise((resolve, reject) => {
      // Whatever else asks to commit in this turn of the event loop shares the sync.
      if (this.pending.length === 0) setImmediate(() => this.flush());
      this.pending.push({ changes, resolve, reject });
    });
  }

  async get(space: string, key: string): Promise<Entry | undefined> {
    const sql = 'SELECT key, value, updated_at FROM entries WHERE space = ? AND key = ?';
    const row = this.guarded(() => this.connection.first<EntryRow>(sql, space, Buffer.from(key)));
    return row && toEntry(row);
  }

  async scan(space: string, { after, limit = -1 }: ScanOptions = {}): Promise<Entry[]> {
    const sql = `SELECT key, value, updated_at FROM entries
                 WHERE space = ? AND key ${after === undefined ? '>=' : '>'} ?
                 ORDER BY key LIMIT CAST(? AS INTEGER)`;
    const rows = this.guarded(() =>
      this.connection.all<EntryRow>(sql, space, Buffer.from(after ?? ''), limit),
    );
    return rows.map(toEntry);
  }

  async count(space: string): Promise<number> {
    return this.countOf('SELECT count(*) AS count FROM entries WHERE space = ?', space);
  }

  async spaces(prefix: string): Promise<string[]> {
    return this.distinct('entries', 'space', prefix);
  }

  async counters(group: string): Promise<Map<string, number>> {
    const sql = 'SELECT name, amount FROM counters WHERE counter_group = ?';
    const rows = this.guarded(() => this.connection.all<{ name: string; amount: number }>(sql, group));
    return new Map(rows.map(({ name, amount }) => [name, amount]));
  }

  async counterGroups(prefix: string): Promise<string[]> {
    return this.distinct('counters', 'counter_group', prefix);
  }

  async claim(queue: string, limit: number): Promise<Claim[]> {
    return this.guarded(() => this.claims.take(queue, limit));
  }

  async release(claim: Claim): Promise<void> {
    this.claims.giveBack(claim);
    this.watchers.notify([claim.queue]);
  }

  async peek(queue: string, afterId: number, limit: number): Promise<QueueItem[]> {
    return this.guarded(() => itemsAfter(this.connection, queue, afterId, limit));
  }

  async depth(queue: string): Promise<number> {
    return this.countOf('SELECT count(*) AS count FROM queue_items WHERE queue = ?', queue);
  }

  async queues(prefix: string): Promise<string[]> {
    return this.distinct('queue_items', 'queue', prefix);
  }

  watch(queue: string, listener: () => void): () => void {
    return this.watchers.add(queue, listener);
  }

  async acquire(name: string): Promise<Lease | undefined> {
    if (!this.owner.take(name)) return undefined;
    const loss = new AbortController();
    const release = async (): Promise<void> => {
      if (loss.signal.aborted) return;
      if (this.pending.some(({ changes }) => changes.some((change) => holds(change, name)))) this.flush();
      this.owner.drop(name);
      loss.abort('released');
    };
    return { name, lost: loss.signal, release };
  }

  async nodes(): Promise<NodeInfo[]> {
    return this.guarded(() => this.owner.nodes());
  }

  async isReachable(): Promise<boolean> {
    try {
      this.guarded(() => this.readDataVersion());
      return true;
    } catch {
      return false;
    }
  }

  async close(): Promise<void> {
    if (this.closed) return;
    this.flush();
    this.closed = true;
    clearInterval(this.outsideChangeTimer);
    this.connection.close();
    this.owner.moveOut();
  }

  private flush(): void {
    this.beforeCommit?.();
    const group = this.pending;
    if (group.length === 0) return;
    this.pending = [];
    let applied: PendingCommit[];
    try {
      applied = this.guarded(() => this.connection.transaction(() => this.applyGroup(group)));
    } catch (error) {
      for (const commit of group) commit.reject(error);
      return;
    }
    const filled = new Set<string>();
    for (const commit of applied) {
      for (const change of commit.changes) {
        if (change.kind === 'enqueue') filled.add(change.queue);
        else if (change.kind === 'purge') this.claims.forget(change.queue);
      }
      commit.resolve();
    }
    this.watchers.notify(filled);
  }

  /** Returns the commits that were applied. A conflict is rare, so only then is each one isolated. */
  private applyGroup(group: readonly PendingCommit[]): PendingCommit[] {
    const everything = group.length === 1 ? group[0]!.changes : group.flatMap((commit) => commit.changes);
    if (!this.conflictIn(everything)) return [...group];
    return group.filter((commit) => {
      const conflict = this.conflictIn(commit.changes);
      if (conflict) commit.reject(conflict);
      return !conflict;
    });
  }

  /** Applies the changes, or none of them if there is a conflict, which it returns. */
  private conflictIn(changes: readonly Change[]): StateConflict | undefined {
    const now = this.clock.now();
    const mayConflict = changes.some(isConditional);
    if (mayConflict) this.connection.exec('SAVEPOINT changes');
    try {
      applyChanges(this.connection, changes, now);
    } catch (error) {
      if (!(error instanceof StateConflict)) throw error;
      this.connection.exec('ROLLBACK TO changes; RELEASE changes');
      return error;
    }
    if (mayConflict) this.connection.exec('RELEASE changes');
    return undefined;
  }

  private noticeOutsideChanges(): void {
    if (this.watchers.isEmpty) return;
    try {
      const version = this.readDataVersion();
      if (version === this.dataVersion) return;
      this.dataVersion = version;
    } catch {
      // The watchers will meet the same fault when they claim, and report it.
    }
    this.watchers.notify();
  }

  private readDataVersion(): number {
    return this.connection.first<{ data_version: number }>('PRAGMA data_version')!.data_version;
  }

  private countOf(sql: string, name: string): number {
    return this.guarded(() => this.connection.first<{ count: number }>(sql, name)!.count);
  }

  /** Hops along the index from one name to the next, so the cost does not grow with the rows. */
  private distinct(table: string, column: string, prefix: string): string[] {
    const next = (comparison: string, from: string): string | undefined => {
      const sql = `SELECT ${column} AS name FROM ${table} WHERE ${column} ${comparison} ? ORDER BY 1 LIMIT 1`;
      return this.guarded(() => this.connection.first<{ name: string }>(sql, from))?.name;
    };
    const names: string[] = [];
    for (let name = next('>=', prefix); name?.startsWith(prefix); name = next('>', name)) names.push(name);
    return names;
  }

  private guarded<T>(work: () => T): T {
    if (this.closed) throw new StateUnavailable(`The state in ${this.path} has been closed`);
    try {
      return work();
    } catch (error) {
      throw unusable(this.path, error);
    }
  }
}

export function unusable(path: string, error: unknown): StateUnavailable {
  if (error instanceof StateUnavailable) return error;
  return new StateUnavailable(`The state in ${path} cannot be used: ${(error as Error).message}`, {
    cause: error,
  });
}

function toEntry(row: EntryRow): Entry {
  return { key: bufferOf(row.key).toString(), value: bufferOf(row.value), updatedAt: row.updated_at };
}

function holds(change: Change, lease: string): boolean {
  return change.kind === 'hold' && change.lease.name === lease;
}
