// How a Mule 4 app describes a message to send.
import type { Dynamic } from '../../engine/expression.ts';
import type { Runtime } from '../../engine/runtime.ts';
import { defineElement, type ElementSpec, type Settings } from '../../engine/spec/element.ts';
import { child, inert, optional, refused, required, withDefault } from '../../engine/spec/fields.ts';
import {
  dynamic,
  expression,
  flag,
  integer,
  integerFrom,
  mapped,
  oneOf,
  text,
  timeUnit,
  type ValueType,
} from '../../engine/spec/types.ts';
import { type CorrelationMode, outgoingCorrelationId } from '../../messaging/correlation.ts';
import { bodyOf, contentType, fieldsOf, header, type Labels, together } from '../../messaging/values.ts';
import { Binary } from '../../values/binary.ts';
import { DataError } from '../../values/data-error.ts';
import { andThen } from '../../values/maybe-promise.ts';
import type { MediaType } from '../../values/media-type.ts';
import { type DwObject, ObjectBuilder } from '../../values/object.ts';
import type { Value } from '../../values/value.ts';
import {
  CONTENT_TYPE,
  type Destination,
  ENCODING,
  GROUP_ID,
  GROUP_SEQUENCE,
  type JmsMessage,
  toBody,
  USUAL_PRIORITY,
} from './message.ts';

const SET_BY_PROVIDER = 'The broker sets it.';
const NO_DELAY =
  'It is JMS 2.0, which ActiveMQ 5 lacks. Set the property AMQ_SCHEDULED_DELAY, on a broker with its scheduler on.';

export const isTopicType: ValueType<boolean> = mapped(oneOf(['QUEUE', 'TOPIC']), (type) => type === 'TOPIC');

const priority = mapped(integerFrom(0), (value) => {
  if (value > 9) throw new DataError(`A priority is from 0 to 9, not ${value}`);
  return value;
});

export const PRODUCER_FIELDS = {
  persistentDelivery: optional(header(flag)),
  priority: optional(header(priority)),
  timeToLive: optional(header(integerFrom(0))),
  timeToLiveUnit: optional(header(timeUnit)),
  jmsType: optional(header(text)),
  disableMessageId: inert('It is a hint, which ActiveMQ does not follow.'),
  disableMessageTimestamp: optional(header(flag)),
  deliveryDelay: refused(NO_DELAY, '0'),
  deliveryDelayUnit: inert('There is no delivery delay.'),
};
export type ProducerSettings = Settings<typeof PRODUCER_FIELDS>;

const replyTo = defineElement({
  name: 'jms:reply-to',
  summary: 'Where the reply to a message should go.',
  fields: {
    destination: required(header(text)),
    destinationType: withDefault(dynamic(isTopicType), 'QUEUE'),
  },
  create({ destination: name, destinationType: isTopic }): Dynamic<Destination | undefined> {
    const evaluate = together({ name, isTopic });
    return (event) => andThen(evaluate(event), ({ name, isTopic }) => (name ? { name, isTopic } : undefined));
  },
});

const jmsxProperties = defineElement({
  name: 'jms:jmsx-properties',
  summary: 'The properties that JMS itself defines.',
  fields: {
    jmsxUserID: optional(header(text)),
    jmsxAppID: optional(header(text)),
    jmsxGroupID: optional(header(text)),
    jmsxGroupSeq: optional(header(integer)),
    jmsxDeliveryCount: inert(SET_BY_PROVIDER),
    jmsxProducerTXID: inert(SET_BY_PROVIDER),
    jmsxConsumerTXID: inert(SET_BY_PROVIDER),
    jmsxRcvTimestamp: inert(SET_BY_PROVIDER),
  },
  create: (settings): Dynamic<Record<string, Value | undefined>> =>
    together({
      JMSXUserID: settings.jmsxUserID,
      JMSXAppID: settings.jmsxAppID,
      [GROUP_ID]: settings.jmsxGroupID,
      [GROUP_SEQUENCE]: settings.jmsxGroupSeq,
    }),
});

