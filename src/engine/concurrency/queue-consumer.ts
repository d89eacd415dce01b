import type { Claim } from '../../state/store.ts';
import type { Runtime } from '../runtime.ts';
import { backOff } from './back-off.ts';

export interface QueueConsumerOptions {
  readonly queue: string;
  /** The flow that failures are reported under. */
  readonly flow: string;
  readonly concurrency: number;
  /**
   * Does the work and commits an `ack`. If it rejects, the item goes back to the queue and the consumer
   * pauses, with back-off; under `--once` it gives up, and leaves the queue for the next run.
   */
  handle(claim: Claim): Promise<void>;
}

/** Thrown by a handler to give its item back with no fault reported: it is stopping, or has said why. */
export class Postponed extends Error {
  override name = 'Postponed';
}

/** Works through a queue of the state store, what earlier runs left included, until it or the app stops. */
export class QueueConsumer {
  private readonly runtime: Runtime;
  private readonly options: QueueConsumerOptions;
  private unwatch: (() => void) | undefined = undefined;
  private inFlight = 0;
  private failures = 0;
  private mayHaveItems = true;
  private claiming = false;
  private paused = false;

  constructor(runtime: Runtime, options: QueueConsumerOptions) {
    this.runtime = runtime;
    this.options = options;
  }

  start(): void {
    this.unwatch ??= this.runtime.state.watch(this.options.queue, () => this.wake());
    this.wake();
  }

  stop(): void {
    this.unwatch?.();
    this.unwatch = undefined;
  }

  private get canClaim(): boolean {
    const running = this.unwatch !== undefined && !this.paused && !this.runtime.stopping.aborted;
    return running && this.mayHaveItems && this.inFlight < this.options.concurrency;
  }

  private wake(): void {
    this.mayHaveItems = true;
    this.fill();
  }

  private fill(): void {
    if (this.claiming || !this.canClaim) return;
    this.claiming = true;
    void this.runtime.work.track(() => this.claimWhileFree());
  }

  private async claimWhileFree(): Promise<void> {
    try {
      while (this.canClaim) {
        this.mayHaveItems = false;
        const wanted = this.options.concurrency - this.inFlight;
        const claims = await this.runtime.state.claim(this.options.queue, wanted);
        if (claims.length === wanted) this.mayHaveItems = true;
        for (const claim of claims) void this.runtime.work.track(() => this.handle(claim));
      }
    } catch (error) {
      void this.pauseAfter(error);
    } finally {
      this.claiming = false;
    }
  }

  private async handle(claim: Claim): Promise<void> {
    this.inFlight++;
    try {
      await this.options.handle(claim);
      this.failures = 0;
    } catch (error) {
      void this.pauseAfter(error);
      // A claim that cannot be given back lapses by itself.
      await this.runtime.state.release(claim).catch(() => {});
    } finally {
      this.inFlight--;
      this.fill();
    }
  }

  private async pauseAfter(error: unknown): Promise<void> {
    if (this.paused) return;
    this.paused = true;
    if (!(error instanceof Postponed)) this.runtime.reportFault(error, this.options.flow);
    if (this.runtime.once) return;
    await backOff(this.runtime, ++this.failures, this.runtime.stopping);
    this.paused = false;
    this.wake();
  }
}
