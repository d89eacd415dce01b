import type { MuleEvent } from '../../engine/event.ts';
import { getProperty } from '../../engine/message-properties.ts';
import { TLS_CONTEXT } from '../../engine/settings/tls.ts';
import { defineElement, type ElementSpec, type Settings } from '../../engine/spec/element.ts';
import { child, children, inert, optional, required, withDefault } from '../../engine/spec/fields.ts';
import { SOURCE } from '../../engine/spec/roles.ts';
import { expression, flag, ref, text } from '../../engine/spec/types.ts';
import { toText } from '../../formats/index.ts';
import { all, andThen, type MaybePromise } from '../../values/maybe-promise.ts';
import type { Data } from '../../values/value.ts';
import { FORM_TYPE } from './body.ts';
import { Listener, type Reply, statusOf } from './listener.ts';
import { LISTENER_CONFIG, methodList, pathPrefix, SERVER_FIELDS, serverFor } from './listener-config.ts';
import { attachmentsOr, receiveParts } from './mule3-attachments.ts';
import { outboundHeaders, requestMessage } from './mule3-message.ts';
import { HEADER_ELEMENTS, joinedPairs } from './pair-elements.ts';
import { withDefaults, withoutHeader } from './pairs.ts';
import { joinPaths } from './router.ts';

const listenerConfig = defineElement({
  name: 'http:listener-config',
  summary: 'An HTTP server that listeners share.',
  role: LISTENER_CONFIG,
  global: true,
  fields: {
    ...SERVER_FIELDS,
    host: withDefault(text, '0.0.0.0'),
    'tlsContext-ref': optional(ref(TLS_CONTEXT)),
    basePath: withDefault(pathPrefix, '/'),
    parseRequest: withDefault(flag, 'true'),
  },
  create: (settings, context) => ({
    ...settings,
    server: serverFor({ ...settings, tlsContext: settings['tlsContext-ref'] }, context),
  }),
});

const BUILDER_FIELDS = {
  statusCode: optional(expression),
  reasonPhrase: optional(expression),
  disablePropertiesAsHeaders: withDefault(flag, 'false'),
  headers: children(HEADER_ELEMENTS),
};
type Builder = Settings<typeof BUILDER_FIELDS>;

function builderElement(name: string, summary: string): ElementSpec<Builder> {
  return defineElement({ name, summary, fields: BUILDER_FIELDS, create: (settings) => settings });
}

/** The builder wins over the outbound properties. */
export function replyOf(
  builder: Builder | undefined,
  event: MuleEvent,
  status: number,
  body: Data,
): MaybePromise<Reply> {
  const parts = all([
    builder?.statusCode?.run(event) ?? getProperty(event, 'outbound', 'http.status'),
    builder?.reasonPhrase?.run(event) ?? getProperty(event, 'outbound', 'http.reason'),
    joinedPairs(builder?.headers ?? [])(event),
  ]);
  return andThen(parts, ([code, reason, headers]) => ({
    status: statusOf(code, status),
    reason: reason ? toText(reason) : undefined,
    headers: withDefaults(builder?.disablePropertiesAsHeaders ? [] : outboundHeaders(event), headers),
    body,
    objectType: FORM_TYPE,
  }));
}

export function errorReplyOf(
  builder: Builder | undefined,
  event: MuleEvent,
  description: string,
): MaybePromise<Reply> {
  return andThen(replyOf(builder, event, 500, description), (reply) => ({
    ...reply,
    // A status that the flow set before it failed would pass the failure off as a success.
    status: reply.status < 400 && !builder?.statusCode ? 500 : reply.status,
    headers: withoutHeader(reply.headers, 'content-type'),
  }));
}

const listener = defineElement({
  name: 'http:listener',
  summary: 'Runs its flow for each HTTP request to a path, and answers with the result.',
  role: SOURCE,
  fields: {
    'config-ref': required(ref(LISTENER_CONFIG)),
    path: required(text),
    allowedMethods: optional(methodList),
    parseRequest: optional(flag),
    responseStreamingMode: inert('A response always has its length, and a large one is streamed from disk.'),
    response: child(builderElement('http:response-builder', 'The answer when the flow succeeds.')),
    errorResponse: child(builderElement('http:error-response-builder', 'The answer when the flow fails.')),
  },
  create({ 'config-ref': config, ...settings }, { runtime }) {
    const { basePath } = config;
    const path = joinPaths(basePath, settings.path);
    const parses = settings.parseRequest ?? config.parseRequest ?? true;
    return new Listener(
      config.server,
      {
        path,
        methods: settings.allowedMethods,
        receive: (event, exchange) =>
          receiveParts(event, requestMessage(exchange, path, basePath, parses), parses),
        reply: (event) =>
          andThen(event.halted ? null : attachmentsOr(event.payload, event), (body) =>
            replyOf(settings.response, event, 200, body),
          ),
        errorReply: (event, description) => errorReplyOf(settings.errorResponse, event, description),
      },
      runtime,
    );
  },
});

export const listenerElements: readonly ElementSpec<unknown>[] = [listenerConfig, listener];
