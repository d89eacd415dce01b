// What the request elements of both versions of Mule share.
import { constant, type Dynamic } from '../../engine/expression.ts';
import type { Runtime } from '../../engine/runtime.ts';
import { TLS_CONTEXT } from '../../engine/settings/tls.ts';
import type { BuildContext } from '../../engine/spec/context.ts';
import { defineRole, type Role, type Settings } from '../../engine/spec/element.ts';
import { child, inert, optional, withDefault } from '../../engine/spec/fields.ts';
import { dynamic, flag, integer, oneOf, ref, text } from '../../engine/spec/types.ts';
import type { Authentication } from './authentication.ts';
import { HttpClient, type HttpProxy } from './client.ts';
import { port } from './listener-config.ts';
import type { Pairs } from './pairs.ts';

export interface RequestOptions {
  readonly followRedirects?: Dynamic<boolean> | undefined;
  readonly sendBodyMode?: Dynamic<'AUTO' | 'ALWAYS' | 'NEVER'> | undefined;
  readonly responseTimeout?: Dynamic<number> | undefined;
}

export interface RequestConfig extends RequestOptions {
  readonly client: HttpClient;
  readonly protocol: 'HTTP' | 'HTTPS';
  readonly host: Dynamic<string> | undefined;
  readonly port: Dynamic<number> | undefined;
  readonly basePath: Dynamic<string>;
  readonly authentication: Authentication | undefined;
  readonly defaultHeaders?: Dynamic<Pairs> | undefined;
  readonly defaultQuery?: Dynamic<Pairs> | undefined;
  /** Mule 3 only: whether a form in a response becomes a map. */
  readonly parseResponse?: boolean;
  readonly sendCorrelationId?: 'AUTO' | 'ALWAYS' | 'NEVER';
}

export const REQUEST_CONFIG: Role<RequestConfig> = defineRole('HTTP request configuration');
export const MODES = oneOf(['AUTO', 'ALWAYS', 'NEVER']);

export const REQUEST_OPTION_FIELDS = {
  followRedirects: optional(dynamic(flag)),
  sendBodyMode: optional(dynamic(MODES)),
  responseTimeout: optional(dynamic(integer)),
  requestStreamingMode: inert('A request always has its length, and a large one is streamed from disk.'),
};

export const CLIENT_FIELDS = {
  protocol: withDefault(oneOf(['HTTP', 'HTTPS']), 'HTTP'),
  host: optional(dynamic(text)),
  port: optional(dynamic(port)),
  usePersistentConnections: withDefault(flag, 'true'),
  maxConnections: withDefault(integer, '-1'),
  connectionIdleTimeout: withDefault(integer, '30000'),
  streamResponse: inert('A large response always spills to disk.'),
  responseBufferSize: inert('Hinny sizes its own buffers.'),
  tlsContext: optional(ref(TLS_CONTEXT)),
  ownTlsContext: child(TLS_CONTEXT),
};

export function clientFor(
  settings: Settings<typeof CLIENT_FIELDS> & { proxy: HttpProxy | undefined; enableCookies: boolean },
  { runtime }: BuildContext,
): HttpClient {
  return new HttpClient({ ...settings, tls: settings.ownTlsContext ?? settings.tlsContext }, runtime);
}

/** For requests that give a whole URL. */
export class DefaultConfig {
  readonly config: RequestConfig;

  constructor(runtime: Runtime) {
    const client = new HttpClient({}, runtime);
    this.config = {
      client,
      protocol: 'HTTP',
      host: undefined,
      port: undefined,
      basePath: constant('/'),
      authentication: undefined,
    };
  }
}
