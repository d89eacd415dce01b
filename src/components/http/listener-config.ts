import { TLS_CONTEXT } from '../../engine/settings/tls.ts';
import type { BuildContext } from '../../engine/spec/context.ts';
import { ConfigError, defineRole, type Role, type Settings } from '../../engine/spec/element.ts';
import { child, optional, required, withDefault } from '../../engine/spec/fields.ts';
import {
  flag,
  integer,
  integerFrom,
  mapped,
  oneOf,
  ref,
  text,
  type ValueType,
} from '../../engine/spec/types.ts';
import type { Cors } from './cors.ts';
import { joinPaths } from './router.ts';
import { type HttpServer, HttpServers } from './server.ts';

interface ListenerConfig {
  readonly server: HttpServer;
  /** Empty, or with a slash in front and none behind. */
  readonly basePath: string;
  /** Mule 3 only: whether a form in a request becomes a map. */
  readonly parseRequest?: boolean;
  readonly cors?: Cors | undefined;
}

export const LISTENER_CONFIG: Role<ListenerConfig> = defineRole('HTTP listener configuration');

export const port: ValueType<number> = mapped(integerFrom(0), (number) => {
  if (number > 65535) throw new ConfigError(`${number} is not a port number`);
  return number;
});

export const methodList: ValueType<string[] | undefined> = mapped(
  text,
  (list) => list.toUpperCase().match(/[^\s,]+/g) ?? undefined,
);

export const pathPrefix: ValueType<string> = mapped(text, (path) => joinPaths(path).replace(/\/$/, ''));

export const SERVER_FIELDS = {
  host: required(text),
  port: optional(port),
  protocol: withDefault(oneOf(['HTTP', 'HTTPS']), 'HTTP'),
  tlsContext: optional(ref(TLS_CONTEXT)),
  ownTlsContext: child(TLS_CONTEXT),
  usePersistentConnections: withDefault(flag, 'true'),
  connectionIdleTimeout: withDefault(integer, '30000'),
  readTimeout: withDefault(integerFrom(1), '30000'),
};

export function serverFor(settings: Settings<typeof SERVER_FIELDS>, { runtime }: BuildContext): HttpServer {
  const tls = settings.ownTlsContext ?? settings.tlsContext;
  if ((settings.protocol === 'HTTPS') !== (tls !== undefined)) {
    throw new ConfigError(
      'A listener needs both protocol="HTTPS" and a tls:context with a key store, or neither',
    );
  }
  return runtime
    .service(HttpServers)
    .at({ ...settings, host: settings.host.trim(), port: settings.port ?? (tls ? 443 : 80), tls });
}
