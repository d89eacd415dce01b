// What the request elements of both versions of Mule share.
import { constant, type Dynamic, runForText } from '../../engine/expression.ts';
import type { Runtime } from '../../engine/runtime.ts';
import { TLS_CONTEXT } from '../../engine/settings/tls.ts';
import type { BuildContext } from '../../engine/spec/context.ts';
import {
  ConfigError,
  defineElement,
  defineRole,
  type ElementSpec,
  type Role,
  type Settings,
} from '../../engine/spec/element.ts';
import { child, inert, optional, required, withDefault } from '../../engine/spec/fields.ts';
import {
  dynamic,
  flag,
  integer,
  mapped,
  oneOf,
  ref,
  secret,
  text,
  textExpression,
  type ValueType,
} from '../../engine/spec/types.ts';
import { all, andThen } from '../../values/maybe-promise.ts';
import type { Authentication } from './authentication.ts';
import { basicAuthorization, HttpClient, type HttpProxy } from './client.ts';
import { port } from './listener-config.ts';
import { type Pairs, pairsExpression } from './pairs.ts';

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
export const PROXY: Role<HttpProxy> = defineRole('HTTP proxy');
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

export const proxy: ElementSpec<HttpProxy> = defineElement({
  name: 'http:proxy',
  summary: 'A proxy that requests go through.',
  role: PROXY,
  global: true,
  fields: {
    name: optional(text),
    host: required(text),
    port: required(port),
    username: optional(text),
    password: optional(secret),
    nonProxyHosts: withDefault(text, ''),
  },
  create({ host, port, username, password = '', nonProxyHosts }) {
    const direct = nonProxyHosts.toLowerCase().match(/[^\s,|]+/g) ?? [];
    return {
      url: `http://${host}:${port}`,
      authorization: username ? basicAuthorization(username, password) : undefined,
      bypasses: (target: string) => direct.some((pattern) => matchesHost(pattern, target)),
    };
  },
});

function matchesHost(pattern: string, host: string): boolean {
  if (pattern.startsWith('*')) return host.endsWith(pattern.slice(1));
  return pattern.endsWith('*') ? host.startsWith(pattern.slice(0, -1)) : host === pattern;
}

type StatusTest = (status: number) => boolean;

const statusList: ValueType<StatusTest> = {
  ...mapped(text, (list) => {
    const ranges = list.split(',').map((part) => {
      const [, from, to = from] = /^\s*(\d+)\s*(?:\.\.\s*(\d+)\s*)?$/.exec(part) ?? [];
      if (from === undefined) {
        throw new ConfigError(`"${list}" is not a list of status codes such as 200,400..404`);
      }
      return { from: Number(from), to: Number(to) };
    });
    return (status: number) => ranges.some(({ from, to }) => from <= status && status <= to);
  }),
  standIn: '200',
};

function validator(name: string, summary: string, listsSuccesses: boolean): ElementSpec<Dynamic<StatusTest>> {
  return defineElement({
    name,
    summary,
    fields: { values: required(dynamic(statusList)) },
    create:
      ({ values }): Dynamic<StatusTest> =>
      (event) =>
        andThen(values(event), (isListed) => (status) => isListed(status) === listsSuccesses),
  });
}

export const STATUS_VALIDATORS: readonly ElementSpec<Dynamic<StatusTest>>[] = [
  validator('http:success-status-code-validator', 'The statuses that count as success.', true),
  validator('http:failure-status-code-validator', 'The statuses that count as failure.', false),
];

/** An element that gives one header or parameter. */
export function pairElement(name: string, nameAttribute: string): ElementSpec<Dynamic<Pairs>> {
  return defineElement({
    name,
    summary: 'One name and its value.',
    fields: { [nameAttribute]: required(textExpression), value: required(textExpression) },
    create:
      (settings): Dynamic<Pairs> =>
      (event) =>
        andThen(
          all([runForText(settings[nameAttribute]!, event), runForText(settings.value, event)]),
          ([key, value]) => (value === null ? [] : [[`${key}`, value]]),
        ),
  });
}

export function joinedPairs(lists: readonly Dynamic<Pairs>[]): Dynamic<Pairs> {
  if (lists.length === 0) return constant([]);
  return (event) => andThen(all(lists.map((list) => list(event))), (results) => results.flat());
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

/** An element whose expression gives any number of them. */
export function pairsElement(name: string): ElementSpec<Dynamic<Pairs>> {
  return defineElement({
    name,
    summary: 'Names and values from a map.',
    fields: { expression: required(pairsExpression) },
    create: ({ expression }) => expression,
  });
}
