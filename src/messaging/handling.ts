import { backOff, backOffDelay } from '../engine/concurrency/back-off.ts';
import { CoreErrors } from '../engine/error-type.ts';
import type { MuleEvent } from '../engine/event.ts';
import { MuleError, messageOf, toMuleError } from '../engine/mule-error.ts';
import { attempt, type MaybePromise } from '../values/maybe-promise.ts';
import { type Delivery, rejectForGood } from './broker.ts';
import { USUAL_REDELIVERIES } from './listener-options.ts';
import { type Receipt, Receipts } from './receipts.ts';
import type { Listening, Session } from './session.ts';
import { beginTransaction } from './transactions.ts';

/** One message, from its first run to its acknowledgement, the dead-letter queue or the failed list. */
export class Handling<M> implements Receipt {
  private readonly session: Session<M>;
  private readonly listening: Listening<M>;
  private readonly delivery: Delivery<M>;
  private runs = 0;
  private failures = 0;
  private outages = 0;
  /** Whether the broker has let go of the message. */
  private isAcked = false;
  /** Set when the app asks for the message to be delivered again. */
  private recall: MuleError | undefined = undefined;
  private ackId: string | undefined = undefined;
  private verdictTimer: NodeJS.Timeout | undefined = undefined;

  constructor(session: Session<M>, delivery: Delivery<M>) {
    this.session = session;
    this.listening = session.listening;
    this.delivery = delivery;
  }

  /** Resolves when the flow is free for another message, which may be before this one is settled. */
  async run(): Promise<void> {
    const { options } = this.listening;
    let failure = this.recall;
    while (!failure || (await this.prepareRetry(failure))) {
      failure = await this.runFlow();
      options.observe?.(failure);
      if (this.isAcked && options.ackMode === 'MANUAL') {
        this.finish(() => {});
        break;
      }
      failure ??= this.recall;
      if (failure) continue;
      if (this.ackId === undefined) this.finish(() => this.ackOnce());
      else this.awaitVerdict();
      break;
    }
    this.session.makeWay(this, this.delivery.message);
  }

  async ack(): Promise<void> {
    const earlier = this.earlier();
    await this.decide(() => this.delivery.ack());
    for (const handling of earlier) {
      if (this.session.held.has(handling)) await handling.decide(() => handling.delivery.ack());
    }
  }

  reject(): Promise<void> {
    return this.decide(() => rejectForGood(this.delivery));
  }

  async release(): Promise<void> {
    for (const handling of [...this.earlier(), this]) {
      handling.recall = new MuleError(
        CoreErrors.REDELIVERY_EXHAUSTED,
        'The app gave the message back too often',
      );
      if (handling.leaveHeld()) this.session.again(handling);
    }
  }

  /** Gives back a message that no flow is working on. */
  abandon(): void {
    this.leaveHeld();
    this.finish(() => this.delivery.release());
  }

  private async runFlow(): Promise<MuleError | undefined> {
    const { options, flow, runtime } = this.listening;
    const { message, count } = this.delivery;
    const { ackMode, transactsOn } = options;
    this.recall = undefined;
    if (ackMode === 'MANUAL' && !transactsOn) this.ackId = runtime.service(Receipts).issue(this);
    try {
      if (ackMode === 'IMMEDIATE' && !transactsOn) await this.ackOnce();
      const { payload, attributes, correlationId } = options.read(message, count + this.runs++, this.ackId);
      const event = flow.newEvent(payload, attributes, correlationId);
      const running = flow.process(event, transactsOn && beginTransaction(transactsOn, this.delivery));
      if (running) await running;
      if (transactsOn) this.isAcked = true;
      const responding = this.recall ? undefined : this.respond(event);
      if (responding) await responding;
      return undefined;
    } catch (error) {
      const failure = toMuleError(error);
      runtime.logError(failure, flow.name);
      return failure;
    }
  }

  /** The flow's work is done, so a reply that cannot be sent repeats it only if the broker is out of reach. */
  private respond(event: MuleEvent): MaybePromise<void> {
    const { options, runtime, flow } = this.listening;
    return attempt(
      () => options.respond?.(this.delivery.message, event),
      (error) => {
        if (toMuleError(error).isConnectivity && !this.isAcked) throw error;
        runtime.reportFault(error, flow.name);
      },
    );
  }

