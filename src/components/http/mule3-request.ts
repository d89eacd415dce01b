import type { Dynamic } from '../../engine/expression.ts';
import type { Processor } from '../../engine/processor.ts';
import { TLS_CONTEXT } from '../../engine/settings/tls.ts';
import { defineElement, type ElementSpec, inertElement } from '../../engine/spec/element.ts';
import { enricherTarget, type Store } from '../../engine/spec/enricher-target.ts';
import {
  child,
  children,
  inert,
  optional,
  required,
  requiredChild,
  withDefault,
} from '../../engine/spec/fields.ts';
import { PROCESSOR } from '../../engine/spec/roles.ts';
import {
  condition,
  dynamic,
  expression,
  flag,
  ref,
  secret,
  text,
  type ValueType,
} from '../../engine/spec/types.ts';
import { andThen } from '../../values/maybe-promise.ts';
import { type Authentication, basicAuthentication } from './authentication.ts';
import { FORM_TYPE } from './body.ts';
import { ClientCredentials } from './client-credentials.ts';
import { port } from './listener-config.ts';
import { attachmentsOr, receiveParts } from './mule3-attachments.ts';
import { outboundHeaders, responseMessage } from './mule3-message.ts';
import { HEADER_ELEMENTS, joinedPairs, pairElement, pairsElement } from './pair-elements.ts';
import { type Pairs, withDefaults } from './pairs.ts';
import { PROXY, proxy } from './proxy.ts';
import { CLIENT_FIELDS, clientFor, REQUEST_CONFIG, REQUEST_OPTION_FIELDS } from './request-config.ts';
import { requester } from './requester.ts';
import { STATUS_VALIDATORS } from './status-validators.ts';

const tokenResponse = defineElement({
  name: 'oauth2:token-response',
  summary: "Where the token is in the server's answer.",
  fields: {
    accessToken: optional(expression),
    expiresIn: optional(expression),
    refreshToken: inert('This grant asks for a new token instead of refreshing one.'),
  },
  create: (settings) => settings,
});

const tokenRequest = defineElement({
  name: 'oauth2:token-request',
  summary: 'Where tokens come from.',
  fields: {
    tokenUrl: required(text),
    scopes: optional(text),
    refreshTokenWhen: optional(condition),
    encodeClientCredentialsInBody: withDefault(flag, 'false'),
    response: child(tokenResponse),
  },
  create: (settings) => settings,
});

const clientCredentials: ElementSpec<Authentication> = defineElement({
  name: 'oauth2:client-credentials-grant-type',
  summary: 'Gets an OAuth token with a client id and secret, and renews it when it expires.',
  fields: {
    clientId: required(text),
    clientSecret: required(secret),
    'tlsContext-ref': optional(ref(TLS_CONTEXT)),
    'tokenManager-ref': inert('Tokens are kept in memory only.'),
    request: requiredChild(tokenRequest),
  },
  create: ({ request, ...client }, { runtime }) =>
    new ClientCredentials(
      {
        ...client,
        ...request,
        tls: client['tlsContext-ref'],
        credentialsInBody: request.encodeClientCredentialsInBody,
        responseAccessToken: request.response?.accessToken,
        responseExpiresIn: request.response?.expiresIn,
      },
      runtime,
    ),
});

const requestConfig = defineElement({
  name: 'http:request-config',
  summary: 'What HTTP requests to one server share.',
  role: REQUEST_CONFIG,
  global: true,
  fields: {
    ...CLIENT_FIELDS,
    ...REQUEST_OPTION_FIELDS,
    basePath: withDefault(dynamic(text), '/'),
    enableCookies: withDefault(flag, 'true'),
    parseResponse: withDefault(flag, 'true'),
    'tlsContext-ref': optional(ref(TLS_CONTEXT)),
    'proxy-ref': optional(ref(PROXY)),
    'clientSocketProperties-ref': inert('Hinny tunes its own sockets.'),
    ownProxy: child(proxy),
    authentication: child([basicAuthentication, clientCredentials]),
  },
  create: (settings, context) => ({
    ...settings,
    client: clientFor(
      {
        ...settings,
        tlsContext: settings['tlsContext-ref'],
        proxy: settings.ownProxy ?? settings['proxy-ref'],
      },
      context,
    ),
  }),
});

const requestBuilder = defineElement({
  name: 'http:request-builder',
  summary: "A request's headers and parameters.",
  fields: {
    headers: children(HEADER_ELEMENTS),
    query: children([pairElement('http:query-param', 'paramName'), pairsElement('http:query-params')]),
    uri: children([pairElement('http:uri-param', 'paramName'), pairsElement('http:uri-params')]),
  },
  create: ({ headers, query, uri }) => ({
    headers: joinedPairs(headers),
    queryParams: joinedPairs(query),
    uriParams: joinedPairs(uri),
  }),
});

/** The payload, which is the default, needs no storing. */
const responseTarget: ValueType<Store | undefined> = {
  label: enricherTarget.label,
  parse: (place, context) =>
    /^(#\[(message\.)?payload\])?$/.test(place.trim()) ? undefined : enricherTarget.parse(place, context),
};

const request: ElementSpec<Processor> = defineElement({
  name: 'http:request',
  summary: 'Sends an HTTP request. The response becomes the message.',
  role: PROCESSOR,
  fields: {
    'config-ref': required(ref(REQUEST_CONFIG)),
    method: required(dynamic(text)),
    path: required(dynamic(text)),
    host: optional(dynamic(text)),
    port: optional(dynamic(port)),
    source: withDefault(expression, '#[payload]'),
    target: optional(responseTarget),
    parseResponse: optional(flag),
    ...REQUEST_OPTION_FIELDS,
    builder: child(requestBuilder),
    validator: child(STATUS_VALIDATORS),
  },
  create({ 'config-ref': config, builder, source, target, ...settings }) {
    const parses = settings.parseResponse ?? config.parseResponse ?? true;
    const headers: Dynamic<Pairs> = (event) =>
      andThen(builder?.headers(event) ?? [], (given) => withDefaults(outboundHeaders(event), given));
    const send = requester({
      ...settings,
      config,
      headers,
      queryParams: builder?.queryParams,
      uriParams: builder?.uriParams,
      objectType: FORM_TYPE,
      body: (event) => andThen(source.run(event), (payload) => attachmentsOr(payload, event)),
      messageOf: (response) => responseMessage(response, parses),
    });
    return async (event) => {
      const { payload } = event;
      receiveParts(event, await send(event), parses);
      if (!target) return;
      const body = event.payload;
      event.payload = payload;
      await target(event, body);
    };
  },
});

export const requestElements: readonly ElementSpec<unknown>[] = [
  requestConfig,
  request,
  proxy,
  inertElement('http:raml-api-configuration', 'It only helps Studio to offer paths.'),
  inertElement('oauth2:token-manager-config', 'Tokens are kept in memory only.'),
];
