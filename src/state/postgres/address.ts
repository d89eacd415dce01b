import { createHash } from 'node:crypto';
import { StateUnavailable } from '../store.ts';

export const SCHEMA_PREFIX = 'hinny_';

const DEFAULT_TIMEOUT_SECONDS = 8;
const LONGEST_TIMEOUT_SECONDS = 3600;
/** PostgreSQL cuts a longer name short, which could join two apps. */
const LONGEST_SCHEMA_BYTES = 63;

/** What a `postgres://` URL says. `app` and `timeout` are Hinny's own parameters; the rest is the driver's. */
export interface Address {
  readonly connectionString: string;
  /** For messages: it has no password in it. */
  readonly label: string;
  readonly app: string | undefined;
  /** How long a node may be silent before PostgreSQL ends its session. */
  readonly timeoutMs: number;
}

export function parseAddress(location: string): Address {
  const url = URL.canParse(location) ? new URL(location) : undefined;
  // An "@" further on means that a password has a bare "/", "?" or "#" in it, and would be shown as the host.
  if (!url || `${url.pathname || url.search}${url.hash}`.includes('@')) {
    throw new StateUnavailable(
      'The state URL is not valid. Write postgres://USER:PASSWORD@HOST:PORT/DATABASE, and percent-encode ' +
        'any "/", "?" or "#" in the password, or give it in PGPASSWORD',
    );
  }
  const app = url.searchParams.get('app') || undefined;
  const seconds = Number(url.searchParams.get('timeout') ?? DEFAULT_TIMEOUT_SECONDS);
  if (!(seconds >= 1 && seconds <= LONGEST_TIMEOUT_SECONDS)) {
    throw new StateUnavailable(
      `"timeout" in the state URL is a number of seconds, from 1 to ${LONGEST_TIMEOUT_SECONDS}`,
    );
  }
  url.searchParams.delete('app');
  url.searchParams.delete('timeout');
  const label = `postgres://${url.host}${url.pathname}`;
  return { connectionString: url.href, label, app, timeoutMs: Math.round(seconds * 1000) };
}

export function schemaOf(app: string): string {
  const name = Buffer.from(SCHEMA_PREFIX + app);
  if (name.length <= LONGEST_SCHEMA_BYTES) return name.toString();
  const digest = createHash('sha256').update(app).digest('hex').slice(0, 16);
  return `${SCHEMA_PREFIX}${app.replace(/[^\w-]/g, '').slice(0, 40)}_${digest}`;
}
