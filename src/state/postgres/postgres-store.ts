import { DataError } from '../../values/data-error.ts';
import type { Clock } from '../clock.ts';
import { conflictOver } from '../conflicts.ts';
import { QueueWatchers } from '../queue-watchers.ts';
import type {
  Change,
  Claim,
  Entry,
  Lease,
  NodeInfo,
  OpenOptions,
  QueueItem,
  ScanOptions,
  StateStore,
} from '../store.ts';
import { thisNode } from '../this-node.ts';
import type { Address } from './address.ts';
import { columnsOf, type Fenced, type Operation, placeOf } from './change-rows.ts';
import { Committer, sizeOf } from './committer.ts';
import { unusable } from './connections.ts';
import { Membership } from './membership.ts';
import { type QueryName, queryNamed } from './queries.ts';
import { newToken, type Session } from './session.ts';

/** A value is read as hexadecimal text, and Node's strings end at 512 MiB. */
const LARGEST_VALUE_MIB = 200;
const MOST_CLAIMED = 2 ** 31 - 1;

interface EntryRow {
  readonly key: Buffer;
  readonly value: Buffer;
  readonly updated_at: number;
}

interface NodeRow extends Pick<NodeInfo, 'id' | 'host' | 'pid'> {
  readonly started_at: number;
  readonly leases: Buffer[];
}

export class PostgresStore implements StateStore {
  readonly nodeId: string;
  readonly app: string;
  readonly isShared = true;
  private readonly address: Address;
  private readonly clock: Clock;
  private readonly membership: Membership;
  private readonly watchers = new QueueWatchers();
  private readonly beforeCommit: OpenOptions['beforeCommit'];
  private readonly committer = new Committer(
    (commits) => this.send(commits),
    (queues) => this.watchers.notify(queues),
  );
  /** What tells the holder of each lease of the current session that it is lost. */
  private readonly leases = new Set<AbortController>();
  private readonly guarded = new WeakSet<Session>();

  constructor(address: Address, app: string, { clock, purpose, beforeCommit, warn = () => {} }: OpenOptions) {
    this.beforeCommit = beforeCommit;
    const identity = thisNode(clock.now());
    this.nodeId = identity.id;
    this.app = app;
    this.address = address;
    this.clock = clock;
    const watchedQueues = (): string[] => this.watchers.queues;
    const onFilled = (queues: string[]): void => this.watchers.notify(queues);
    this.membership = new Membership({ address, app, identity, purpose, watchedQueues, onFilled }, warn);
  }

  join(): Promise<void> {
    return this.membership.join();
  }

  async commit(changes: readonly Change[]): Promise<void> {
    if (changes.length === 0) return;
    for (const change of changes) {
      if (change.kind === 'hold' && change.lease.lost.aborted) throw conflictOver(change);
      if (sizeOf(change) > LARGEST_VALUE_MIB << 20) {
        throw new DataError(`State in PostgreSQL takes no value larger than ${LARGEST_VALUE_MIB} MiB`);
      }
    }
    this.beforeCommit?.();
    return this.committer.commit(changes);
  }

  async get(space: string, key: string): Promise<Entry | undefined> {
    const [row] = await this.query<EntryRow>('get', space, placeOf(key));
    return row && toEntry(row);
  }

  async scan(space: string, { after, limit }: ScanOptions = {}): Promise<Entry[]> {
    const from = after === undefined ? Buffer.alloc(0) : Buffer.concat([placeOf(after), Buffer.alloc(1)]);
    return (await this.query<EntryRow>('scan', space, from, limit)).map(toEntry);
  }

  async count(space: string): Promise<number> {
    return (await this.query<{ count: number }>('count', space))[0]!.count;
  }

  spaces(prefix: string): Promise<string[]> {
    return this.names('spaces', prefix);
  }

  async counters(group: string): Promise<Map<string, number>> {
    const rows = await this.query<{ name: Buffer; amount: number }>('counters', group);
    return new Map(rows.map(({ name, amount }) => [name.toString(), amount]));
  }

