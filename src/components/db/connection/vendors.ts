// The attributes of each kind of connection, which Mule 3 and Mule 4 share.
import { ConfigError } from '../../../engine/spec/element.ts';
import { inert, optional, refused, unusedIf } from '../../../engine/spec/fields.ts';
import { dynamic, mapped, oneOf, secret, text, type ValueType } from '../../../engine/spec/types.ts';
import { DataError } from '../../../values/data-error.ts';
import { MYSQL, ORACLE, POSTGRES, SQL_SERVER } from '../drivers/dialects.ts';
import type { Attributes, ConnectionDefinition } from './config.ts';
import {
  type Address,
  oracleDescriptor,
  parseJdbcUrl,
  USE_ANOTHER_DATABASE,
  withParameters,
} from './jdbc-url.ts';

const jdbcUrl: ValueType<string> = { ...text, label: 'JDBC URL', standIn: 'jdbc:mysql://localhost' };

const portNumber: ValueType<string> = {
  label: 'port number',
  standIn: '1',
  parse(value) {
    if (/^\s*\d{0,5}\s*$/.test(value) && Number(value) <= 65_535) return value.trim();
    throw new DataError(`"${value}" is not a port number`);
  },
};

const isolation = mapped(
  oneOf([
    'NOT_CONFIGURED',
    'NONE',
    'UNSPECIFIED',
    'READ_UNCOMMITTED',
    'READ_COMMITTED',
    'REPEATABLE_READ',
    'SERIALIZABLE',
  ]),
  (level) => (/READ|SERIAL/.test(level) ? level.replace('_', ' ') : undefined),
);

/** An expression may give nothing, and then the other attributes count. */
const isLiteral = (url: string): boolean => url !== '' && !url.includes('#[');

const name = unusedIf('url', isLiteral, optional(dynamic(mapped(text, (value) => value.trim()))));
const server = { host: name, port: unusedIf('url', isLiteral, optional(dynamic(portNumber))) };

/** Whether a URL has one of these parts of a login itself, or names a file, which needs none. */
function settles(...parts: string[]): (url: string) => boolean {
  return (url) => {
    try {
      const { dialect, parameters } = parseJdbcUrl(url);
      return dialect.name === 'SQLite' || parameters.some(([key]) => parts.includes(key.toLowerCase()));
    } catch {
      // The URL is reported when the connection is built.
      return false;
    }
  };
}

/** Those that are worked out for each event. */
export const LOGIN_FIELDS = {
  url: optional(dynamic(jdbcUrl)),
  user: unusedIf('url', settles('user', 'username'), optional(dynamic(text))),
  password: unusedIf('url', settles('password'), optional(dynamic(secret))),
};

export const SESSION_FIELDS = {
  driverClassName: inert('The URL decides the driver.'),
  transactionIsolation: optional(isolation),
  useXaTransactions: refused(
    'XA is not supported. Use local transactions, with writes that can be repeated.',
    'false',
  ),
};

export interface Vendor {
  readonly summary: string;
  readonly fields: Readonly<Record<string, typeof name>>;
  /** Used unless there is a `url`. */
  address(attributes: Attributes): Address;
}

export const GENERIC: Vendor = {
  summary: 'The database at a JDBC URL: MySQL, MariaDB, PostgreSQL, SQLite, SQL Server or Oracle.',
  fields: {},
  address(attributes) {
    refuseDataSource(attributes);
    throw new ConfigError('The connection needs a "url"', { code: 'missing-value' });
  },
};

export const MY_SQL: Vendor = {
  summary: 'A MySQL or MariaDB database.',
  fields: { ...server, database: name },
  address: (attributes) => ({
    dialect: MYSQL,
    ...serverOf(attributes),
    ...withParameters(attributes.database ?? ''),
  }),
};

export const POSTGRESQL: Vendor = {
  ...MY_SQL,
  summary: 'A PostgreSQL database.',
  address: (attributes) => ({ ...MY_SQL.address(attributes), dialect: POSTGRES }),
};

export const MS_SQL: Vendor = {
  summary: 'A SQL Server database. It needs the npm package `tedious`.',
  fields: { ...server, instanceName: name, databaseName: name },
  address(attributes) {
    const { host, port } = serverOf(attributes);
    const [machine, instance = attributes.instanceName] = host.split('\\');
    const parameters = instance ? [['instanceName', instance] as const] : [];
    return { dialect: SQL_SERVER, host: machine!, port, database: attributes.databaseName, parameters };
  },
};

export const ORACLE_DB: Vendor = {
  summary: 'An Oracle database. It needs the npm package `oracledb`.',
  fields: { ...server, instance: name, serviceName: name },
  address(attributes) {
    const { host, port = 1521 } = serverOf(attributes);
    const { serviceName, instance = '' } = attributes;
    const descriptor = oracleDescriptor(
      host,
      port,
      serviceName ? 'SERVICE_NAME' : 'SID',
      serviceName || instance,
    );
    return { dialect: ORACLE, host: descriptor, parameters: [] };
  },
};

export const DERBY: Vendor = {
  summary: 'Derby runs only inside Java, so this needs a `url` that names another database.',
  fields: { database: name, subsubProtocol: name, create: name },
  address() {
    throw new ConfigError(`Derby runs only inside Java. ${USE_ANOTHER_DATABASE}`, { code: 'unsupported' });
  },
};

/** The settings that are attributes of the vendor or the login, and the names in `more`. */
export function attributesOf(
  vendor: Vendor,
  settings: object,
  ...more: string[]
): ConnectionDefinition['attributes'] {
  const names = [...Object.keys({ ...LOGIN_FIELDS, ...vendor.fields }), ...more];
  return Object.fromEntries(Object.entries(settings).filter(([key]) => names.includes(key)));
}

function serverOf(attributes: Attributes): Pick<Address, 'host' | 'port'> {
  refuseDataSource(attributes);
  const { host, port } = attributes;
  if (!host) throw new ConfigError('The connection needs a "host" or a "url"', { code: 'missing-value' });
  return { host, port: port ? Number(port) : undefined };
}

function refuseDataSource(attributes: Attributes): void {
  const bean = attributes.dataSourceRef ?? attributes['dataSource-ref'];
  if (bean === undefined) return;
  const message =
    `"${bean}" is a Java data source, which Hinny cannot run. Give the connection a url, user and password, ` +
    'for instance with --set CONFIG_NAME.url=jdbc:postgresql://host/name';
  throw new ConfigError(message, { code: 'unsupported' });
}
