import { MuleError } from '../../engine/mule-error.ts';
import { toText } from '../../formats/index.ts';
import type { Delivery } from '../../messaging/broker.ts';
import type { Arrival } from '../../messaging/listener-options.ts';
import { claimedLabels, type Labels, labelled } from '../../messaging/values.ts';
import { Content } from '../../values/content.ts';
import { TEXT_TYPE } from '../../values/media-type.ts';
import { DwObject, EMPTY_OBJECT, objectOf } from '../../values/object.ts';
import { isArray, itemsOf } from '../../values/sequence.ts';
import type { Value } from '../../values/value.ts';
import { type Call, type MqClient, MqErrors, segment } from './client.ts';

export const LONGEST_POLL_MS = 20_000;
export const LARGEST_BATCH = 10;
const USUAL_LOCK_MS = 120_000;

export interface MqMessage {
  readonly destination: string;
  readonly messageId: string;
  readonly lockId: string;
  readonly headers: DwObject;
  readonly properties: DwObject;
  readonly body: string;
}

/** One queue, and the locks that this process holds on its messages. */
export class MqQueue {
  readonly lockTime: number;
  readonly client: MqClient;
  private readonly destination: string;
  private readonly locked = new Set<MqMessage>();

  constructor(client: MqClient, destination: string, lockTime: number) {
    this.client = client;
    this.destination = destination;
    this.lockTime = Math.ceil(lockTime) || USUAL_LOCK_MS;
  }

  async fetch(count: number, pollingTime: number, signal?: AbortSignal): Promise<Delivery<MqMessage>[]> {
    const { destination } = this;
    const rest = `?pollingTime=${Math.ceil(pollingTime)}&batchSize=${count}&lockTtl=${this.lockTime}`;
    const answer =
      (await this.client.call({ method: 'GET', destination, rest, refusal: MqErrors.CONSUMING, signal })) ??
      [];
    const deliveries = (isArray(answer) ? itemsOf(answer) : [answer]).map((item) => this.deliveryOf(item));
    for (const { message } of deliveries) this.locked.add(message);
    return deliveries;
  }

  async renewLocks(): Promise<void> {
    const { destination, lockTime: ttl } = this;
    const locks = [...this.locked].map(({ messageId, lockId }) => ({ messageId, lockId, ttl }));
    while (locks.length > 0) {
      const body = JSON.stringify(locks.splice(0, LARGEST_BATCH));
      await this.client.call({
        method: 'PATCH',
        destination,
        rest: '/locks',
        body,
        refusal: MqErrors.ACKING,
      });
    }
  }

  private deliveryOf(item: Value): Delivery<MqMessage> {
    const { destination, client } = this;
    const fields = objectOrEmpty(item);
    const headers = objectOrEmpty(fields.get('headers'));
    const properties = objectOrEmpty(fields.get('properties'));
    const messageId = headers.get('messageId');
    const lockId = headers.get('lockId');
    if (typeof messageId !== 'string' || typeof lockId !== 'string') {
      throw new MuleError(
        MqErrors.CONSUMING,
        `Anypoint MQ sent a message from "${destination}" with no id or no lock`,
      );
    }
    const message = {
      destination,
      messageId,
      lockId,
      headers,
      properties,
      body: toText(fields.get('body') ?? ''),
    };
    const settle = async (call: Pick<Call, 'rest' | 'body' | 'refusal'>): Promise<void> => {
      this.locked.delete(message);
      await client.call({ method: 'DELETE', destination, ...call });
    };
    return {
      message,
      count: Number(toText(headers.get('deliveryCount') ?? 1)) || 1,
      ack: async () =>
        settle({
          rest: `/${segment(messageId)}`,
          body: JSON.stringify({ lockId }),
          refusal: MqErrors.ACKING,
        }),
      release: async () =>
        settle({ rest: `/${segment(messageId)}/locks/${segment(lockId)}`, refusal: MqErrors.NACKING }),
    };
  }
}

function objectOrEmpty(value: Value | undefined): DwObject {
  return value instanceof DwObject ? value : EMPTY_OBJECT;
}

export function arrivalOf(
  message: MqMessage,
  deliveryCount: number,
  ackToken: string | undefined,
  chosen: Labels,
): Arrival {
  const { destination, messageId, headers, properties } = message;
  const contentType = properties.get('contentType') ?? null;
  const body = labelled(message.body, chosen, claimedLabels(contentType, undefined));
  return {
    payload: body instanceof Content ? body : new Content(message.body, TEXT_TYPE),
    attributes: objectOf({
      destination,
      headers,
      properties,
      messageId,
      deliveryCount,
      contentType,
      ackToken: ackToken ?? null,
    }),
  };
}
