import type { Query } from './connections.ts';

const ENTRY = 'coalesce(long_key, place) AS key, value, updated_at';

/** Hops along the index from one name to the next, so the cost does not grow with the rows. */
function distinct(table: string, column: string): string {
  const first = (condition: string): string =>
    `(SELECT ${column} FROM ${table} WHERE ${condition} AND ${column} < $1 || '\\xff'::bytea ORDER BY 1 LIMIT 1)`;
  return `WITH RECURSIVE found (found_name) AS (
      SELECT ${first(`${column} >= $1::bytea`)}
      UNION ALL SELECT ${first(`${column} > found_name`)} FROM found WHERE found_name IS NOT NULL)
    SELECT found_name AS name FROM found WHERE found_name IS NOT NULL`;
}

const TEXTS = {
  commit: 'SELECT apply_commits($1, $2, $3, $4, $5, $6, $7, $8) AS refused',
  get: `SELECT ${ENTRY} FROM entries WHERE space = $1 AND place = $2`,
  scan: `SELECT ${ENTRY} FROM entries WHERE space = $1 AND place >= $2 ORDER BY place LIMIT $3`,
  count: 'SELECT count(*) FROM entries WHERE space = $1',
  spaces: distinct('entries', 'space'),
  counters: 'SELECT name, amount FROM counters WHERE counter_group = $1',
  counterGroups: distinct('counters', 'counter_group'),
  claim: 'SELECT id, value FROM claim($1, $2, $3, $4) ORDER BY id',
  peek: 'SELECT id, value FROM queue_items WHERE queue = $1 AND id > $2 ORDER BY id LIMIT $3',
  depth: 'SELECT count(*) FROM queue_items WHERE queue = $1',
  queues: distinct('queue_items', 'queue'),
  acquire: 'SELECT acquire($1, $2, $3) AS acquired',
  nodes: `SELECT node AS id, host, pid, started_at,
      ARRAY(SELECT name FROM leases WHERE session = sessions.id ORDER BY name) AS leases
    FROM sessions WHERE runs AND NOT has_ended(sessions.id) ORDER BY started_at, node`,
};

export type QueryName = keyof typeof TEXTS;

export function queryNamed(name: QueryName): Query {
  return { name, text: TEXTS[name] };
}
