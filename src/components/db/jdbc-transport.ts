// The `jdbc:` transport, which came before the `db:` connector.
import {
  ConfigError,
  defineElement,
  defineRole,
  type ElementSpec,
  type Role,
  refusedElement,
} from '../../engine/spec/element.ts';
import { defineTransport } from '../../engine/spec/endpoint.ts';
import { child, children, inert, optional, required } from '../../engine/spec/fields.ts';
import { pairElement } from '../../engine/spec/parts.ts';
import { RECONNECT_STRATEGIES } from '../../engine/spec/reconnection.ts';
import { integer, ref, text } from '../../engine/spec/types.ts';
import { readData } from '../../formats/index.ts';
import { isArray } from '../../values/sequence.ts';
import { callProcedure, select, write, writeEach } from './actions.ts';
import { DATABASE, type DatabaseConfig } from './connection/config.ts';
import { DERBY, MS_SQL, MY_SQL, ORACLE_DB, POSTGRESQL } from './connection/vendors.ts';
import { ALL_DB_ERRORS } from './errors.ts';
import { configElement } from './mule3-config.ts';
import { type Act, execute } from './mule3-operations.ts';
import {
  type PreparedQuery,
  parameterizedSql,
  parametersOfEach,
  prepare,
  type Query,
} from './mule3-query.ts';

interface JdbcConnector {
  readonly config: DatabaseConfig;
  readonly queries: readonly (readonly [key: string, query: Query])[];
  readonly queryTimeout: number | undefined;
}

const CONNECTOR: Role<JdbcConnector> = defineRole('JDBC connector');

const queries = children(
  pairElement('jdbc:query', parameterizedSql, 'SQL under a key, in which each `#[…]` is bound as a value.'),
);

const connector = defineElement({
  name: 'jdbc:connector',
  summary: 'A data source, and queries for endpoints to name.',
  role: CONNECTOR,
  global: true,
  fields: {
    'dataSource-ref': required(ref(DATABASE)),
    queryTimeout: optional(integer),
    pollingFrequency: inert('It concerns only inbound endpoints.'),
    transactionPerMessage: inert('It concerns only inbound endpoints.'),
    validateConnections: inert('A connection that has been idle for five seconds is always tested.'),
    handleOutputResultSets: inert('Cursors always come as rows.'),
    cursorTypeConstant: inert('Cursors are known without it.'),
    reconnect: child(RECONNECT_STRATEGIES),
    queries,
  },
  create: ({ 'dataSource-ref': { database }, reconnect, queries, queryTimeout }): JdbcConnector => ({
    config: { database, reconnect },
    queries,
    queryTimeout,
  }),
});

/** The SQL decides what is done. A write leaves the payload as it was. */
function actFor(query: PreparedQuery): Act {
  return async (request, event) => {
    const { verb } = request.database.statement(request.sql);
    const reads = ['SELECT', 'WITH', 'CALL'].includes(verb);
    if (!reads && isArray(readData(event.payload))) {
      await writeEach(request, await parametersOfEach(query, event));
      return event.payload;
    }
    const bound = { ...request, parameters: await query.parameters(event) };
    if (verb === 'CALL') return callProcedure(bound, query.outputs, undefined);
    if (reads) return select(bound, undefined);
    await write(bound);
    return event.payload;
  };
}

const endpoints = defineTransport({
  prefix: 'jdbc',
  outbound: {
    summary: 'Runs the query that `queryKey` names. A write runs once for each item of a collection.',
    errors: ALL_DB_ERRORS,
    fields: {
      'connector-ref': optional(ref(CONNECTOR)),
      queryKey: required(text),
      queryTimeout: optional(integer),
      queries,
    },
    create(settings, context) {
      const [connector, another] = settings['connector-ref']
        ? [settings['connector-ref']]
        : context.globals(CONNECTOR);
      if (!connector || another) {
        throw new ConfigError('"connector-ref" is needed, unless the app has one JDBC connector');
      }
      const found = new Map([...connector.queries, ...settings.queries]).get(settings.queryKey);
      if (!found) {
        throw new ConfigError(`No <jdbc:query> has the key "${settings.queryKey}"`, { field: 'queryKey' });
      }
      const query = prepare(found);
      const timeout = Math.max(settings.queryTimeout ?? 0, 0) || (connector.queryTimeout ?? 0);
      const execution = { config: connector.config, query, timeout, action: 'JOIN_IF_POSSIBLE' } as const;
      const act = actFor(query);
      return async (event) => ({ payload: await execute(execution, event, act, context), attributes: null });
    },
  },
});

const DATA_SOURCES = {
  mysql: MY_SQL,
  postgresql: POSTGRESQL,
  oracle: ORACLE_DB,
  mssql: MS_SQL,
  derby: DERBY,
};

export const jdbcTransport: readonly ElementSpec<unknown>[] = [
  connector,
  ...endpoints,
  ...Object.entries(DATA_SOURCES).map(([kind, vendor]) => configElement(`jdbc:${kind}-data-source`, vendor)),
  refusedElement(
    'jdbc:inbound-endpoint',
    'Use <poll> around <db:select>, with a watermark or a <db:update> in place of the ack query.',
  ),
];