export const MESSAGE_FIELDS = {
  body: optional(expression, { in: 'jms:body' }),
  jmsType: optional(header(text)),
  correlationId: optional(header(text)),
  sendContentType: optional(header(flag)),
  outboundContentType: optional(header(contentType)),
  sendEncoding: optional(header(flag)),
  outboundEncoding: optional(header(text)),
  replyTo: child(replyTo),
  properties: optional(expression, { in: 'jms:properties' }),
  jmsx: child(jmsxProperties),
};
type MessageSettings = Settings<typeof MESSAGE_FIELDS>;

export const messageElement: ElementSpec<MessageSettings> = defineElement({
  name: 'jms:message',
  summary: 'The body, headers and properties of a message. The body is the payload unless it says otherwise.',
  fields: MESSAGE_FIELDS,
  create: (settings) => settings,
});

export interface Composition {
  readonly destination: Dynamic<string>;
  readonly isTopic?: Dynamic<boolean>;
  readonly message: MessageSettings | undefined;
  readonly producer: ProducerSettings | undefined;
  readonly usual: ProducerSettings | undefined;
  readonly correlation: CorrelationMode;
}

export function composer(composition: Composition, { clock }: Runtime): Dynamic<JmsMessage> {
  const { message, producer, usual } = composition;
  const label = labeller();
  const evaluate = together({
    name: composition.destination,
    isTopic: composition.isTopic,
    data: bodyOf(message?.body),
    properties: fieldsOf(message?.properties, 'properties'),
    jmsx: message?.jmsx,
    replyTo: message?.replyTo,
    correlationId: message?.correlationId,
    sendsType: message?.sendContentType,
    contentType: message?.outboundContentType,
    sendsEncoding: message?.sendEncoding,
    encoding: message?.outboundEncoding,
    type: message?.jmsType ?? producer?.jmsType ?? usual?.jmsType,
    isPersistent: producer?.persistentDelivery ?? usual?.persistentDelivery,
    priority: producer?.priority ?? usual?.priority,
    timeToLive: producer?.timeToLive ?? usual?.timeToLive,
    unit: producer?.timeToLiveUnit ?? usual?.timeToLiveUnit,
    hidesTime: producer?.disableMessageTimestamp ?? usual?.disableMessageTimestamp,
  });
  return (event) =>
    andThen(evaluate(event), (values) => {
      const labels = toBody(values.data);
      const { body } = labels;
      const now = clock.now();
      const isText = typeof body === 'string';
      const type = values.contentType ?? labels.type;
      const encoding =
        values.encoding ??
        labels.encoding ??
        (isText || (type && body instanceof Binary) ? 'UTF-8' : undefined);
      return {
        destination: { name: values.name, isTopic: values.isTopic ?? false },
        body,
        properties: label(
          values.jmsx ? withProperties(values.properties, values.jmsx) : values.properties,
          values.sendsType === false ? undefined : type,
          values.sendsEncoding === false ? undefined : encoding,
        ),
        correlationId: outgoingCorrelationId(composition.correlation, values.correlationId, event),
        replyTo: values.replyTo,
        type: values.type,
        isPersistent: values.isPersistent ?? true,
        priority: values.priority ?? USUAL_PRIORITY,
        timestamp: values.hidesTime ? 0 : now,
        expiration: values.timeToLive ? now + Math.ceil(values.timeToLive * (values.unit ?? 1)) : 0,
        id: '',
      };
    });
}

/** Adds the properties that say what a body is. They are mostly those of the message before. */
function labeller(): (own: DwObject, type: MediaType | undefined, encoding: string | undefined) => DwObject {
  let last: (Labels & { readonly own: DwObject; readonly all: DwObject }) | undefined;
  return (own, type, encoding) => {
    if (last?.own !== own || last.type !== type || last.encoding !== encoding) {
      last = {
        own,
        type,
        encoding,
        all: withProperties(own, { [CONTENT_TYPE]: type?.toString(), [ENCODING]: encoding }),
      };
    }
    return last.all;
  };
}

function withProperties(own: DwObject, added: Readonly<Record<string, Value | undefined>>): DwObject {
  const builder = new ObjectBuilder();
  for (const [index, name] of own.shape.names.entries()) {
    if (!Object.hasOwn(added, name) || added[name] === undefined) builder.add(name, own.values[index]!);
  }
  for (const name in added) if (added[name] !== undefined) builder.add(name, added[name]);
  return builder.build();
}
