import type { Message } from 'amqplib';
import type { MuleError } from '../../engine/mule-error.ts';
import type { Consumer, Delivery, Feed, Watcher } from '../../messaging/broker.ts';

export type MessageFilter = (message: Message) => boolean;

interface Request {
  readonly watcher: Watcher;
  reply?: Delivery<Message> | undefined;
}

/**
 * One consumer for all the requests that await a reply on a queue, which lasts while any of them does.
 * AMQP has no selectors, so with a consumer each they would pass each other's replies round, perhaps for ever.
 */
export class ReplyQueue {
  private readonly opened: Promise<Consumer<Message>>;
  private readonly onEnd: () => void;
  /** By correlation id, oldest first. The routes of one event have the same id. */
  private readonly unanswered = new Map<string, Set<Request>>();
  private consumer: Consumer<Message> | undefined;
  private failure: MuleError | undefined;
  private users = 0;

  /** After `onEnd`, a request needs a new instance. */
  constructor(feedOf: (isWanted: MessageFilter) => Feed<Message>, onEnd: () => void) {
    this.onEnd = onEnd;
    const feed = feedOf(({ properties }) => this.unanswered.has(properties.correlationId));
    this.opened = feed({ appetite: 1, ready: () => this.route(), lost: (error) => this.fail(error) });
    this.opened.catch(onEnd);
  }

  async expect(correlationId: string, watcher: Watcher): Promise<Consumer<Message>> {
    this.users++;
    this.consumer = await this.opened;
    const request: Request = { watcher };
    const alike = this.unanswered.get(correlationId) ?? new Set();
    this.unanswered.set(correlationId, alike.add(request));
    if (this.failure) watcher.lost(this.failure);
    return {
      take() {
        const { reply } = request;
        request.reply = undefined;
        return reply;
      },
      close: async () => {
        this.forget(correlationId, request);
        if (--this.users > 0) return;
        this.onEnd();
        await this.consumer!.close();
      },
    };
  }

  private route(): void {
    const reply = this.consumer!.take();
    if (!reply) return;
    const { correlationId } = reply.message.properties;
    const [request] = this.unanswered.get(correlationId)!;
    this.forget(correlationId, request!);
    request!.reply = reply;
    request!.watcher.ready();
  }

  private forget(correlationId: string, request: Request): void {
    const alike = this.unanswered.get(correlationId);
    alike?.delete(request);
    if (alike?.size === 0) this.unanswered.delete(correlationId);
  }

  private fail(error: MuleError): void {
    this.failure = error;
    this.onEnd();
    for (const alike of this.unanswered.values()) {
      for (const { watcher } of alike) watcher.lost(error);
    }
  }
}
