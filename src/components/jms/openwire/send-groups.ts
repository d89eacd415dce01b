import { toMuleError } from '../../../engine/mule-error.ts';
import { roughSize } from '../../../messaging/values.ts';
import type { JmsMessage } from '../message.ts';

const MOST_MESSAGES = 200;
const MOST_BYTES = 1 << 20;

interface Waiting {
  readonly message: JmsMessage;
  resolve(): void;
  reject(error: unknown): void;
}

export interface GroupSender {
  sendConfirmed(message: JmsMessage): Promise<void>;
  commit(messages: readonly JmsMessage[], deliveries: readonly never[]): Promise<void>;
}

/**
 * The broker syncs its disk for each persistent message of a connection in turn, but only once for a transaction.
 * So the messages that wait behind a send to the same destination go as one.
 */
export class SendGroups {
  private readonly sender: GroupSender;
  private readonly lines = new Map<string, Waiting[]>();

  constructor(sender: GroupSender) {
    this.sender = sender;
  }

  send(message: JmsMessage): Promise<void> {
    return new Promise((resolve, reject) => {
      const { name } = message.destination;
      const waiting = { message, resolve, reject };
      const line = this.lines.get(name);
      if (line) line.push(waiting);
      else void this.drain(name, [waiting]);
    });
  }

  private async drain(name: string, line: Waiting[]): Promise<void> {
    this.lines.set(name, line);
    while (line.length > 0) {
      const group = line.splice(0, groupSize(line));
      await this.sendTogether(group);
      // Those senders may have another message at once, which should share the next sync.
      if (group.length > 1 || line.length > 0) await new Promise(setImmediate);
    }
    this.lines.delete(name);
  }

  private async sendTogether(group: readonly Waiting[]): Promise<void> {
    const messages = group.map(({ message }) => message);
    try {
      await (group.length === 1 ? this.sender.sendConfirmed(messages[0]!) : this.sender.commit(messages, []));
      for (const { resolve } of group) resolve();
    } catch (error) {
      // A message that is refused must fail alone.
      if (group.length > 1 && !toMuleError(error).isConnectivity)
        for (const each of group) await this.sendTogether([each]);
      else for (const { reject } of group) reject(error);
    }
  }
}

function groupSize(line: readonly Waiting[]): number {
  let bytes = 0;
  const excess = line.findIndex(({ message }, index) => {
    bytes += roughSize(message.body);
    return index === MOST_MESSAGES || bytes > MOST_BYTES;
  });
  return excess < 0 ? line.length : Math.max(excess, 1);
}
