import { defineElement, type ElementSpec, inertElement } from '../../engine/spec/element.ts';
import { child, optional, withDefault } from '../../engine/spec/fields.ts';
import { listElement } from '../../engine/spec/parts.ts';
import { RECONNECT_STRATEGIES } from '../../engine/spec/reconnection.ts';
import { dynamic, integer, integerFrom, text } from '../../engine/spec/types.ts';
import { DATABASE, type DatabaseConfig, databaseConfig } from './connection/config.ts';
import type { PoolSettings } from './connection/pool.ts';
import {
  attributesOf,
  DERBY,
  GENERIC,
  LOGIN_FIELDS,
  MY_SQL,
  ORACLE_DB,
  SESSION_FIELDS,
  type Vendor,
} from './connection/vendors.ts';
import { POOL_SIZE_FIELDS, propertyElement } from './shared-elements.ts';

const poolingProfile = defineElement({
  name: 'db:pooling-profile',
  summary: 'How many connections are kept.',
  fields: { ...POOL_SIZE_FIELDS, maxWaitMillis: withDefault(integerFrom(0), '0') },
  create: ({ maxPoolSize, minPoolSize, maxWaitMillis }): PoolSettings => ({
    maxSize: maxPoolSize,
    minSize: minPoolSize,
    maxWait: maxWaitMillis,
    maxIdle: 0,
  }),
});

const CONFIG_FIELDS = {
  ...LOGIN_FIELDS,
  ...SESSION_FIELDS,
  'dataSource-ref': optional(dynamic(text)),
  connectionTimeout: optional(integer),
  loginTimeout: optional(integer),
  pool: child(poolingProfile),
  properties: child(listElement('db:connection-properties', propertyElement('db:property'))),
  dataTypes: child(inertElement('db:data-types', 'Types are read from the database.')),
  reconnect: child(RECONNECT_STRATEGIES),
};

export function configElement(name: string, vendor: Vendor): ElementSpec<DatabaseConfig> {
  return defineElement({
    name,
    summary: vendor.summary,
    role: DATABASE,
    global: true,
    fields: { ...vendor.fields, ...CONFIG_FIELDS },
    create: (settings, context) =>
      databaseConfig(
        {
          attributes: attributesOf(vendor, settings, 'dataSource-ref'),
          address: vendor.address,
          properties: settings.properties ?? [],
          pool: settings.pool,
          isolation: settings.transactionIsolation,
          connectTimeout: Math.max(settings.connectionTimeout ?? settings.loginTimeout ?? 0, 0) * 1000,
          reconnection: { strategy: settings.reconnect },
        },
        context,
      ),
  });
}

export const configs: readonly ElementSpec<DatabaseConfig>[] = [
  configElement('db:generic-config', GENERIC),
  configElement('db:mysql-config', MY_SQL),
  configElement('db:oracle-config', ORACLE_DB),
  configElement('db:derby-config', DERBY),
];
