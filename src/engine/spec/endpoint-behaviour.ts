// What every Mule 3 endpoint does around its transport's own work.

import { andThen, type MaybePromise } from '../../values/maybe-promise.ts';
import type { MuleEvent } from '../event.ts';
import { Flow } from '../flow.ts';
import type { Message } from '../message.ts';
import { receiveMessage, type Scope, setProperty } from '../message-properties.ts';
import { chain, type Processor, type Step } from '../processor.ts';
import type { Source } from '../source.ts';
import type { BuildContext } from './context.ts';
import { ConfigError, defineElement, type Settings } from './element.ts';
import { idempotentRedeliveryPolicy, redelivering } from './endpoint-redelivery.ts';
import { child, children, inert, optional, required, steps, withDefault } from './fields.ts';
import { NO_TRACKING } from './inert-reasons.ts';
import { relabel } from './output-type.ts';
import { PROCESSOR } from './roles.ts';
import { expression, integerFrom, mediaType, oneOf, text, type ValueType } from './types.ts';

export const EXCHANGE_PATTERNS = ['one-way', 'request-response'] as const;
export type ExchangePattern = (typeof EXCHANGE_PATTERNS)[number];

/** Sends the event's message. For request-response, it returns the reply. */
export type Dispatch = (event: MuleEvent) => MaybePromise<Message | undefined>;

const property = defineElement({
  name: 'property',
  summary: 'A property of every message that passes through an endpoint.',
  fields: { key: required(text), value: required(expression) },
  create: (settings) => settings,
});

const processorRefs: ValueType<Processor[]> = {
  label: 'names of global transformers',
  parse: (names, context) => (names.match(/[^\s,]+/g) ?? []).map((name) => context.global(PROCESSOR, name)),
};

/** Read before a transport's own fields, which may replace them. */
export const ENDPOINT_FIELDS = {
  name: optional(text),
  'exchange-pattern': withDefault(oneOf(EXCHANGE_PATTERNS), 'one-way'),
  responseTimeout: withDefault(integerFrom(-1), '10000'),
  encoding: optional(text),
  mimeType: optional(mediaType),
  disableTransportTransformer: inert('Transports have no transformers of their own.'),
  'tracking:enable-default-events': inert(NO_TRACKING),
  'transformer-refs': optional(processorRefs),
  'responseTransformer-refs': optional(processorRefs),
  endpointProperties: children(property),
  redeliveryPolicy: child(idempotentRedeliveryPolicy),
};

/** Read last, so that a transport can take its own filters first. */
export const NESTED_FIELDS = { nestedSteps: steps() };

export type EndpointSettings = Settings<typeof ENDPOINT_FIELDS & typeof NESTED_FIELDS>;

/** The source, with its events passing through the endpoint's filters and transformers on their way in. */
export function inboundEndpoint(source: Source, settings: EndpointSettings, context: BuildContext): Source {
  const arrive: Processor = (event) => {
    const payload = relabel(event.payload, settings.mimeType, settings.encoding);
    receiveMessage(event, { payload, attributes: event.attributes });
  };
  const entry = [arrive, ...propertySetters(settings, 'inbound')];
  return {
    start(flow) {
      const { body: own, errorHandler } = flow.definition;
      const policy = settings.redeliveryPolicy;
      const guarded = policy ? redelivering(policy, own, errorHandler) : { body: own };
      const body = around(entry, guarded.body, settings, context);
      return source.start(new Flow({ ...flow.definition, ...guarded, body }, context.runtime));
    },
    stop: () => source.stop(),
    redelivers: settings['exchange-pattern'] === 'one-way',
    address: source.address,
    ...(source.fire && { fire: () => source.fire!() }),
  };
}

/** One-way leaves the message as it was; request-response replaces it with the reply. */
export function outboundEndpoint(
  dispatch: Dispatch,
  settings: EndpointSettings,
  context: BuildContext,
): Processor {
  if (settings.redeliveryPolicy) throw new ConfigError('A redelivery policy belongs on an inbound endpoint');
  const awaitsReply = settings['exchange-pattern'] === 'request-response';
  const send: Processor = (event) => {
    event.payload = relabel(event.payload, settings.mimeType, settings.encoding);
    return andThen(dispatch(event), (reply) => {
      if (reply && awaitsReply) receiveMessage(event, reply);
    });
  };
  const whole = around(propertySetters(settings, 'outbound'), send, settings, context);
  return awaitsReply ? whole : (event) => whole(event.fork());
}

function around(
  first: readonly Processor[],
  core: Processor,
  settings: EndpointSettings,
  { site }: BuildContext,
): Processor {
  const step = (processor: Processor): Step => ({ processor, site });
  const { 'transformer-refs': before = [], 'responseTransformer-refs': after = [] } = settings;
  const request = chain([...first.map(step), ...settings.nestedSteps, ...before.map(step), step(core)]);
  return after.length === 0 ? request : chain([request, ...after].map(step));
}

function propertySetters({ endpointProperties }: EndpointSettings, scope: Scope): Processor[] {
  return endpointProperties.map(
    ({ key, value }) =>
      (event) =>
        andThen(value.run(event), (data) => setProperty(event, scope, key, data)),
  );
}
