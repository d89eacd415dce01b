import type { TLSSocket } from 'node:tls';
import type { MuleEvent } from '../../engine/event.ts';
import { runForText } from '../../engine/expression.ts';
import { defineElement, type ElementSpec, inertElement, type Settings } from '../../engine/spec/element.ts';
import { child, inert, optional, required, requiredChild, withDefault } from '../../engine/spec/fields.ts';
import { relabel } from '../../engine/spec/output-type.ts';
import { RECONNECT_STRATEGIES } from '../../engine/spec/reconnection.ts';
import { SOURCE } from '../../engine/spec/roles.ts';
import { expression, mediaType, ref, text } from '../../engine/spec/types.ts';
import { all, andThen, type MaybePromise } from '../../values/maybe-promise.ts';
import { DwObject, objectOf } from '../../values/object.ts';
import { Shape } from '../../values/shape.ts';
import type { Data, Value } from '../../values/value.ts';
import { incomingPayload } from './body.ts';
import { listenerInterceptors } from './cors.ts';
import { Listener, type Reply, statusOf } from './listener.ts';
import { LISTENER_CONFIG, methodList, pathPrefix, SERVER_FIELDS, serverFor } from './listener-config.ts';
import { headersValue, pairsExpression, queryValue } from './pairs.ts';
import { joinPaths } from './router.ts';
import type { Exchange } from './server.ts';

const ATTRIBUTES = Shape.of([
  'listenerPath',
  'relativePath',
  'maskedRequestPath',
  'version',
  'scheme',
  'method',
  'requestUri',
  'rawRequestUri',
  'requestPath',
  'rawRequestPath',
  'queryString',
  'localAddress',
  'remoteAddress',
  'clientCertificate',
  'headers',
  'queryParams',
  'uriParams',
]);

const connection = defineElement({
  name: 'http:listener-connection',
  summary: 'The address to listen on.',
  fields: {
    ...SERVER_FIELDS,
    reconnection: child(inertElement('reconnection', 'A port that cannot be opened stops the app.')),
  },
  create: (settings, context) => serverFor(settings, context),
});

const listenerConfig = defineElement({
  name: 'http:listener-config',
  summary: 'An HTTP server that listeners share.',
  role: LISTENER_CONFIG,
  global: true,
  fields: {
    basePath: withDefault(pathPrefix, '/'),
    rejectInvalidTransferEncoding: inert('Such requests are always rejected.'),
    server: requiredChild(connection),
    cors: child(listenerInterceptors),
  },
  create: (settings) => settings,
});

const RESPONSE_FIELDS = {
  statusCode: optional(expression),
  reasonPhrase: optional(expression),
  body: optional(expression, { in: 'http:body' }),
  headers: optional(pairsExpression, { in: 'http:headers' }),
};
type ResponseSettings = Settings<typeof RESPONSE_FIELDS>;

function responseElement(name: string, summary: string): ElementSpec<ResponseSettings> {
  return defineElement({ name, summary, fields: RESPONSE_FIELDS, create: (settings) => settings });
}

function replyOf(
  settings: ResponseSettings | undefined,
  event: MuleEvent,
  status: number,
  body: Data,
): MaybePromise<Reply> {
  if (!settings) return { status, headers: [], body };
  const { statusCode, reasonPhrase, headers } = settings;
  const parts = all([
    statusCode && runForText(statusCode, event),
    reasonPhrase && runForText(reasonPhrase, event),
    headers?.(event),
    settings.body ? settings.body.run(event) : body,
  ]);
  return andThen(parts, ([code, reason, pairs = [], data]) => ({
    status: statusOf(code, status),
    reason: reason || undefined,
    headers: pairs,
    body: data,
  }));
}

function attributesOf(
  { request, path, query, uriParams }: Exchange,
  listenerPath: string,
  basePath: string,
): DwObject {
  const socket = request.socket as TLSSocket;
  const decodedPath = path.includes('%') ? decodeURIComponent(path) : path;
  const wildcardAt = listenerPath.endsWith('/*') ? listenerPath.split('/').length - 1 : -1;
  return new DwObject(ATTRIBUTES, [
    listenerPath,
    decodedPath.slice(basePath.length),
    wildcardAt < 0 ? null : `/${decodedPath.split('/').slice(wildcardAt).join('/')}`,
    `HTTP/${request.httpVersion}`,
    socket.encrypted ? 'https' : 'http',
    request.method!,
    query ? `${decodedPath}?${query}` : decodedPath,
    request.url!,
    decodedPath,
    path,
    query,
    `/${socket.localAddress}:${socket.localPort}`,
    `/${socket.remoteAddress}:${socket.remotePort}`,
    socket.encrypted ? certificateOf(socket) : null,
    headersValue(request.rawHeaders),
    queryValue(query),
    uriParams,
  ]);
}

function certificateOf(socket: TLSSocket): Value {
  const certificate = socket.getPeerX509Certificate();
  if (!certificate) return null;
  const nameOf = (lines: string): Value => objectOf({ name: lines.split('\n').reverse().join(', ') });
  return objectOf({
    subjectDN: nameOf(certificate.subject),
    issuerDN: nameOf(certificate.issuer),
    serialNumber: certificate.serialNumber,
  });
}

const listener = defineElement({
  name: 'http:listener',
  summary: 'Runs its flow for each HTTP request to a path, and answers with the result.',
  role: SOURCE,
  fields: {
    'config-ref': required(ref(LISTENER_CONFIG)),
    path: required(text),
    allowedMethods: optional(methodList),
    outputMimeType: optional(mediaType),
    outputEncoding: optional(text),
    responseStreamingMode: inert('A response always has its length, and a large one is streamed from disk.'),
    primaryNodeOnly: inert('Every node listens.'),
    reconnect: child(RECONNECT_STRATEGIES),
    response: child(responseElement('http:response', 'The answer when the flow succeeds.')),
    errorResponse: child(responseElement('http:error-response', 'The answer when the flow fails.')),
  },
  create({ 'config-ref': config, outputMimeType, outputEncoding, ...settings }, { runtime }) {
    const { basePath } = config;
    const path = joinPaths(basePath, settings.path);
    return new Listener(
      config.server,
      {
        path,
        methods: settings.allowedMethods,
        cors: config.cors,
        receive(event, exchange) {
          const payload = incomingPayload(exchange.body, exchange.request.headers['content-type']);
          event.payload =
            exchange.body.length > 0 ? relabel(payload, outputMimeType, outputEncoding) : payload;
          event.attributes = attributesOf(exchange, path, basePath);
        },
        reply: (event) => replyOf(settings.response, event, 200, event.payload),
        errorReply: (event, description) => replyOf(settings.errorResponse, event, 500, description),
      },
      runtime,
    );
  },
});

export const listenerElements: readonly ElementSpec<unknown>[] = [listenerConfig, listener];
