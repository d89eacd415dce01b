import { isUtf8 } from 'node:buffer';
import { randomUUID } from 'node:crypto';
import { MuleError } from '../../engine/mule-error.ts';
import type { Processor } from '../../engine/processor.ts';
import type { ElementSpec } from '../../engine/spec/element.ts';
import { optional, required, withDefault } from '../../engine/spec/fields.ts';
import { defineOperation, using } from '../../engine/spec/operation.ts';
import { dynamic, expression, flag, integerFrom, ref, text, timeUnit } from '../../engine/spec/types.ts';
import { asJsonContent, toBinary, toText } from '../../formats/index.ts';
import { bodyOf, fieldsOf, header, portable, together } from '../../messaging/values.ts';
import type { Binary } from '../../values/binary.ts';
import { isUtf8Charset } from '../../values/charset.ts';
import { Content } from '../../values/content.ts';
import { type DwObject, ObjectBuilder, objectOf } from '../../values/object.ts';
import { MqErrors, segment } from './client.ts';
import { CONFIG } from './config.ts';

const MAX_BODY_BYTES = 10 << 20;

/** A message's body is text, so bytes that are not would be garbled. */
function textOf(data: Content | Binary): string {
  const bytes = toBinary(data);
  const charset = data instanceof Content ? data.mediaType.charset : undefined;
  if (bytes.length > MAX_BODY_BYTES) {
    throw new MuleError(MqErrors.ILLEGAL_BODY, `A message holds at most ${MAX_BODY_BYTES >> 20} MiB`);
  }
  if (!isUtf8Charset(charset)) return toText(data);
  if (isUtf8(bytes.bytes())) return bytes.bytes().toString();
  throw new MuleError(
    MqErrors.ILLEGAL_BODY,
    'The body of a message must be text. Encode other bytes with toBase64',
  );
}

function withContentType(properties: DwObject, data: Content | Binary): DwObject {
  if (!(data instanceof Content) || properties.get('contentType') !== undefined) return properties;
  return new ObjectBuilder().addAll(properties).add('contentType', data.mediaType.toString()).build();
}

export const publish: ElementSpec<Processor> = defineOperation({
  name: 'anypoint-mq:publish',
  summary: 'Sends a message to a queue or an exchange.',
  fields: {
    'config-ref': required(ref(CONFIG)),
    destination: required(dynamic(text)),
    messageId: optional(header(text)),
    messageGroupId: optional(header(text)),
    deliveryDelay: optional(header(integerFrom(0))),
    deliveryDelayUnit: withDefault(timeUnit, 'MILLISECONDS'),
    sendContentType: withDefault(dynamic(flag), 'true'),
    body: optional(expression, { in: 'anypoint-mq:body' }),
    properties: optional(expression, { in: 'anypoint-mq:properties' }),
  },
  errors: Object.values(MqErrors),
  create({ 'config-ref': mq, body, properties, deliveryDelayUnit, ...settings }) {
    const evaluate = together({
      destination: settings.destination,
      id: settings.messageId,
      group: settings.messageGroupId,
      delay: settings.deliveryDelay,
      sendsType: settings.sendContentType,
      payload: bodyOf(body),
      own: fieldsOf(properties, 'properties'),
    });
    return using(mq, async (event) => {
      const { destination, id = randomUUID(), group, delay, sendsType, payload, own } = await evaluate(event);
      const data = portable(payload);
      const message = objectOf({
        headers: objectOf({
          ...(group !== undefined && { messageGroupId: group }),
          ...(delay !== undefined && { deliveryDelay: Math.ceil(delay * deliveryDelayUnit) }),
        }),
        properties: sendsType ? withContentType(own, data) : own,
        body: textOf(data),
      });
      await mq.client.call({
        method: 'PUT',
        destination,
        rest: `/${segment(id)}`,
        body: toText(asJsonContent(message)),
        refusal: MqErrors.PUBLISHING,
      });
      return { payload, attributes: objectOf({ messageId: id }) };
    });
  },
});