  /** Waits and returns true if the flow is to run again. Otherwise it sees to the message. */
  private async prepareRetry(failure: MuleError): Promise<boolean> {
    const { options, runtime } = this.listening;
    const { redelivery } = options;
    this.withdrawReceipt();
    if (options.refuse?.(this.delivery.message, failure)) {
      this.finish(() => this.ackOnce());
      return false;
    }
    if (failure.isConnectivity && runtime.once) this.session.giveUp();
    if (!failure.isConnectivity && this.isExhausted(failure)) {
      await this.keep(failure);
      return false;
    }
    // An outage is not the message's fault, and is not counted against it.
    if (failure.isConnectivity) this.outages = redelivery.byBroker ? this.delivery.count : this.outages + 1;
    const delay = failure.isConnectivity ? backOffDelay(this.outages) : redelivery.delay(this.failures);
    await runtime.clock.sleep(delay, this.session.ending);
    const staysInHand = this.isAcked || !redelivery.byBroker;
    if (staysInHand && !this.session.ending.aborted) return true;
    if (this.isAcked || this.delivery.isFleeting) await this.keep(failure);
    else {
      this.finish(() => this.delivery.release());
      this.session.abandonGroup(this.delivery.message);
    }
    return false;
  }

  private isExhausted(failure: MuleError): boolean {
    const { options, flowCounts } = this.listening;
    const { limit, usualLimit, byBroker } = options.redelivery;
    const isRecall = failure === this.recall;
    this.failures = byBroker ? this.delivery.count : this.failures + 1;
    if (this.isAcked || (!isRecall && failure.type.isA(CoreErrors.REDELIVERY_EXHAUSTED))) return true;
    if (limit !== undefined) return this.failures > limit;
    if (this.recall) return this.failures > Math.max(usualLimit, USUAL_REDELIVERIES);
    return !flowCounts && this.failures > usualLimit;
  }

  /** Moves the message to the dead-letter queue or the failed list. Until one has it, the broker keeps it. */
  private async keep(failure: MuleError): Promise<void> {
    const { options, runtime, flow, failed } = this.listening;
    const { delivery } = this;
    for (let tries = 1; ; tries++) {
      try {
        if (!this.isAcked && (await delivery.deadLetter?.(failure))) {
          runtime.log.warn(`A message from ${options.label} has gone to the dead-letter queue`, flow.name);
          return this.finish(() => {});
        }
        await failed.park(delivery.message, delivery.count + this.runs - 1, failure);
        return this.finish(() => (this.isAcked ? undefined : rejectForGood(delivery)));
      } catch (error) {
        if (tries === 1) runtime.reportFault(error, flow.name);
        if (runtime.once) this.session.giveUp();
        if (this.session.ending.aborted) {
          return this.finish(() => (this.isAcked ? undefined : delivery.release()));
        }
        await backOff(runtime, tries, this.session.ending);
      }
    }
  }

  private awaitVerdict(): void {
    const { verdictTimeout } = this.listening.options;
    this.session.hold(this);
    if (this.session.ending.aborted) this.abandon();
    else if (verdictTimeout) this.verdictTimer = setTimeout(() => this.release(), verdictTimeout).unref();
  }

  private async decide(verdict: () => MaybePromise<void>): Promise<void> {
    const wasHeld = this.leaveHeld();
    this.isAcked = true;
    try {
      await verdict();
    } finally {
      if (wasHeld) this.session.settled();
    }
  }

  private earlier(): Handling<M>[] {
    return this.listening.options.isCumulative
      ? [...this.session.held].filter((other) => other !== this)
      : [];
  }

  private leaveHeld(): boolean {
    clearTimeout(this.verdictTimer);
    this.withdrawReceipt();
    return this.session.held.delete(this);
  }

  private withdrawReceipt(): void {
    if (this.ackId !== undefined) this.listening.runtime.service(Receipts).withdraw(this.ackId);
  }

  private ackOnce(): MaybePromise<void> {
    if (this.isAcked) return undefined;
    this.isAcked = true;
    return this.delivery.ack();
  }

  /** Settles the message in the background, so that many acknowledgements share one write. */
  private finish(settle: () => MaybePromise<void>): void {
    const { runtime, options, flow } = this.listening;
    const settling = attempt(settle, (error) =>
      runtime.log.warn(`A message from ${options.label} may come again: ${messageOf(error)}`, flow.name),
    );
    if (!settling) {
      this.session.settled();
      return;
    }
    runtime.work.begin();
    void settling.then(() => {
      this.session.settled();
      runtime.work.end();
    });
  }
}
