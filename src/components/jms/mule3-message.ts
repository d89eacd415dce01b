// Mule 3 keeps a JMS message's headers and properties as message properties.
import type { Message } from '../../engine/message.ts';
import { CORRELATION, REPLY_TO, SESSION_PROPERTY } from '../../engine/message-properties.ts';
import { Variables } from '../../engine/variables.ts';
import { decodeData, encodeData, toText } from '../../formats/index.ts';
import type { Arrival } from '../../messaging/listener-options.ts';
import { claimedLabels, labelled } from '../../messaging/values.ts';
import { Binary } from '../../values/binary.ts';
import { Content } from '../../values/content.ts';
import { DataError } from '../../values/data-error.ts';
import { DwObject, ObjectBuilder, objectOf } from '../../values/object.ts';
import { isArray } from '../../values/sequence.ts';
import type { Data } from '../../values/value.ts';
import {
  CONTENT_TYPE,
  type Destination,
  ENCODING,
  type JmsMessage,
  toBody,
  USUAL_PRIORITY,
} from './message.ts';

/** Mule serialises the session as a Java object, so ours goes under a name that no Mule would try to read. */
const SESSION = 'HINNY_SESSION';
const ADDRESS = /^(?:jms:\/\/(?:(topic|queue):)?|(?:(temp-)?(topic|queue)):\/\/)([^?]*)/;
const HEADER = /^JMS(?!X(GroupID|GroupSeq|UserID|AppID)$|_)/;

/** Reads `jms://orders`, `jms://topic:prices` and ActiveMQ's `queue://orders`. Anything else is a queue's name. */
export function destinationAt(address: string): Destination {
  const [, muleKind, temporary, kind = muleKind, name = address] = ADDRESS.exec(address) ?? [];
  return { name, isTopic: kind === 'topic', ...(temporary && { isTemporary: true }) };
}

export function addressOf({ name, isTopic }: Destination): string {
  return `jms://${isTopic ? 'topic:' : ''}${name}`;
}

function javaText({ name, isTopic, isTemporary }: Destination): string {
  return `${isTemporary ? 'temp-' : ''}${isTopic ? 'topic' : 'queue'}://${name}`;
}

export function toJms(
  { payload, attributes }: Message,
  destination: Destination,
  isPersistent: boolean,
  now: number,
): JmsMessage {
  const { body, type, encoding } = toBody(payload);
  const outbound = attributes instanceof DwObject ? Variables.from(attributes) : Variables.NONE;
  const textOf = (name: string): string | undefined => {
    const data = outbound.get(name) ?? null;
    return data === null ? undefined : toText(data);
  };
  const numberOf = (name: string): number | undefined => {
    const text = textOf(name);
    if (text === undefined) return undefined;
    if (/^\d+$/.test(text)) return Number(text);
    throw new DataError(`The property ${name} must be a whole number`);
  };
  const replyAddress = textOf('JMSReplyTo') ?? textOf(REPLY_TO);
  const repliesByJms = replyAddress !== undefined && !replyAddress.startsWith('vm://');
  const properties = new ObjectBuilder();
  for (const [index, name] of outbound.names.entries()) {
    const data = outbound.data[index]!;
    if (name === SESSION_PROPERTY) {
      properties.add(SESSION, Buffer.from(encodeData([data])).toString('base64'));
    } else if (isSendable(name, data) && !(name === REPLY_TO && repliesByJms)) {
      properties.add(name.replace(/[^\p{L}\p{N}_$]/gu, '_'), data instanceof Content ? toText(data) : data);
    }
  }
  if (type) properties.add(CONTENT_TYPE, type.toString());
  if (encoding) properties.add(ENCODING, encoding);
  const timeToLive = numberOf('timeToLive');
  return {
    destination,
    body,
    properties: properties.build(),
    correlationId: textOf('JMSCorrelationID') ?? textOf(CORRELATION.id),
    replyTo: repliesByJms ? destinationAt(replyAddress) : undefined,
    type: textOf('JMSType'),
    isPersistent: (textOf('persistentDelivery') ?? String(isPersistent)) === 'true',
    priority: Math.min(numberOf('priority') ?? numberOf('JMSPriority') ?? USUAL_PRIORITY, 9),
    timestamp: now,
    expiration: timeToLive ? now + timeToLive : 0,
    id: '',
  };
}

/** JMS has no place for collections among its properties, and the labels of a body are set afresh. */
function isSendable(name: string, data: Data): boolean {
  const isCollection = data instanceof DwObject || data instanceof Binary || isArray(data);
  return data !== null && !isCollection && !HEADER.test(name) && name !== CONTENT_TYPE && name !== ENCODING;
}

export function fromJms(message: JmsMessage, deliveryCount: number): Arrival {
  const { properties, correlationId, replyTo } = message;
  const headers = objectOf({
    JMSMessageID: message.id,
    JMSDestination: javaText(message.destination),
    JMSDeliveryMode: message.isPersistent ? 2 : 1,
    JMSExpiration: message.expiration,
    JMSPriority: message.priority,
    JMSTimestamp: message.timestamp,
    JMSRedelivered: deliveryCount > 1,
    JMSXDeliveryCount: deliveryCount,
    ...(message.type !== undefined && { JMSType: message.type }),
    ...(replyTo && { JMSReplyTo: javaText(replyTo) }),
    ...(correlationId !== undefined && { JMSCorrelationID: correlationId }),
  });
  const inbound = new ObjectBuilder().addAll(headers);
  for (const [name, value] of properties.entries()) {
    if (name === SESSION) inbound.add(SESSION_PROPERTY, sessionIn(toText(value)));
    else if (name !== SESSION_PROPERTY) inbound.add(name, value);
  }
  if (correlationId !== undefined && properties.get(CORRELATION.id) === undefined) {
    inbound.add(CORRELATION.id, correlationId);
  }
  const claimed = claimedLabels(
    properties.get(CONTENT_TYPE) ?? properties.get('Content_Type'),
    properties.get(ENCODING) ?? properties.get('MULE_ENCODING'),
  );
  return { payload: labelled(message.body, {}, claimed), attributes: inbound.build(), correlationId };
}

/** Anyone may send the property, and what is not a session is left out. */
function sessionIn(base64: string): DwObject | null {
  try {
    const [session] = decodeData(Buffer.from(base64, 'base64'));
    return session instanceof DwObject ? session : null;
  } catch {
    return null;
  }
}
