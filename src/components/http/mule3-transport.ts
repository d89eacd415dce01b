// The `http:` endpoints of Mule 3.5 and earlier.
import { constant, type Dynamic } from '../../engine/expression.ts';
import { basicAuthorization } from '../../engine/http-pool.ts';
import { getProperty, setProperty } from '../../engine/message-properties.ts';
import type { Processor } from '../../engine/processor.ts';
import { ConfigError, defineElement, type ElementSpec, inertElement } from '../../engine/spec/element.ts';
import { defineTransport } from '../../engine/spec/endpoint.ts';
import { EXCHANGE_PATTERNS } from '../../engine/spec/endpoint-behaviour.ts';
import { children, inert, optional, required, withDefault } from '../../engine/spec/fields.ts';
import { PROCESSOR } from '../../engine/spec/roles.ts';
import { dynamic, expression, flag, oneOf, secret, text } from '../../engine/spec/types.ts';
import { toText } from '../../formats/index.ts';
import { FORM_TYPE } from './body.ts';
import { Listener } from './listener.ts';
import { port } from './listener-config.ts';
import { errorReplyOf, replyOf } from './mule3-listener.ts';
import { outboundHeaders, responseMessage, transportMessage } from './mule3-message.ts';
import { joinedPairs, pairElement } from './pair-elements.ts';
import { type Pairs, withDefaults } from './pairs.ts';
import { DefaultConfig } from './request-config.ts';
import { requester } from './requester.ts';
import { joinPaths } from './router.ts';
import { HttpServers } from './server.ts';
import { httpUrl } from './urls.ts';

const KEEP_ALIVE = inert('Connections are always kept alive.');
const SHARED_FIELDS = {
  'exchange-pattern': withDefault(oneOf(EXCHANGE_PATTERNS), 'request-response'),
  'connector-ref': inert('The connector only tunes sockets and threads.'),
  keepAlive: KEEP_ALIVE,
  'keep-alive': KEEP_ALIVE,
  contentType: optional(text),
};

const endpoints = defineTransport({
  prefix: 'http',
  inbound: {
    summary: 'Runs its flow for each HTTP request to a path or below it.',
    fields: {
      ...SHARED_FIELDS,
      address: optional(text),
      host: withDefault(text, 'localhost'),
      port: optional(port),
      path: withDefault(text, ''),
    },
    create(settings, { runtime }) {
      const url = httpUrl(
        settings.address ?? `http://${settings.host}:${settings.port ?? 80}${joinPaths(settings.path)}`,
      );
      if (url.protocol !== 'http:') {
        throw new ConfigError('For HTTPS, use an http:listener with a tls:context');
      }
      const server = runtime.service(HttpServers).at({
        host: url.hostname,
        port: Number(url.port || 80),
        tls: undefined,
        readTimeout: 30_000,
        connectionIdleTimeout: 30_000,
        usePersistentConnections: true,
      });
      const answers = settings['exchange-pattern'] === 'request-response';
      return new Listener(
        server,
        {
          path: joinPaths(url.pathname, '*'),
          methods: undefined,
          receive: (event, exchange) => void Object.assign(event, transportMessage(exchange, url.pathname)),
          reply(event) {
            const isTyped = getProperty(event, 'outbound', 'Content-Type') !== undefined;
            if (settings.contentType && !isTyped) {
              setProperty(event, 'outbound', 'Content-Type', settings.contentType);
            }
            return replyOf(undefined, event, 200, answers && !event.halted ? event.payload : null);
          },
          errorReply: (event, description) => errorReplyOf(undefined, event, description),
        },
        runtime,
      );
    },
  },
  outbound: {
    summary: 'Sends an HTTP request.',
    fields: {
      ...SHARED_FIELDS,
      address: optional(dynamic(text)),
      host: optional(dynamic(text)),
      port: optional(dynamic(port)),
      path: optional(dynamic(text)),
      method: withDefault(dynamic(text), 'POST'),
      user: optional(text),
      password: withDefault(secret, ''),
      followRedirects: withDefault(dynamic(flag), 'true'),
    },
    create({ address, user, password, contentType, responseTimeout, ...settings }, { runtime }) {
      if (!address && !settings.host) throw new ConfigError('It needs an "address" or a "host"');
      const defaults: Pairs = [
        ...(user ? [['Authorization', basicAuthorization(user, password)] as const] : []),
        ...(contentType ? [['Content-Type', contentType] as const] : []),
      ];
      const headers: Dynamic<Pairs> = (event) => withDefaults(defaults, outboundHeaders(event));
      return requester({
        ...settings,
        config: runtime.service(DefaultConfig).config,
        url: address,
        headers,
        uriParams: undefined,
        queryParams: undefined,
        responseTimeout: constant(responseTimeout),
        // This transport hands an error status to the flow, unless there is no flow left to see it.
        validator: settings['exchange-pattern'] === 'one-way' ? undefined : constant(() => true),
        objectType: FORM_TYPE,
        body: ({ payload }) => payload,
        messageOf: (response) => responseMessage(response, false),
      });
    },
  },
});

const cookie = defineElement({
  name: 'http:set-cookie',
  summary: 'A cookie for the response.',
  fields: {
    name: required(text),
    value: required(expression),
    path: optional(text),
    domain: optional(text),
    maxAge: optional(text),
    secure: withDefault(flag, 'false'),
  },
  create:
    ({ name, value, path, domain, maxAge, secure }): Dynamic<Pairs> =>
    async (event) => {
      const parts = [
        `${name}=${encodeURIComponent(toText(await value.run(event)))}`,
        path && `Path=${path}`,
        domain && `Domain=${domain}`,
        maxAge && `Max-Age=${maxAge}`,
        secure && 'Secure',
      ];
      return [['Set-Cookie', parts.filter(Boolean).join('; ')]];
    },
});

const responseBuilder: ElementSpec<Processor> = defineElement({
  name: 'http:response-builder',
  summary: "Sets the response's status and headers.",
  role: PROCESSOR,
  fields: {
    status: optional(expression),
    contentType: optional(expression),
    headers: children([pairElement('http:header', 'name'), cookie]),
  },
  create:
    ({ status, contentType, headers }) =>
    async (event) => {
      if (status) setProperty(event, 'outbound', 'http.status', await status.run(event));
      if (contentType) setProperty(event, 'outbound', 'Content-Type', await contentType.run(event));
      const pairs = await joinedPairs(headers)(event);
      for (const name of new Set(pairs.map(([name]) => name))) {
        const values = pairs.filter(([other]) => other === name).map(([, value]) => value);
        setProperty(event, 'outbound', name, values.length === 1 ? values[0]! : values);
      }
    },
});

export const transportElements: readonly ElementSpec<unknown>[] = [
  ...endpoints,
  responseBuilder,
  inertElement('http:connector', 'It only tunes sockets and threads.'),
  inertElement('http:config', 'It chooses between two implementations of HTTP, and Hinny has one.'),
  inertElement('http:worker-threading-profile', 'It tunes threads, which Hinny does not use.'),
];
