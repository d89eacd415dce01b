// JMS messages to and from their OpenWire structures.
import { inflateSync } from 'node:zlib';
import { toText } from '../../../formats/index.ts';
import { MAX_MESSAGE_BYTES } from '../../../messaging/values.ts';
import { Binary } from '../../../values/binary.ts';
import { DataError } from '../../../values/data-error.ts';
import { DwObject, EMPTY_OBJECT, ObjectBuilder } from '../../../values/object.ts';
import type { Value } from '../../../values/value.ts';
import {
  type Body,
  type Destination,
  GROUP_ID,
  GROUP_SEQUENCE,
  groupOf,
  type JmsMessage,
} from '../message.ts';
import { Reader, Writer } from './bytes.ts';
import type { Kind, Read, Structure } from './commands.ts';
import { readMap, readPrimitive, writeMap, writePrimitive } from './primitives.ts';

const LENGTH_BYTES = 4;

export function wireDestination({ name, isTopic, isTemporary }: Destination): Structure {
  // An app that passes on a reply address has only its name, by which ActiveMQ's own client knows it too.
  if (isTemporary || name.startsWith('ID:')) {
    return { kind: isTopic ? 'temporaryTopic' : 'temporaryQueue', name };
  }
  return { kind: isTopic ? 'topic' : 'queue', name };
}

function destinationOf({ kind, name }: Structure): Destination {
  return {
    name: String(name),
    isTopic: kind === 'topic' || kind === 'temporaryTopic',
    isTemporary: kind.startsWith('temporary'),
  };
}

export function idText(messageId: Structure): string {
  const { textView, producerId, sequence } = messageId as Read<'messageId'>;
  if (textView !== undefined) return textView.startsWith('ID:') ? textView : `ID:${textView}`;
  return `${producerId?.connection}:${producerId?.session}:${producerId?.value}:${sequence}`;
}

export function toWire(
  message: JmsMessage,
  messageId: Structure,
  transactionId: Structure | undefined,
): Structure {
  const { body, properties, replyTo } = message;
  return {
    kind: kindOf(body),
    commandId: 0,
    responseRequired: false,
    producerId: messageId.producerId,
    destination: wireDestination(message.destination),
    transactionId,
    messageId,
    groupId: groupOf(message),
    groupSequence: Number(toText(properties.get(GROUP_SEQUENCE) ?? 0)),
    correlationId: message.correlationId,
    persistent: message.isPersistent,
    expiration: message.expiration,
    priority: message.priority,
    replyTo: replyTo && wireDestination(replyTo),
    timestamp: message.timestamp,
    type: message.type,
    content: contentOf(body),
    properties: properties.size > 0 ? propertiesContent(properties) : undefined,
  };
}

function kindOf(body: Body): Kind {
  if (body === null) return 'message';
  if (typeof body === 'string') return 'textMessage';
  if (body instanceof Binary) return 'bytesMessage';
  return body instanceof DwObject ? 'mapMessage' : 'streamMessage';
}

let lastSent: { readonly properties: DwObject; readonly content: Buffer | undefined } | undefined;

/** A run of messages mostly has the same properties. */
function propertiesContent(properties: DwObject): Buffer | undefined {
  if (lastSent?.properties !== properties) lastSent = { properties, content: contentOf(properties) };
  return lastSent.content;
}

function contentOf(body: Body): Buffer | undefined {
  if (body === null) return undefined;
  if (body instanceof Binary) {
    if (body.length > MAX_MESSAGE_BYTES) {
      throw new DataError(`The message has ${body.length} bytes, and the limit is ${MAX_MESSAGE_BYTES}`);
    }
    return body.bytes();
  }
  const writer = new Writer(typeof body === 'string' ? body.length + LENGTH_BYTES : undefined);
  if (typeof body === 'string') writer.longText(body);
  else if (body instanceof DwObject) writeMap(writer, body);
  else for (const item of body) writePrimitive(writer, item);
  return writer.result();
}

/**
 * The broker passes bodies and properties on unread, so a sender can garble them. Such a part is handed over as
 * bytes, since closing the connection would only bring the same message again.
 */
export function fromWire(wire: Read<'message'>, garbled: (part: string, error: unknown) => void): JmsMessage {
  let body: Body;
  let properties = EMPTY_OBJECT;
  try {
    body = bodyOf(wire);
  } catch (error) {
    garbled('body', error);
    body = Binary.of(wire.content!);
  }
  try {
    if (wire.properties) properties = readMap(new Reader(wire.properties));
  } catch (error) {
    garbled('properties', error);
    properties = new ObjectBuilder().add('unreadableProperties', Binary.of(wire.properties!)).build();
  }
  return {
    destination: destinationOf(wire.destination!),
    body,
    properties: withHeaderProperties(properties, wire),
    correlationId: wire.correlationId,
    replyTo: wire.replyTo && destinationOf(wire.replyTo),
    type: wire.type,
    isPersistent: wire.persistent,
    priority: wire.priority,
    timestamp: wire.timestamp,
    expiration: wire.expiration,
    id: idText(wire.messageId!),
  };
}

function bodyOf(wire: Read<'message'>): Body {
  const { kind, url } = wire as Structure;
  if (kind === 'blobMessage') return typeof url === 'string' ? url : null;
  let { content } = wire;
  if (!content) return emptyBody(kind);
  if (wire.compressed) content = inflated(content, kind === 'bytesMessage');
  const reader = new Reader(content);
  if (kind === 'mapMessage') return readMap(reader);
  if (kind === 'textMessage') {
    const length = reader.int();
    return length < 0 ? null : reader.text(length);
  }
  if (kind !== 'streamMessage') return Binary.of(reader.ownBytes(content.length));
  const items: Value[] = [];
  while (reader.remaining > 0) items.push(readPrimitive(reader));
  return items;
}

function emptyBody(kind: Kind): Body {
  if (kind === 'bytesMessage') return Binary.of(Buffer.alloc(0));
  return kind === 'mapMessage' ? EMPTY_OBJECT : null;
}

/** A bytes message starts with its true length, and Java compresses some padding along with it. */
function inflated(content: Buffer, hasLength: boolean): Buffer {
  const bytes = inflateSync(content.subarray(hasLength ? LENGTH_BYTES : 0), {
    maxOutputLength: MAX_MESSAGE_BYTES,
  });
  return hasLength ? new Reader(bytes).bytes(content.readInt32BE()) : bytes;
}

/** JMS shows these as properties, and OpenWire carries them as fields. */
function withHeaderProperties(
  properties: DwObject,
  { groupId, groupSequence, userId }: Read<'message'>,
): DwObject {
  if (groupId === undefined && userId === undefined) return properties;
  const fields = new Map<string, Value>(properties.entries());
  if (groupId !== undefined) fields.set(GROUP_ID, groupId).set(GROUP_SEQUENCE, groupSequence);
  if (userId !== undefined) fields.set('JMSXUserID', userId);
  const builder = new ObjectBuilder();
  for (const [name, value] of fields) builder.add(name, value);
  return builder.build();
}
