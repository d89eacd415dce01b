import { backOff, backOffDelay } from '../engine/concurrency/back-off.ts';
import { messageOf, toMuleError } from '../engine/mule-error.ts';
import { type Listening, Session } from './session.ts';

/** Timers and sockets get a turn after this many messages. */
const MESSAGES_PER_TURN = 256;
/** The app's start waits this long for a broker, so that a topic's first messages are not missed. */
const START_WAIT_MS = 3000;
/** Under `--once`, a broker that never falls silent is listened to for this long. */
const LONGEST_ONCE_MS = 300_000;
/** A consumer that lasted this long was no failed attempt. */
const STEADY_MS = 5000;

/** A listener from one start to its stop: it keeps a consumer open, and takes messages as the flow has room. */
export class Subscription<M> {
  taken = 0;
  private readonly listening: Listening<M>;
  private readonly concurrency: number;
  private readonly stopped = new AbortController();
  private readonly deadline: number | undefined;
  private open: Session<M> | undefined = undefined;
  private running = 0;
  private turnLeft = MESSAGES_PER_TURN;
  private isScheduled = false;
  private failures = 0;

  constructor(listening: Listening<M>) {
    const { options, flow, runtime } = listening;
    this.listening = listening;
    this.concurrency = Math.min(options.concurrency, flow.maxConcurrency ?? options.concurrency);
    const isBounded = runtime.once && options.isRemote;
    this.deadline = isBounded ? runtime.clock.now() + LONGEST_ONCE_MS : undefined;
  }

  async start(): Promise<void> {
    const { runtime } = this.listening;
    const opened = this.connect();
    if (runtime.once) return opened;
    const timer = new AbortController();
    await Promise.race([opened, runtime.clock.sleep(START_WAIT_MS, timer.signal)]);
    timer.abort();
  }

  stop(): void {
    const { runtime } = this.listening;
    this.stopped.abort();
    // Work in flight may still send requests, so an in-process consumer stays until that work has ended.
    if (runtime.stopping.aborted && this.open?.consumer.takeRequest) this.open.interrupt();
    else void runtime.work.track(() => this.end());
  }

  async end(): Promise<void> {
    const { open } = this;
    this.open = undefined;
    await open?.close();
  }

  private async connect(): Promise<void> {
    const { options, runtime, flow } = this.listening;
    let session: Session<M> | undefined;
    let earlyLoss: unknown;
    let openedAt = runtime.clock.now();
    const lost = (error: unknown): void => {
      if (!session) earlyLoss = error;
      if (!session || this.open !== session) return;
      if (runtime.clock.now() - openedAt > STEADY_MS) this.failures = 0;
      void this.end();
      void this.reconnect(error);
    };
    try {
      const consumer = await options.feed({ appetite: this.concurrency, ready: () => this.wake(), lost });
      if (this.stopped.signal.aborted) return await consumer.close();
      session = new Session(this.listening, consumer, this);
      openedAt = runtime.clock.now();
      this.open = session;
      runtime.events.emit('listener-status', { flow: flow.name, error: undefined });
      if (earlyLoss) return lost(earlyLoss);
      if (this.failures > 0) runtime.log.info(`Listening to ${options.label} again`, flow.name);
      this.wake();
    } catch (error) {
      void this.reconnect(error);
    }
  }

  private async reconnect(error: unknown): Promise<void> {
    const { options, runtime, flow } = this.listening;
    if (this.stopped.signal.aborted) return;
    const delay = backOffDelay(++this.failures);
    runtime.events.emit('listener-status', { flow: flow.name, error: toMuleError(error) });
    if (this.failures === 1) runtime.reportFault(error, flow.name);
    else runtime.log.warn(`Trying ${options.label} again in ${delay} ms: ${messageOf(error)}`, flow.name);
    if (runtime.once) return;
    await backOff(runtime, this.failures, this.stopped.signal);
    if (!this.stopped.signal.aborted) await this.connect();
  }

  /** Looks for messages in the next turn, so that no flow runs on the stack of its sender. */
  wake(): void {
    if (this.isScheduled || this.running >= this.concurrency) return;
    const { work } = this.listening.runtime;
    this.isScheduled = true;
    work.begin();
    setImmediate(() => {
      this.isScheduled = false;
      this.turnLeft = MESSAGES_PER_TURN;
      this.fill();
      work.end();
    });
  }

  private fill(): void {
    const { runtime, options, flow } = this.listening;
    if (this.open && this.deadline !== undefined && runtime.clock.now() > this.deadline) {
      const limit = `A single run listens for ${LONGEST_ONCE_MS / 60_000} minutes`;
      runtime.log.info(`${limit}. What is left in ${options.label} waits for the next`, flow.name);
      this.stop();
    }
    while (this.open && this.running < this.concurrency) {
      if (this.turnLeft === 0) {
        this.wake();
        return;
      }
      const handling = this.open.next();
      if (!handling) return;
      this.turnLeft--;
      this.taken++;
      this.running++;
      runtime.work.begin();
      void handling.run().then(this.vacate);
    }
  }

  private readonly vacate = (): void => {
    this.running--;
    this.fill();
    this.listening.runtime.work.end();
  };
}
