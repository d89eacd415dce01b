import { Socket } from 'node:net';
import type Pg from 'pg';
import { onDemand } from '../../values/on-demand.ts';
import { StateUnavailable } from '../store.ts';
import type { Address } from './address.ts';

const pg = onDemand<typeof Pg>('pg');

const POOL_SIZE = 4;
/** A request is given up after this many time-outs, in case its connection alone has died. */
const TIMEOUTS_PER_REQUEST = 12;
const BIGINT_TYPE = 20;
/** The first with `idle_session_timeout`. */
const OLDEST_VERSION = 14;

/** A prepared statement. */
export interface Query {
  readonly name: string;
  readonly text: string;
}

export function quoted(name: string): string {
  return pg().escapeIdentifier(name);
}

/** Connections to the state database that are given up together. */
export class Connections {
  private readonly config: Pg.ClientConfig;
  private readonly schema: string;
  private readonly timeoutMs: number;
  private readonly sockets = new Set<Socket>();
  private readonly pool: Pg.Pool;
  private readonly configured = new WeakSet<Pg.ClientBase>();
  private readonly name: string;
  private isCut = false;

  /** `name` is what PostgreSQL shows as their `application_name`. */
  constructor({ connectionString, timeoutMs }: Address, schema: string, name: string) {
    this.schema = schema;
    this.name = name;
    this.timeoutMs = timeoutMs;
    const { types, Pool } = pg();
    this.config = {
      connectionString,
      keepAlive: true,
      keepAliveInitialDelayMillis: timeoutMs,
      stream: () => this.newSocket(),
      types: { getTypeParser: (type: number) => (type === BIGINT_TYPE ? Number : types.getTypeParser(type)) },
    };
    const query_timeout = TIMEOUTS_PER_REQUEST * timeoutMs;
    this.pool = new Pool({ ...this.config, max: POOL_SIZE, idleTimeoutMillis: 60_000, query_timeout });
    // The pool drops an idle connection that breaks, and a busy one's fault reaches its query.
    this.pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  }

  /** A connection outside the pool. PostgreSQL ends it once it has been silent for the time-out. */
  async connect(): Promise<Pg.Client> {
    const client = new (pg().Client)({ ...this.config, connectionTimeoutMillis: this.timeoutMs });
    await client.on('error', () => {}).connect();
    const { rows } = await client.query('SHOW server_version');
    if (Number.parseInt(rows[0].server_version, 10) < OLDEST_VERSION) {
      throw new Error(
        `it needs PostgreSQL ${OLDEST_VERSION} or later, and this is ${rows[0].server_version}`,
      );
    }
    await this.configure(client, this.timeoutMs);
    return client;
  }

  async query<Row>(query: Query, values: unknown[]): Promise<Row[]> {
    const client = await this.pool.connect();
    try {
      if (!this.configured.has(client)) await this.configure(client, 0);
      const { rows } = await client.query({ ...query, values });
      client.release();
      return rows;
    } catch (error) {
      client.release(true);
      throw error;
    }
  }

  /** Ends them all at once, without waiting for a server that may never answer. Their queries reject. */
  cut(): void {
    this.isCut = true;
    for (const socket of this.sockets) socket.destroy();
  }

  private newSocket(): Socket {
    const socket = new Socket();
    this.sockets.add(socket.once('close', () => this.sockets.delete(socket)));
    // The pool still connects for the queries that were waiting in it.
    if (this.isCut) process.nextTick(() => socket.destroy());
    return socket;
  }

  /** Plans are made once, perhaps while a table is empty, so they are steered to the indexes. */
  private async configure(client: Pg.ClientBase, idleTimeoutMs: number): Promise<void> {
    await client.query(`
      SET search_path = ${quoted(this.schema)};
      SET application_name = ${pg().escapeLiteral(this.name)};
      SET idle_session_timeout = ${idleTimeoutMs};
      SET idle_in_transaction_session_timeout = ${this.timeoutMs};
      SET default_transaction_isolation = 'read committed';
      SET plan_cache_mode = force_generic_plan;
      SET enable_seqscan = off;
      SET enable_bitmapscan = off;
      SET jit = off;
      SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`);
    this.configured.add(client);
  }
}

export function unusable({ label }: Address, error: unknown): StateUnavailable {
  if (error instanceof StateUnavailable) return error;
  // A host with several addresses fails with an error that has only a code.
  const { message, code } = error as NodeJS.ErrnoException;
  return new StateUnavailable(`The state in ${label} cannot be used: ${message || code}`, { cause: error });
}
