import type { BuildContext } from '../../../engine/spec/context.ts';
import { ConfigError } from '../../../engine/spec/element.ts';
import type { Dialect, Target } from '../drivers/driver.ts';
import type { Address } from './jdbc-url.ts';
import { type Take, tlsSettings } from './tls-settings.ts';

const DEFAULT_CONNECT_TIMEOUT_MS = 30_000;

/** The parameters that each driver reads from `Target.options`. */
const DRIVER_OPTIONS: Readonly<Record<Dialect['name'], readonly string[]>> = {
  MySQL: [
    ...['servertimezone', 'connectiontimezone', 'tinyint1isbit', 'zerodatetimebehavior', 'useaffectedrows'],
    ...['usecompression', 'sessionvariables', 'allowmultiqueries'],
  ],
  PostgreSQL: ['currentschema', 'applicationname', 'options', 'preparethreshold'],
  SQLite: ['busy_timeout', 'foreign_keys', 'journal_mode', 'synchronous', 'mode', 'cache'],
  'SQL Server': ['instancename', 'instance', 'domain', 'applicationname', 'applicationintent'],
  Oracle: [],
};

/** They tune a Java driver, or ask for what Hinny always does. */
const JAVA_TUNING = new RegExp(
  '^(autoreconnect.*|maxreconnects|failoverreadonly|useunicode|characterencoding|charactersetresults|charset|' +
    'rewritebatched.*|.*prepstmt.*|usecursorfetch|default(row)?fetchsize|defaultrowprefetch|tcpkeepalive|' +
    'uselegacydatetimecode|usejdbccomplianttimezoneshift|usetimezone|allowpublickeyretrieval|stringtype|' +
    'selectmethod|responsebuffering|sendstringparametersasunicode|noaccesstoprocedurebodies|escapesyntaxcallmode)$',
);
const ABOUT_SECURITY =
  /ssl|tls|crypt|cert|store|wallet|auth|secur|gss|kerberos|token|cipher|binding|readonly/;

export type Warn = (message: string) => void;

interface Login {
  readonly user?: string | undefined;
  readonly password?: string | undefined;
  readonly connectTimeout?: number | undefined;
}

/** `warn` is told of each parameter that has no effect. One that concerns security is refused instead. */
export function targetOf(
  address: Address,
  login: Login,
  { project, runtime }: BuildContext,
  warn: Warn,
): Target {
  const { dialect } = address;
  const options = new Map(address.parameters.map(([name, value]) => [name.toLowerCase(), value]));
  const understood = new Set(DRIVER_OPTIONS[dialect.name]);
  const take: Take = (name) => {
    understood.add(name);
    return options.get(name);
  };
  for (const [name, value] of options) if (name.includes('password')) runtime.secrets.add(value);
  const [user, username, password] = ['user', 'username', 'password'].map(take);
  const [databaseName, database] = ['databasename', 'database'].map(take);
  const [serverName, portNumber] = ['servername', 'portnumber'].map(take);
  const isFile = dialect.name === 'SQLite' && address.database !== ':memory:';
  const target: Target = {
    dialect,
    host: serverName ?? address.host,
    port: address.port ?? (portNumber ? Number(portNumber) : undefined),
    database: isFile ? project.localPath(address.database!) : (address.database ?? databaseName ?? database),
    user: user ?? username ?? login.user,
    password: password ?? login.password,
    tls: tlsSettings(dialect, take, (path) => project.localPath(path)),
    connectTimeout: connectTimeout(dialect, take) || login.connectTimeout || DEFAULT_CONNECT_TIMEOUT_MS,
    options,
  };
  for (const [name, value] of address.parameters) {
    const key = name.toLowerCase();
    if (understood.has(key) || JAVA_TUNING.test(key)) continue;
    if (ABOUT_SECURITY.test(key) && value !== 'false') throw unsupportedSecurity(name);
    warn(`The connection parameter "${name}" has no effect in Hinny: remove it`);
  }
  return target;
}

/** Without the login, for messages. */
export function describeTarget({ dialect, host, port, database }: Target): string {
  const server = port === undefined ? host : `${host}:${port}`;
  return `${dialect.name} at ${[server, database].filter(Boolean).join('/')}`;
}

function connectTimeout({ name }: Dialect, take: Take): number {
  const [connect, login] = ['connecttimeout', 'logintimeout'].map(take);
  if (connect) return Number(connect) * (name === 'MySQL' ? 1 : 1000);
  return Number(login ?? 0) * 1000;
}

function unsupportedSecurity(name: string): ConfigError {
  const advice = /store/i.test(name)
    ? 'export the certificates as PEM files, and name them in sslrootcert, sslcert and sslkey'
    : 'log in with a user and password, and choose TLS with sslmode';
  return new ConfigError(`The connection parameter "${name}" is not supported: ${advice}`, {
    code: 'unsupported',
  });
}
