import type { Dynamic } from '../../engine/expression.ts';
import type { Message } from '../../engine/message.ts';
import { TLS_CONTEXT } from '../../engine/settings/tls.ts';
import {
  type Accepted,
  ConfigError,
  defineElement,
  type ElementSpec,
  inertElement,
} from '../../engine/spec/element.ts';
import {
  child,
  children,
  inert,
  optional,
  required,
  requiredChild,
  withDefault,
} from '../../engine/spec/fields.ts';
import { defineOperation } from '../../engine/spec/operation.ts';
import { condition, dynamic, expression, flag, oneOf, ref, secret, text } from '../../engine/spec/types.ts';
import { all, andThen } from '../../values/maybe-promise.ts';
import { objectOf } from '../../values/object.ts';
import { type Authentication, basicAuthentication } from './authentication.ts';
import { incomingPayload } from './body.ts';
import type { HttpResponse } from './client.ts';
import { ClientCredentials } from './client-credentials.ts';
import { HttpErrors } from './errors.ts';
import { joinedPairs, pairElement } from './pair-elements.ts';
import { type Pairs, pairsExpression, withDefaults } from './pairs.ts';
import { PROXY, proxy } from './proxy.ts';
import {
  CLIENT_FIELDS,
  clientFor,
  DefaultConfig,
  MODES,
  REQUEST_CONFIG,
  REQUEST_OPTION_FIELDS,
  type RequestConfig,
} from './request-config.ts';
import { requester } from './requester.ts';
import { STATUS_VALIDATORS } from './status-validators.ts';

function wrapper<T>(name: string, summary: string, accepts: Accepted<T>): ElementSpec<T> {
  return defineElement({
    name,
    summary,
    fields: { inner: requiredChild(accepts) },
    create: ({ inner }) => inner,
  });
}

function pairList(name: string, item: string): ElementSpec<Dynamic<Pairs>> {
  return defineElement({
    name,
    summary: 'What every request of the configuration carries.',
    fields: { pairs: children(pairElement(item, 'key')) },
    create: ({ pairs }) => joinedPairs(pairs),
  });
}

const clientCredentials: ElementSpec<Authentication> = defineElement({
  name: 'oauth:client-credentials-grant-type',
  summary: 'Gets an OAuth token with a client id and secret, and renews it when it expires.',
  fields: {
    clientId: required(text),
    clientSecret: required(secret),
    tokenUrl: required(text),
    scopes: optional(text),
    credentialsPlacement: optional(oneOf(['BASIC_AUTH_HEADER', 'BODY'])),
    encodeClientCredentialsInBody: withDefault(flag, 'false'),
    responseAccessToken: optional(expression),
    responseExpiresIn: optional(expression),
    refreshTokenWhen: optional(condition),
    responseRefreshToken: inert('This grant asks for a new token instead of refreshing one.'),
    tokenManager: inert('Tokens are kept in memory only.'),
    tlsContext: optional(ref(TLS_CONTEXT)),
    ownTlsContext: child(TLS_CONTEXT),
    proxyConfig: optional(ref(PROXY)),
  },
  create(settings, { runtime }) {
    const credentialsInBody =
      settings.encodeClientCredentialsInBody || settings.credentialsPlacement === 'BODY';
    const tls = settings.ownTlsContext ?? settings.tlsContext;
    return new ClientCredentials(
      { ...settings, credentialsInBody, tls, proxy: settings.proxyConfig },
      runtime,
    );
  },
});

const connection = defineElement({
  name: 'http:request-connection',
  summary: 'The server that requests go to.',
  fields: {
    ...CLIENT_FIELDS,
    proxyConfig: optional(ref(PROXY)),
    ownProxy: child(wrapper('http:proxy-config', 'The proxy.', proxy)),
    authentication: child(
      wrapper('http:authentication', 'How requests are authenticated.', [
        basicAuthentication,
        clientCredentials,
      ]),
    ),
    reconnection: child(
      inertElement(
        'reconnection',
        'Each request connects for itself. To send one again, use until-successful.',
      ),
    ),
  },
  create: (settings) => settings,
});

const requestConfig = defineElement({
  name: 'http:request-config',
  summary: 'What HTTP requests to one server share.',
  role: REQUEST_CONFIG,
  global: true,
  fields: {
    basePath: withDefault(dynamic(text), '/'),
    enableCookies: withDefault(flag, 'true'),
    sendCorrelationId: withDefault(MODES, 'AUTO'),
    preserveHeadersCase: inert('Headers are sent as written, and are found in any letter case.'),
    ...REQUEST_OPTION_FIELDS,
    connection: child(connection),
    defaultHeaders: child(pairList('http:default-headers', 'http:default-header')),
    defaultQuery: child(pairList('http:default-query-params', 'http:query-param')),
  },
  create({ connection, ...settings }, context): RequestConfig {
    if (!connection) return { ...context.runtime.service(DefaultConfig).config, ...settings };
    const { enableCookies } = settings;
    const client = clientFor(
      { ...connection, enableCookies, proxy: connection.ownProxy ?? connection.proxyConfig },
      context,
    );
    return { ...connection, ...settings, client };
  },
});

function messageOf({ status, reason, headers, contentType, body }: HttpResponse): Message {
  return {
    payload: incomingPayload(body, contentType),
    attributes: objectOf({ statusCode: status, reasonPhrase: reason, headers }),
  };
}

const request = defineOperation({
  name: 'http:request',
  summary: 'Sends an HTTP request. The response becomes the message.',
  errors: Object.values(HttpErrors),
  fields: {
    'config-ref': optional(ref(REQUEST_CONFIG)),
    method: withDefault(dynamic(text), 'GET'),
    path: optional(dynamic(text)),
    url: optional(dynamic(text)),
    sendCorrelationId: optional(MODES),
    correlationId: optional(dynamic(text)),
    ...REQUEST_OPTION_FIELDS,
    body: withDefault(expression, '#[payload]', { in: 'http:body' }),
    headers: optional(pairsExpression, { in: 'http:headers' }),
    uriParams: optional(pairsExpression, { in: 'http:uri-params' }),
    queryParams: optional(pairsExpression, { in: 'http:query-params' }),
    validator: child(
      wrapper(
        'http:response-validator',
        'Which statuses are errors. The default is 400 and above.',
        STATUS_VALIDATORS,
      ),
    ),
  },
  create(settings, { runtime }) {
    const config = settings['config-ref'] ?? runtime.service(DefaultConfig).config;
    if (!settings.url && !config.host) {
      throw new ConfigError('It needs a "url", or a configuration with a host');
    }
    const sendsId = (settings.sendCorrelationId ?? config.sendCorrelationId) !== 'NEVER';
    const headers: Dynamic<Pairs> = (event) =>
      andThen(all([settings.headers?.(event), settings.correlationId?.(event)]), ([given = [], id]) =>
        sendsId ? withDefaults([['X-Correlation-ID', id ?? event.correlationId]], given) : given,
      );
    return requester({ ...settings, config, headers, body: (event) => settings.body.run(event), messageOf });
  },
});

export const requestElements: readonly ElementSpec<unknown>[] = [
  requestConfig,
  request,
  proxy,
  inertElement('http:client-socket-properties', 'Hinny tunes its own sockets.'),
  inertElement('oauth:token-manager-config', 'Tokens are kept in memory only.'),
];
