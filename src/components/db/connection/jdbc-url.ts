import { percentDecoded } from '../../../engine/settings/percent-decoding.ts';
import { ConfigError } from '../../../engine/spec/element.ts';
import { MYSQL, ORACLE, POSTGRES, SQL_SERVER, SQLITE } from '../drivers/dialects.ts';
import type { Dialect } from '../drivers/driver.ts';

/** What a JDBC URL, or a vendor's connection element, says. */
export interface Address {
  readonly dialect: Dialect;
  readonly host: string;
  readonly port?: number | undefined;
  readonly database?: string | undefined;
  readonly parameters: readonly (readonly [name: string, value: string])[];
}

const SERVER_URL = /^(?:\/\/(?:([^/?]*)@)?([^/?]*)\/?)?([^?]*)(?:\?(.*))?$/s;
const HOST_AND_PORT = /^(?:\[([^\]]+)\]|([^:]*))(?::(\d*))?$/;
/** A value in braces may hold semicolons, and a closing brace that is doubled. */
const SQL_SERVER_PROPERTY = /([^;=]+)=\s*(?:\{((?:[^}]|\}\})*)\}|([^;]*))/g;
const ORACLE_URL = /^(?:thin|oci8?):(?:([^/@]+)\/(?:"([^"]*)"|([^@]*)))?@(.+)$/is;

const PARSERS: Readonly<Record<string, (rest: string) => Address>> = {
  mysql: (rest) => serverAddress(MYSQL, rest),
  mariadb: (rest) => serverAddress(MYSQL, rest),
  postgresql: (rest) => serverAddress(POSTGRES, rest),
  sqlite: sqliteAddress,
  sqlserver: sqlServerAddress,
  'jtds:sqlserver': sqlServerAddress,
  oracle: oracleAddress,
};

/** The advice for a database that Hinny has no driver for. */
export const USE_ANOTHER_DATABASE =
  'Point it at MySQL, MariaDB, PostgreSQL, SQLite, SQL Server or Oracle, for instance with ' +
  '--set CONFIG_NAME.url=jdbc:sqlite:app.db';

/** No message repeats the URL, which may hold a password. */
export function parseJdbcUrl(url: string): Address {
  const [, scheme, rest = ''] = /^jdbc:((?:jtds:)?[\w-]+):(.*)$/is.exec(url.trim()) ?? [];
  if (!scheme) {
    throw invalid('must start with "jdbc:" and the kind of database, as in jdbc:postgresql://host/name');
  }
  if (Object.hasOwn(PARSERS, scheme.toLowerCase())) return PARSERS[scheme.toLowerCase()]!(rest);
  const message = `Hinny has no driver for jdbc:${scheme}. ${USE_ANOTHER_DATABASE}`;
  throw new ConfigError(message, { field: 'url', code: 'unsupported' });
}

/** People write parameters after the name in a `database` attribute, since Mule pastes it into a URL. */
export function withParameters(text: string): Pick<Address, 'database' | 'parameters'> {
  const [, name, query = ''] = /^([^?]*)(?:\?(.*))?$/s.exec(text)!;
  return { database: name || undefined, parameters: queryParameters(query) };
}

export function oracleDescriptor(
  host: string,
  port: number,
  kind: 'SID' | 'SERVICE_NAME',
  name: string,
): string {
  return `(DESCRIPTION=(ADDRESS=(PROTOCOL=TCP)(HOST=${host})(PORT=${port}))(CONNECT_DATA=(${kind}=${name})))`;
}

function serverAddress(dialect: Dialect, rest: string): Address {
  const [, login, authority = '', database = '', query = ''] = SERVER_URL.exec(rest)!;
  if (authority.includes(',') || /^\w+:\/\//.test(rest)) {
    throw invalid('names several servers: give the one address of the primary, or of its load balancer');
  }
  const parameters = queryParameters(query);
  const [, user, password] = /^([^:]+)(?::(.*))?$/s.exec(login ?? '') ?? [];
  if (user) parameters.unshift(['user', percentDecoded(user)], ['password', percentDecoded(password ?? '')]);
  return { dialect, ...hostAndPort(authority), database: percentDecoded(database) || undefined, parameters };
}

function sqliteAddress(rest: string): Address {
  const { database, parameters } = withParameters(rest.replace(/^file:(\/\/(?=\/))?/, ''));
  if (database?.startsWith(':resource:')) {
    throw invalid('names a class path resource: give the path of the file');
  }
  const isInMemory = parameters.some(([name, value]) => name === 'mode' && value === 'memory');
  return {
    dialect: SQLITE,
    host: '',
    database: isInMemory ? ':memory:' : (database ?? ':memory:'),
    parameters,
  };
}

function sqlServerAddress(rest: string): Address {
  const [, host = '', instance, port, database, properties = ''] =
    /^\/\/(\[[^\]]+\]|[^\\:;/]*)(?:\\([^:;/]+))?(?::([^;/]*))?(?:\/([^;]*))?(?:;(.*))?$/s.exec(rest) ?? [];
  if (!rest.startsWith('//')) {
    throw invalid('must go on with //host, as in jdbc:sqlserver://host;databaseName=name');
  }
  const parameters = [...properties.matchAll(SQL_SERVER_PROPERTY)].map(
    ([, name, braced, plain]): [string, string] => [
      name!.trim(),
      braced?.replaceAll('}}', '}') ?? plain!.trim(),
    ],
  );
  if (instance) parameters.unshift(['instanceName', instance]);
  return { dialect: SQL_SERVER, ...hostAndPort(`${host}:${port ?? ''}`), database, parameters };
}

function oracleAddress(rest: string): Address {
  const [, user, quotedPassword, password, place] = ORACLE_URL.exec(rest) ?? [];
  if (!place) throw invalid('must look like jdbc:oracle:thin:@//host:1521/service');
  const [, host, port, sid] = /^(?:\/\/)?([^:/()]+):(\d+):([\w$#.]+)$/.exec(place) ?? [];
  const login: Address['parameters'] = user
    ? [
        ['user', user],
        ['password', quotedPassword ?? password!],
      ]
    : [];
  const connectString = host ? oracleDescriptor(host, Number(port), 'SID', sid!) : place;
  return { dialect: ORACLE, host: connectString, parameters: login };
}

function hostAndPort(authority: string): Pick<Address, 'host' | 'port'> {
  const [whole, bracketed, plain, port] = HOST_AND_PORT.exec(authority) ?? [];
  if (whole === undefined || Number(port) > 65_535) {
    throw invalid('has a port that is not a number up to 65535');
  }
  return { host: bracketed ?? (plain || 'localhost'), port: port ? Number(port) : undefined };
}

function queryParameters(query: string): [name: string, value: string][] {
  // An ampersand that was escaped twice, as happens when a URL moves from XML to a properties file.
  const pairs = query.split(/&(?:amp;)?/).filter((pair) => pair !== '');
  return pairs.map((pair) => {
    const [, name, value = 'true'] = /^([^=]*)(?:=(.*))?$/s.exec(pair)!;
    return [name!.trim(), percentDecoded(value)];
  });
}

function invalid(problem: string): ConfigError {
  return new ConfigError(`The JDBC URL ${problem}`, { field: 'url' });
}
