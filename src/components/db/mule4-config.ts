import { defineElement, type ElementSpec, inertElement, refusedElement } from '../../engine/spec/element.ts';
import { child, inert, optional, requiredChild, withDefault } from '../../engine/spec/fields.ts';
import { listElement } from '../../engine/spec/parts.ts';
import { RECONNECTION } from '../../engine/spec/reconnection.ts';
import { dynamic, integerFrom, text, timeUnit } from '../../engine/spec/types.ts';
import { DATABASE, type DatabaseConfig, databaseConfig } from './connection/config.ts';
import type { PoolSettings } from './connection/pool.ts';
import {
  attributesOf,
  DERBY,
  GENERIC,
  LOGIN_FIELDS,
  MS_SQL,
  MY_SQL,
  ORACLE_DB,
  SESSION_FIELDS,
  type Vendor,
} from './connection/vendors.ts';
import { POOL_SIZE_FIELDS, propertyElement } from './shared-elements.ts';

const poolingProfile = defineElement({
  name: 'db:pooling-profile',
  summary: 'How many connections are kept, and for how long.',
  fields: {
    ...POOL_SIZE_FIELDS,
    maxWait: withDefault(integerFrom(0), '0'),
    maxWaitUnit: withDefault(timeUnit, 'SECONDS'),
    maxIdleTime: withDefault(integerFrom(0), '0'),
    maxStatements: inert('Each connection keeps the statements that it last used.'),
    testConnectionOnCheckout: inert('A connection that has been idle for five seconds is always tested.'),
    additional: child(inertElement('db:additional-properties', "They tune Java's connection pool.")),
  },
  create: (settings): PoolSettings => ({
    maxSize: settings.maxPoolSize,
    minSize: settings.minPoolSize,
    maxWait: settings.maxWait * settings.maxWaitUnit,
    maxIdle: settings.maxIdleTime * 1000,
  }),
});

const CONNECTION_FIELDS = {
  ...LOGIN_FIELDS,
  ...SESSION_FIELDS,
  pool: child(poolingProfile),
  properties: child(listElement('db:connection-properties', propertyElement('db:connection-property'))),
  columnTypes: child(inertElement('db:column-types', 'Types are read from the database.')),
  tls: child(
    refusedElement(
      'tls:context',
      'Ask for TLS in the "url": with sslmode, or for Oracle with tcps:// and wallet_location.',
    ),
  ),
  reconnection: child(RECONNECTION),
};

function connection(name: string, vendor: Vendor): ElementSpec<DatabaseConfig> {
  return defineElement({
    name,
    summary: vendor.summary,
    fields: { ...vendor.fields, ...CONNECTION_FIELDS },
    create: (settings, context) =>
      databaseConfig(
        {
          attributes: attributesOf(vendor, settings),
          address: vendor.address,
          properties: settings.properties ?? [],
          pool: settings.pool,
          isolation: settings.transactionIsolation,
          reconnection: settings.reconnection,
        },
        context,
      ),
  });
}

const DATA_SOURCE: Vendor = {
  ...GENERIC,
  summary: 'A Java data source cannot run in Hinny, so this needs a `url` in its place.',
  fields: { dataSourceRef: optional(dynamic(text)) },
};

export const config = defineElement({
  name: 'db:config',
  summary: 'A database, for operations and listeners to refer to.',
  role: DATABASE,
  global: true,
  fields: {
    connection: requiredChild([
      connection('db:generic-connection', GENERIC),
      connection('db:my-sql-connection', MY_SQL),
      connection('db:mssql-connection', MS_SQL),
      connection('db:oracle-connection', ORACLE_DB),
      connection('db:derby-connection', DERBY),
      connection('db:data-source-connection', DATA_SOURCE),
    ]),
    dataTypes: child(inertElement('db:data-types', 'Types are read from the database.')),
    expiration: child(inertElement('expiration-policy', 'Idle connections are closed by their pool.')),
  },
  create: ({ connection }) => connection,
});
