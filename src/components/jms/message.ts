import { CoreErrors, defineErrors } from '../../engine/error-type.ts';
import { asJsonContent, mediaTypeOf, toText } from '../../formats/index.ts';
import type { Broker, Feed } from '../../messaging/broker.ts';
import type { Labels } from '../../messaging/values.ts';
import { Binary } from '../../values/binary.ts';
import { Content } from '../../values/content.ts';
import { isNumber } from '../../values/decimal.ts';
import { JSON_TYPE } from '../../values/media-type.ts';
import { DwObject } from '../../values/object.ts';
import { isArray, itemsOf } from '../../values/sequence.ts';
import { untag } from '../../values/tagged.ts';
import type { Data, Value } from '../../values/value.ts';

export const JmsErrors = defineErrors('JMS', {
  PUBLISHING: CoreErrors.ANY,
  ILLEGAL_BODY: 'PUBLISHING',
  CONSUMING: CoreErrors.ANY,
  ACK: 'CONSUMING',
  TIMEOUT: 'CONSUMING',
  SESSION_RECOVER: 'CONSUMING',
  DESTINATION_NOT_FOUND: CoreErrors.ANY,
  SECURITY: CoreErrors.SECURITY,
});

/** The properties in which Mule says what a body is. */
export const CONTENT_TYPE = 'MM_MESSAGE_CONTENT_TYPE';
export const ENCODING = 'MM_MESSAGE_ENCODING';
export const GROUP_ID = 'JMSXGroupID';
export const GROUP_SEQUENCE = 'JMSXGroupSeq';
/** ActiveMQ sets it on a message that it moves to a dead-letter queue. */
export const FAILURE_CAUSE = 'dlqDeliveryFailureCause';
export const USUAL_PRIORITY = 4;

export interface Destination {
  readonly name: string;
  readonly isTopic: boolean;
  readonly isTemporary?: boolean;
}

/** A text, bytes, map or stream message, or one with no body. */
export type Body = string | Binary | DwObject | readonly Value[] | null;

export interface JmsMessage {
  readonly destination: Destination;
  readonly body: Body;
  readonly properties: DwObject;
  readonly correlationId: string | undefined;
  readonly replyTo: Destination | undefined;
  readonly type: string | undefined;
  readonly isPersistent: boolean;
  readonly priority: number;
  readonly timestamp: number;
  /** 0 for never. */
  readonly expiration: number;
  /** Set by sending it. */
  id: string;
}

export interface Selection {
  readonly destination: Destination;
  readonly selector?: string | undefined;
  /** The name of a durable subscription to a topic. */
  readonly durableName?: string | undefined;
  readonly noLocal?: boolean;
}

export interface TemporaryQueue {
  readonly destination: Destination;
  /** It never rejects. */
  remove(): Promise<void>;
}

export interface JmsBroker extends Broker<JmsMessage> {
  readonly isRemote: boolean;
  /** Throws if the selection is invalid. A listener names its flow as `owner`, and calls this at load. */
  feed(selection: Selection, owner?: string): Feed<JmsMessage>;
  temporaryQueue(): Promise<TemporaryQueue>;
}

/**
 * The kind of message that Mule sends for some data. Where Mule would serialise a Java object, this is JSON
 * text. A type and encoding come with it if the receiver needs them to read it.
 */
export function toBody(data: Data): Labels & { readonly body: Body } {
  if (data instanceof Content) {
    return { body: data.body, type: mediaTypeOf(data), encoding: data.mediaType.charset };
  }
  const value = untag(data);
  if (value === null || typeof value === 'string' || value instanceof Binary || value instanceof DwObject) {
    return { body: value };
  }
  if (isArray(value) && itemsOf(value).every(isPrimitive)) return { body: itemsOf(value) };
  return { body: toText(asJsonContent(value)), type: JSON_TYPE };
}

function isPrimitive(value: Value): boolean {
  const plain = untag(value);
  return (
    plain === null ||
    typeof plain === 'string' ||
    typeof plain === 'boolean' ||
    isNumber(plain) ||
    plain instanceof Binary
  );
}

export function describeDestination({ name, isTopic }: Destination): string {
  return `the ${isTopic ? 'topic' : 'queue'} ${name}`;
}

export function groupOf({ properties }: JmsMessage): string | undefined {
  const group = properties.get(GROUP_ID) ?? null;
  return group === null ? undefined : toText(group);
}

/** The selector that picks the reply to a request. */
export function correlatedWith(id: string): string {
  return `JMSCorrelationID = '${id.replaceAll("'", "''")}'`;
}
