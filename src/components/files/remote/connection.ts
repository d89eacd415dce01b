// What the Mule 4 connections to SFTP, FTP and FTPS servers have in common.
import type { Dynamic } from '../../../engine/expression.ts';
import { defineElement, type Settings } from '../../../engine/spec/element.ts';
import type { Evaluated } from '../../../engine/spec/evaluating.ts';
import { child, inert, optional, required, withDefault } from '../../../engine/spec/fields.ts';
import { RECONNECTION } from '../../../engine/spec/reconnection.ts';
import { dynamic, flag, integer, integerFrom, secret, text, timeUnit } from '../../../engine/spec/types.ts';
import { andThen } from '../../../values/maybe-promise.ts';
import type { Connection } from '../specs/connector.ts';
import { optionalText } from '../specs/settings.ts';
import type { Login, Pooling, Servers } from './servers.ts';

const OPENED_ON_DEMAND = inert('Connections are opened when needed, and closed after a minute without use.');
const ALWAYS_WAITS = inert('Work waits for a free connection.');

const poolingProfile = defineElement({
  name: 'pooling-profile',
  summary: 'How many connections to a file server may be open at once.',
  fields: {
    maxActive: withDefault(integer, '5'),
    disabled: withDefault(flag, 'false'),
    maxIdle: OPENED_ON_DEMAND,
    initialisationPolicy: OPENED_ON_DEMAND,
    minEvictionMillis: OPENED_ON_DEMAND,
    evictionCheckIntervalMillis: OPENED_ON_DEMAND,
    maxWait: ALWAYS_WAITS,
    exhaustedAction: ALWAYS_WAITS,
  },
  create: (settings): Pooling => settings,
});

const timeout = withDefault(dynamic(integerFrom(0)), '10');
const timeoutUnit = withDefault(dynamic(timeUnit), 'SECONDS');

export const LOGIN_FIELDS = {
  host: required(dynamic(text)),
  port: withDefault(dynamic(integerFrom(1)), '21'),
  username: optional(optionalText),
  password: optional(dynamic(secret)),
  workingDir: optional(optionalText),
  connectionTimeout: timeout,
  connectionTimeoutUnit: timeoutUnit,
  responseTimeout: timeout,
  responseTimeoutUnit: timeoutUnit,
  pooling: child(poolingProfile),
  reconnection: child(RECONNECTION),
};

type LoginSettings = Evaluated<Settings<typeof LOGIN_FIELDS>>;

export function loginOf(settings: LoginSettings): Login {
  const { host, port, username, password, pooling } = settings;
  const connectionTimeout = Math.ceil(settings.connectionTimeout * settings.connectionTimeoutUnit);
  const responseTimeout = Math.ceil(settings.responseTimeout * settings.responseTimeoutUnit);
  return { host: host.trim(), port, username, password, pooling, connectionTimeout, responseTimeout };
}

export function remoteConnection<S extends LoginSettings, L extends Login>(
  servers: Servers<L>,
  settings: Dynamic<S>,
  reconnection: Connection['reconnection'],
  toLogin: (settings: S) => L,
): Connection {
  return {
    volume: (event) =>
      andThen(settings(event), (values) => servers.volume(toLogin(values), values.workingDir)),
    isFixed: 'constant' in settings,
    reconnection,
  };
}
