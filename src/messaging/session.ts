import { setMaxListeners } from 'node:events';
import type { Flow } from '../engine/flow.ts';
import type { Runtime } from '../engine/runtime.ts';
import type { Consumer } from './broker.ts';
import type { FailedMessages } from './failed-messages.ts';
import { Handling } from './handling.ts';
import { type ListenerOptions, MAX_UNSETTLED } from './listener-options.ts';

export interface Listening<M> {
  readonly options: ListenerOptions<M>;
  readonly flow: Flow;
  readonly runtime: Runtime;
  readonly failed: FailedMessages<M>;
  /** Whether the flow counts failures itself, and raises REDELIVERY_EXHAUSTED. */
  readonly flowCounts: boolean;
}

interface Taker {
  wake(): void;
  stop(): void;
}

/** One consumer, and the messages taken from it that are not yet settled. */
export class Session<M> {
  readonly listening: Listening<M>;
  readonly consumer: Consumer<M>;
  /** The messages whose flow has ended without a verdict on them. */
  readonly held = new Set<Handling<M>>();
  private readonly subscription: Taker;
  private readonly ended = new AbortController();
  private readonly recovered: Handling<M>[] = [];
  /** The messages of each group, in order. Only the first may run. */
  private readonly groups = new Map<string, Handling<M>[]>();
  private unsettled = 0;
  private whenSettled: (() => void) | undefined = undefined;

  constructor(listening: Listening<M>, consumer: Consumer<M>, subscription: Taker) {
    this.listening = listening;
    this.consumer = consumer;
    this.subscription = subscription;
    setMaxListeners(0, this.ended.signal);
  }

  /** Aborted when the listener stops or its connection is lost. */
  get ending(): AbortSignal {
    return this.ended.signal;
  }

  next(): Handling<M> | undefined {
    if (this.recovered.length > 0) return this.recovered.shift();
    while (this.unsettled < MAX_UNSETTLED) {
      const delivery = this.ending.aborted ? this.consumer.takeRequest?.() : this.consumer.take();
      if (!delivery) break;
      this.unsettled++;
      const handling = new Handling(this, delivery);
      const group = this.listening.options.groupOf?.(delivery.message);
      if (group === undefined) return handling;
      const line = this.groups.get(group) ?? [];
      this.groups.set(group, line);
      if (line.push(handling) === 1) return handling;
    }
    return undefined;
  }

  /** Lets the next message of the same group have its turn. */
  makeWay(handling: Handling<M>, message: M): void {
    const group = this.listening.options.groupOf?.(message);
    const line = group === undefined ? undefined : this.groups.get(group);
    if (line?.[0] !== handling) return;
    line.shift();
    if (line.length > 0) this.again(line[0]!);
    else this.groups.delete(group!);
  }

  /** A message has gone back to the broker, so those behind it in its group must not overtake it. */
  abandonGroup(message: M): void {
    const group = this.listening.options.groupOf?.(message);
    if (group === undefined) return;
    for (const handling of this.groups.get(group)?.splice(1) ?? []) handling.abandon();
  }

  hold(handling: Handling<M>): void {
    const { runtime, options, flow } = this.listening;
    this.held.add(handling);
    this.consumer.makeRoomFor?.(this.held.size);
    if (this.held.size !== MAX_UNSETTLED) return;
    const problem = `${MAX_UNSETTLED} messages from ${options.label} have not been acknowledged`;
    runtime.log.warn(`${problem}. No more are taken until the app settles some.`, flow.name);
  }

  /** Has the message run when the flow has room. */
  again(handling: Handling<M>): void {
    this.recovered.push(handling);
    this.subscription.wake();
  }

  settled(): void {
    if (this.unsettled-- === MAX_UNSETTLED) this.subscription.wake();
    if (this.unsettled === 0) this.whenSettled?.();
  }

  /** Takes no more messages. */
  giveUp(): void {
    this.subscription.stop();
  }

  /** Ends every wait, and gives back the messages that no flow is working on. */
  interrupt(): void {
    this.ended.abort();
    const inLine = [...this.groups.values()].flatMap((line) => line.splice(1));
    const idle = [...this.held, ...this.recovered.splice(0), ...inLine];
    for (const handling of idle.reverse()) handling.abandon();
  }

  async close(): Promise<void> {
    this.interrupt();
    if (this.unsettled > 0) {
      await new Promise<void>((resolve) => {
        this.whenSettled = resolve;
      });
    }
    await this.consumer.close();
  }
}