  counterGroups(prefix: string): Promise<string[]> {
    return this.names('counterGroups', prefix);
  }

  async claim(queue: string, limit: number): Promise<Fenced<Claim>[]> {
    const session = this.membership.current;
    const token = newToken();
    const claiming = this.query<QueueItem>('claim', queue, Math.min(limit, MOST_CLAIMED), session.id, token);
    return (await orEnd(session, claiming)).map(({ id, value }) => ({ queue, id, value, token }));
  }

  release(claim: Claim): Promise<void> {
    return this.giveUp({ kind: 'release-claim', claim });
  }

  peek(queue: string, afterId: number, limit: number): Promise<QueueItem[]> {
    return this.query('peek', queue, afterId, limit);
  }

  async depth(queue: string): Promise<number> {
    return (await this.query<{ count: number }>('depth', queue))[0]!.count;
  }

  queues(prefix: string): Promise<string[]> {
    return this.names('queues', prefix);
  }

  watch(queue: string, listener: () => void): () => void {
    return this.watchers.add(queue, listener);
  }

  async acquire(name: string): Promise<Lease | undefined> {
    const session = this.membership.current;
    const token = newToken();
    const [row] = await orEnd(session, this.query<{ acquired: boolean }>('acquire', name, session.id, token));
    if (!row!.acquired || session.ended.aborted) return undefined;
    const loss = this.lossWith(session);
    const release = async (): Promise<void> => {
      if (loss.signal.aborted) return;
      this.leases.delete(loss);
      loss.abort('released');
      await this.giveUp({ kind: 'release-lease', lease });
    };
    const lease: Fenced<Lease> = { name, token, lost: loss.signal, release };
    return lease;
  }

  async nodes(): Promise<NodeInfo[]> {
    return (await this.query<NodeRow>('nodes')).map(({ started_at, leases, ...node }) => ({
      ...node,
      startedAt: started_at,
      leases: leases.map(String),
    }));
  }

  async isReachable(): Promise<boolean> {
    return this.membership.isJoined;
  }

  async close(): Promise<void> {
    await this.committer.flushed();
    await this.membership.leave();
  }

  /** One listener serves all of a session's leases, of which there may be many. */
  private lossWith(session: Session): AbortController {
    const loss = new AbortController();
    this.leases.add(loss);
    if (this.guarded.has(session)) return loss;
    this.guarded.add(session);
    session.ended.addEventListener('abort', () => {
      for (const each of this.leases) each.abort('lost');
      this.leases.clear();
    });
    return loss;
  }

  /** What a session held has gone with it, so there is nothing to report if this fails. */
  private async giveUp(release: Operation): Promise<void> {
    if (!this.membership.isJoined) return;
    await orEnd(this.membership.current, this.committer.commit([release])).catch(() => {});
  }

  private async send(commits: (readonly Operation[])[]): Promise<number[]> {
    const rows = await this.query<{ refused: number }>('commit', ...columnsOf(commits, this.clock.now()));
    return rows.map(({ refused }) => refused);
  }

  private async names(query: QueryName, prefix: string): Promise<string[]> {
    return (await this.query<{ name: Buffer }>(query, prefix)).map(({ name }) => name.toString());
  }

  /** Text is sent as bytes, which is how names are kept. */
  private async query<Row>(name: QueryName, ...values: unknown[]): Promise<Row[]> {
    const { connections, ended } = this.membership.current;
    const parameters = values.map((value) => (typeof value === 'string' ? Buffer.from(value) : value));
    try {
      return await connections.query<Row>(queryNamed(name), parameters);
    } catch (error) {
      throw unusable(this.address, ended.reason ?? error);
    }
  }
}

/** If taking or giving up something fails, the session may hold it unawares. Ending the session frees it. */
async function orEnd<T>(session: Session, request: Promise<T>): Promise<T> {
  try {
    return await request;
  } catch (error) {
    session.end(error);
    throw error;
  }
}

function toEntry(row: EntryRow): Entry {
  return { key: row.key.toString(), value: row.value, updatedAt: row.updated_at };
}
