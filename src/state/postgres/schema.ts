import type Pg from 'pg';
import { StateUnavailable } from '../store.ts';
import { SCHEMA_PREFIX, schemaOf } from './address.ts';
import { quoted } from './connections.ts';
import { ROUTINES } from './routines.ts';

/** Queues and counters are small and change all the time, so they are vacuumed early. */
const BUSY = 'WITH (autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_cost_delay = 0)';

/** Names are bytes, so that neither the database's encoding nor its collation matters. */
const TABLES = `
  CREATE TABLE about (format int NOT NULL, app bytea NOT NULL, flows bytea[] NOT NULL DEFAULT '{}');
  CREATE TABLE sessions (
    id bigint PRIMARY KEY, runs boolean NOT NULL,
    node text NOT NULL, host text NOT NULL, pid int NOT NULL, started_at bigint NOT NULL,
    joined_at timestamptz NOT NULL);
  CREATE TABLE leases (
    name bytea PRIMARY KEY, session bigint NOT NULL REFERENCES sessions ON DELETE CASCADE,
    token bigint NOT NULL) ${BUSY};
  CREATE TABLE entries (
    space bytea, place bytea, long_key bytea, value bytea NOT NULL, updated_at bigint NOT NULL,
    PRIMARY KEY (space, place)) ${BUSY};
  CREATE TABLE counters (
    counter_group bytea, name bytea, amount bigint NOT NULL, PRIMARY KEY (counter_group, name)) ${BUSY};
  CREATE TABLE queue_items (
    queue bytea, id bigint GENERATED ALWAYS AS IDENTITY, value bytea NOT NULL,
    session bigint REFERENCES sessions ON DELETE SET NULL, token bigint,
    PRIMARY KEY (queue, id)) ${BUSY};
  CREATE INDEX unclaimed ON queue_items (queue, id) WHERE session IS NULL;
  CREATE INDEX claimed ON queue_items (session) WHERE session IS NOT NULL;
  ALTER TABLE entries ALTER value SET STORAGE EXTERNAL;
  ALTER TABLE queue_items ALTER value SET STORAGE EXTERNAL;`;

/** Entry N takes format N to N + 1. Never change one that has been released: add another. */
const MIGRATIONS: readonly string[] = [TABLES + ROUTINES];

/** Brings an app's schema up to date, one process at a time. Resolves to whether there was no state before. */
export async function migrate(client: Pg.Client, app: string, label: string): Promise<boolean> {
  const schema = schemaOf(app);
  await client.query('BEGIN');
  await client.query('SELECT pg_advisory_xact_lock(hashtextextended($1, 0))', [schema]);
  const format = await formatOf(client, schema);
  if (format > MIGRATIONS.length) {
    throw new StateUnavailable(
      `${label} has state format ${format}, and this Hinny knows formats up to ${MIGRATIONS.length}: upgrade Hinny`,
    );
  }
  if (format < MIGRATIONS.length) {
    // "IF NOT EXISTS" would need the right to create schemas even where an administrator has made this one.
    const { rowCount } = await client.query('SELECT FROM pg_namespace WHERE nspname = $1', [schema]);
    if (rowCount === 0) await client.query(`CREATE SCHEMA ${quoted(schema)}`);
    await client.query(`SET LOCAL search_path = ${quoted(schema)}`);
    for (const migration of MIGRATIONS.slice(format)) await client.query(migration);
    if (format === 0) await client.query('INSERT INTO about VALUES (0, $1)', [Buffer.from(app)]);
    await client.query('UPDATE about SET format = $1', [MIGRATIONS.length]);
  }
  await client.query('COMMIT');
  return format === 0;
}

/** Notes an app's flows. Unless `force`, it resolves to false if none of them is one that it had before. */
export async function noteFlows(
  client: Pg.Client,
  app: string,
  flows: readonly string[],
  force: boolean,
): Promise<boolean> {
  const { rowCount } = await client.query(
    `UPDATE ${quoted(schemaOf(app))}.about SET flows = $1 WHERE $2 OR flows = '{}' OR flows && $1`,
    [flows.map((flow) => Buffer.from(flow)), force],
  );
  return rowCount === 1;
}

/** The apps that keep their state in the database, and that this user may read. */
export async function appsIn(client: Pg.Client): Promise<string[]> {
  const { rows } = await client.query(
    `SELECT schemaname FROM pg_tables WHERE tablename = 'about' AND starts_with(schemaname, $1)
     AND has_schema_privilege(schemaname, 'USAGE') ORDER BY 1`,
    [SCHEMA_PREFIX],
  );
  const apps: string[] = [];
  for (const { schemaname } of rows) {
    apps.push(String((await client.query(`SELECT app FROM ${quoted(schemaname)}.about`)).rows[0].app));
  }
  return apps;
}

async function formatOf(client: Pg.Client, schema: string): Promise<number> {
  const sql = "SELECT FROM pg_tables WHERE schemaname = $1 AND tablename = 'about'";
  if ((await client.query(sql, [schema])).rowCount === 0) return 0;
  return (await client.query(`SELECT format FROM ${quoted(schema)}.about`)).rows[0].format;
}
