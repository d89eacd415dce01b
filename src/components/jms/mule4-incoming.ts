// How a Mule 4 flow sees a message.
import type { Arrival } from '../../messaging/listener-options.ts';
import { claimedLabels, type Labels, labelled } from '../../messaging/values.ts';
import { DwObject, EMPTY_OBJECT, ObjectBuilder } from '../../values/object.ts';
import { Shape } from '../../values/shape.ts';
import {
  CONTENT_TYPE,
  type Destination,
  ENCODING,
  GROUP_ID,
  GROUP_SEQUENCE,
  type JmsMessage,
} from './message.ts';

const ATTRIBUTES = Shape.of(['headers', 'properties', 'ackId']);
const DESTINATION = Shape.of(['destination', 'destinationType']);
const PROPERTIES = Shape.of(['all', 'userProperties', 'jmsProperties', 'jmsxProperties']);
const JMSX = Shape.of(['jmsxUserID', 'jmsxAppID', 'jmsxDeliveryCount', 'jmsxGroupID', 'jmsxGroupSeq']);
/** Apps reach each header both by its field and by its Java getter. */
const HEADERS = Shape.of(
  `destination deliveryMode expiration priority messageId timestamp correlationId replyTo type redelivered
   JMSDestination JMSDeliveryMode JMSExpiration JMSPriority JMSMessageID JMSTimestamp JMSCorrelationID JMSReplyTo
   JMSType JMSRedelivered`.split(/\s+/),
);

export function arrivalOf(
  message: JmsMessage,
  deliveryCount: number,
  ackId: string | undefined,
  chosen: Labels,
  usual: Labels,
): Arrival {
  const { properties, correlationId } = message;
  const headers = [
    destinationValue(message.destination),
    message.isPersistent ? 2 : 1,
    message.expiration,
    message.priority,
    message.id,
    message.timestamp,
    correlationId ?? null,
    message.replyTo ? destinationValue(message.replyTo) : null,
    message.type ?? null,
    deliveryCount > 1,
  ];
  const claimed = claimedLabels(properties.get(CONTENT_TYPE), properties.get(ENCODING));
  return {
    payload: labelled(message.body, chosen, claimed, usual),
    attributes: new DwObject(ATTRIBUTES, [
      new DwObject(HEADERS, headers.concat(headers)),
      propertiesValue(properties, deliveryCount),
      ackId ?? null,
    ]),
    correlationId,
  };
}

function destinationValue({ name, isTopic }: Destination): DwObject {
  return new DwObject(DESTINATION, [name, isTopic ? 'TOPIC' : 'QUEUE']);
}

function propertiesValue(all: DwObject, deliveryCount: number): DwObject {
  if (!all.shape.names.some((name) => name.startsWith('JMS'))) {
    return new DwObject(PROPERTIES, [
      all,
      all,
      EMPTY_OBJECT,
      new DwObject(JMSX, [null, null, deliveryCount, null, null]),
    ]);
  }
  const user = new ObjectBuilder();
  const provider = new ObjectBuilder();
  for (const [name, value] of all.entries()) {
    if (!name.startsWith('JMSX')) (name.startsWith('JMS') ? provider : user).add(name, value);
  }
  const [userId = null, appId = null, group = null, sequence = null] = [
    'JMSXUserID',
    'JMSXAppID',
    GROUP_ID,
    GROUP_SEQUENCE,
  ].map((name) => all.get(name));
  const jmsx = new DwObject(JMSX, [userId, appId, deliveryCount, group, sequence]);
  return new DwObject(PROPERTIES, [all, user.build(), provider.build(), jmsx]);
}
