// How an app describes a message to publish.
import type { Dynamic } from '../../engine/expression.ts';
import { MuleError } from '../../engine/mule-error.ts';
import { defineElement, type ElementSpec, type Settings } from '../../engine/spec/element.ts';
import { child, inert, optional } from '../../engine/spec/fields.ts';
import { expression, integerFrom, mapped, text } from '../../engine/spec/types.ts';
import { toBinary } from '../../formats/index.ts';
import { type CorrelationMode, outgoingCorrelationId } from '../../messaging/correlation.ts';
import { bodyOf, fieldsOf, header, MAX_MESSAGE_BYTES, portable, together } from '../../messaging/values.ts';
import { Content } from '../../values/content.ts';
import { DataError } from '../../values/data-error.ts';
import { andThen } from '../../values/maybe-promise.ts';
import type { AmqpConfig, PublisherSettings } from './config.ts';
import { AmqpErrors, type Publication, toField } from './message.ts';

const optionalText = optional(header(text));

const seconds = mapped({ ...text, label: 'date and time', standIn: '2000-01-01' }, (value) => {
  const time = Date.parse(value);
  if (Number.isNaN(time)) throw new DataError(`"${value}" is not a date and time`);
  return Math.floor(time / 1000);
});

const properties = defineElement({
  name: 'amqp:properties',
  summary: 'The standard properties of a message.',
  fields: {
    contentType: optionalText,
    contentEncoding: optionalText,
    correlationId: optionalText,
    replyTo: optionalText,
    expiration: optionalText,
    messageId: optionalText,
    type: optionalText,
    userId: optionalText,
    appId: optionalText,
    priority: optional(header(integerFrom(0))),
    timestamp: optional(header(seconds)),
    clusterId: inert('AMQP 0-9-1 no longer uses it.'),
  },
  create: (settings) => together(settings),
});

export const MESSAGE_FIELDS = {
  body: optional(expression, { in: 'amqp:body' }),
  properties: child(properties),
  headers: optional(expression, { in: 'amqp:headers' }),
};
type MessageSettings = Settings<typeof MESSAGE_FIELDS>;

export const messageElement: ElementSpec<MessageSettings> = defineElement({
  name: 'amqp:message',
  summary: 'The body, properties and headers of a message. The body is the payload unless it says otherwise.',
  fields: MESSAGE_FIELDS,
  create: (settings) => settings,
});

export function composer(
  message: MessageSettings | undefined,
  own: (PublisherSettings & { readonly sendCorrelationId: CorrelationMode | undefined }) | undefined,
  { publisher: usual, sendCorrelationId }: AmqpConfig,
): Dynamic<Omit<Publication, 'exchange' | 'routingKeys'>> {
  const evaluate = together({
    data: bodyOf(message?.body),
    properties: message?.properties,
    headers: fieldsOf(message?.headers, 'headers'),
    deliveryMode: own?.deliveryMode ?? usual?.deliveryMode,
    priority: own?.priority ?? usual?.priority,
    mandatory: own?.mandatory ?? usual?.mandatory,
    returnTo: own?.returnedMessageExchange ?? usual?.returnedMessageExchange,
  });
  return (event) =>
    andThen(evaluate(event), ({ properties: chosen, ...values }) => {
      const data = portable(values.data);
      const type = data instanceof Content ? data.mediaType : undefined;
      const content = toBinary(data);
      if (content.length > MAX_MESSAGE_BYTES) {
        throw new MuleError(
          AmqpErrors.ILLEGAL_BODY,
          `A message holds at most ${MAX_MESSAGE_BYTES >> 20} MiB`,
        );
      }
      const options = {
        ...chosen,
        contentType: chosen?.contentType ?? type?.toString(),
        correlationId: outgoingCorrelationId(
          own?.sendCorrelationId ?? sendCorrelationId,
          chosen?.correlationId,
          event,
        ),
        priority: chosen?.priority ?? values.priority,
        persistent: values.deliveryMode !== 'TRANSIENT',
        headers: toField(values.headers),
      };
      return {
        content: content.bytes(),
        options,
        isMandatory: values.mandatory,
        returnTo: values.returnTo,
      };
    });
}
