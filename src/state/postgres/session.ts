import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type Pg from 'pg';
import { type OpenOptions, StateUnavailable, TRANSIENT_PREFIX } from '../store.ts';
import type { NodeIdentity } from '../this-node.ts';
import { type Address, schemaOf } from './address.ts';
import { Connections, type Query } from './connections.ts';

const BEAT_MS = 200;
/** A timer this late shows that the fault was not in the network. */
const STALL_MS = 500;
const STALL_ADVICE = 'if a step takes that long, add ?timeout=SECONDS to the URL';

/** Trying for the lock is far cheaper than reading `pg_locks`, which `clear_sessions` then does. */
const BEAT: Query = {
  name: 'beat',
  text: `SELECT EXISTS (SELECT FROM sessions WHERE id <> $1 AND pg_try_advisory_xact_lock_shared(id)) AS ended,
    ARRAY(SELECT n::int - 1 FROM unnest($2::bytea[]) WITH ORDINALITY AS watched (name, n)
      WHERE (SELECT min(id) FROM queue_items WHERE queue = name AND session IS NULL) IS NOT NULL) AS filled`,
};
const CLEAR: Query = { name: 'clear', text: 'SELECT clear_sessions($1)' };

export interface SessionSettings {
  readonly address: Address;
  readonly app: string;
  readonly identity: NodeIdentity;
  readonly purpose: OpenOptions['purpose'];
  watchedQueues(): string[];
  /** Told of the watched queues that have unclaimed items. */
  onFilled(queues: string[]): void;
}

/** Unique enough, and exact as a JavaScript number. */
export function newToken(): number {
  return randomInt(2 ** 48 - 1);
}

/**
 * A node's membership of the cluster: one PostgreSQL session that holds an advisory lock. PostgreSQL ends it
 * when the node dies or falls silent, and its leases and claims end with it.
 */
export class Session {
  readonly id = newToken();
  readonly connections: Connections;
  private readonly settings: SessionSettings;
  private readonly ending = new AbortController();
  private deadline: NodeJS.Timeout | undefined = undefined;
  private clearing = false;

  constructor(settings: SessionSettings) {
    this.settings = settings;
    this.connections = new Connections(settings.address, schemaOf(settings.app), `hinny ${this.id}`);
  }

  /** Its reason is the error that ended it. */
  get ended(): AbortSignal {
    return this.ending.signal;
  }

  /** `isStart` tells a node that starts from one that comes back after losing its session. */
  async begin(isStart: boolean): Promise<void> {
    const { identity, purpose, app, address } = this.settings;
    const { id, host, pid, startedAt } = identity;
    const runs = purpose === 'run';
    const transient = runs && isStart ? Buffer.from(TRANSIENT_PREFIX) : null;
    try {
      const client = await this.connections.connect();
      client.on('error', (error) => this.end(error));
      // Joining may have to wait out a node that has stalled.
      this.endAt(performance.now() + 3 * address.timeoutMs);
      const { rows } = await client.query(
        'SELECT begin_session(ROW($1, $2, $3, $4, $5, $6, now()), $7, $8) AS begun',
        [this.id, runs, id, host, pid, startedAt, purpose, transient],
      );
      if (!rows[0].begun) {
        const other = runs ? 'A hinny command is moving' : 'Another Hinny process is running on';
        const advice = runs ? 'Try again when it has ended' : 'Stop every node first';
        throw new StateUnavailable(`${other} the state of "${app}" in ${address.label}. ${advice}`);
      }
      this.endAt(performance.now() + address.timeoutMs);
      this.beat(client).catch((error) => this.end(error));
    } catch (error) {
      this.end(error);
      throw this.ended.reason;
    }
  }

  end(reason: unknown): void {
    clearTimeout(this.deadline);
    this.ending.abort(reason);
    this.connections.cut();
  }

  /** Frees its leases and claims now, where other nodes would need a moment to notice. */
  async leave(): Promise<void> {
    if (!this.ended.aborted) await this.connections.query(CLEAR, [this.id]).catch(() => {});
  }

  private async beat(client: Pg.Client): Promise<void> {
    const { watchedQueues, onFilled, address } = this.settings;
    while (!this.ended.aborted) {
      const sentAt = performance.now();
      const queues = watchedQueues();
      const values = [this.id, queues.map((queue) => Buffer.from(queue))];
      const { rows } = await client.query<{ ended: boolean; filled: number[] }>({ ...BEAT, values });
      // PostgreSQL counts from later than this, so the node gives up its leases before it loses them.
      this.endAt(sentAt + address.timeoutMs);
      if (rows[0]!.ended) void this.clearEnded();
      onFilled(rows[0]!.filled.map((index) => queues[index]!));
      await sleep(BEAT_MS, undefined, { signal: this.ended });
    }
  }

  private endAt(time: number): void {
    clearTimeout(this.deadline);
    if (this.ended.aborted) return;
    const giveUp = (): void => {
      const silence = `no contact for ${this.settings.address.timeoutMs / 1000} s`;
      const wasStalled = performance.now() - time > STALL_MS;
      this.end(
        new Error(wasStalled ? `${silence}, as this process was paused or busy (${STALL_ADVICE})` : silence),
      );
    };
    this.deadline = setTimeout(giveUp, time - performance.now());
  }

  /** It may wait for a commit, so it must not hold up the beats. If it fails, the next beat tries again. */
  private async clearEnded(): Promise<void> {
    if (this.clearing) return;
    this.clearing = true;
    await this.connections.query(CLEAR, [null]).catch(() => {});
    this.clearing = false;
  }
}
