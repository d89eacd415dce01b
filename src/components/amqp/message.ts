import type { Message, Options } from 'amqplib';
import { CoreErrors, defineErrors } from '../../engine/error-type.ts';
import { fromJs, toText } from '../../formats/index.ts';
import type { Arrival } from '../../messaging/listener-options.ts';
import { claimedLabels, type Labels, labelled } from '../../messaging/values.ts';
import { Binary } from '../../values/binary.ts';
import { Decimal, isNumber, numberToText } from '../../values/decimal.ts';
import { DwObject, ObjectBuilder, objectOf } from '../../values/object.ts';
import { isArray, itemsOf } from '../../values/sequence.ts';
import { untag } from '../../values/tagged.ts';
import type { Value } from '../../values/value.ts';

export const AmqpErrors = defineErrors('AMQP', {
  PUBLISHING: CoreErrors.ANY,
  ILLEGAL_BODY: 'PUBLISHING',
  UNROUTABLE_MESSAGE: 'PUBLISHING',
  EXCHANGE_NOT_FOUND: CoreErrors.ANY,
  CONSUMING: CoreErrors.ANY,
  TIMEOUT: 'CONSUMING',
  QUEUE_NOT_FOUND: CoreErrors.ANY,
  CREATION_NOT_ALLOWED: CoreErrors.ANY,
  DELIVER_TAG_NOT_FOUND: CoreErrors.ANY,
});

/** How to declare a queue or an exchange that turns out not to exist. */
export interface Fallback {
  readonly isAllowed: boolean;
  readonly removalStrategy: 'EXPLICIT' | 'SHUTDOWN' | 'UNUSED';
  readonly type?: string;
  readonly exchangeToBind?: string | undefined;
  readonly bindingRoutingKey?: string | undefined;
}

export interface Publication {
  readonly exchange: string;
  readonly routingKeys: readonly string[];
  readonly content: Buffer;
  readonly options: Options.Publish;
  readonly isMandatory: boolean | undefined;
  /** Where a message goes that reaches no queue. */
  readonly returnTo?: string | undefined;
  readonly fallback?: Fallback | undefined;
}

const TEXT_PROPERTIES = [
  'contentType',
  'contentEncoding',
  'correlationId',
  'replyTo',
  'expiration',
  'messageId',
  'type',
  'userId',
  'appId',
  'clusterId',
] as const;

export function arrivalOf(
  { content, fields, properties }: Message,
  count: number,
  ackId: string | undefined,
  chosen: Labels,
  usual: Labels,
): Arrival {
  const { deliveryTag, exchange, routingKey } = fields;
  const attributes = objectOf({
    envelope: objectOf({ deliveryTag, redeliver: count > 1, exchange, routingKey }),
    properties: objectOf({
      ...Object.fromEntries(TEXT_PROPERTIES.map((name) => [name, properties[name] ?? null])),
      deliveryMode: properties.deliveryMode === 2 ? 'PERSISTENT' : 'TRANSIENT',
      priority: properties.priority ?? null,
      timestamp: properties.timestamp === undefined ? null : timeAt(properties.timestamp),
    }),
    headers: fromField(properties.headers ?? {}),
    ackId: ackId ?? null,
  });
  const claimed = claimedLabels(properties.contentType, properties.contentEncoding);
  return {
    payload: labelled(Binary.of(content), chosen, claimed, usual),
    attributes,
    correlationId: properties.correlationId,
  };
}

/** Some senders put in milliseconds or worse, which stay a number. */
function timeAt(seconds: number): Value {
  const date = new Date(seconds * 1000);
  return date.getUTCFullYear() <= 9999 ? fromJs(date) : seconds;
}

function fromField(field: unknown): Value {
  if (typeof field === 'number' && !Number.isFinite(field)) return String(field);
  if (typeof field !== 'object' || field === null) return (field ?? null) as Value;
  if (field instanceof Uint8Array) return Binary.of(field);
  if (Array.isArray(field)) return field.map(fromField);
  const { '!': type, value } = field as {
    '!'?: unknown;
    value?: number & { digits?: number; places?: number };
  };
  if (type === 'timestamp' && typeof value === 'number') return timeAt(value);
  if (type === 'decimal' && Number.isInteger(value?.digits)) {
    return new Decimal(BigInt(value!.digits!), Number(value!.places));
  }
  const builder = new ObjectBuilder();
  for (const [name, item] of Object.entries(field)) builder.add(name, fromField(item));
  return builder.build();
}

/** What a header cannot hold exactly goes as text. */
export function toField(tagged: Value): unknown {
  const value = untag(tagged);
  if (
    value === null ||
    typeof value === 'boolean' ||
    typeof value === 'string' ||
    typeof value === 'number'
  ) {
    return value;
  }
  if (isNumber(value)) return numberToText(value);
  if (value instanceof Binary) return value.bytes();
  if (isArray(value)) return itemsOf(value).map(toField);
  if (value instanceof DwObject) {
    return Object.fromEntries(value.entries().map(([name, item]) => [name, toField(item)]));
  }
  return toText(tagged);
}
