import { backOff } from '../../engine/concurrency/back-off.ts';
import { Semaphore } from '../../engine/concurrency/semaphore.ts';
import type { MuleEvent } from '../../engine/event.ts';
import { toMuleError } from '../../engine/mule-error.ts';
import type { Processor } from '../../engine/processor.ts';
import type { Runtime } from '../../engine/runtime.ts';
import type { JobDefinition } from './definition.ts';
import { expireHistory } from './history.ts';
import { openSpace } from './instance.ts';
import { InstanceDriver } from './instance-driver.ts';
import { INSTANCE_ID_VARIABLE, Load } from './load.ts';
import { instanceValue } from './result.ts';
import { retryConsumer } from './retries.ts';

/** How often it reports progress, and looks for what other processes have done. */
const LOOK_EVERY_MS = 500;
const LONGEST_BETWEEN_EXPIRIES_MS = 3_600_000;
const ROUND_ROBIN_INSTANCES = 16;

interface Turn {
  readonly driver: InstanceDriver;
  /** Whether something may have changed since the driver last looked. */
  again: boolean;
}

/** A batch job in a running app: it loads instances, and gives each its turn. */
export class BatchJob {
  private readonly definition: JobDefinition;
  private readonly runtime: Runtime;
  private readonly slots: Semaphore;
  private readonly turns = new Map<string, Turn>();
  private shouldLook = false;
  private looking = false;
  private paused = false;
  private faults = 0;
  /** The fault that was last logged, until the job gets on again. */
  private obstacle: string | undefined = undefined;

  constructor(definition: JobDefinition) {
    this.definition = definition;
    this.runtime = definition.runtime;
    this.slots = new Semaphore(definition.maxConcurrency);
    this.runtime.onStart(() => this.start());
  }

  /** Loads an instance, after Mule 3's `input` phase if there is one. It does not wait for the steps. */
  async execute(caller: MuleEvent, input?: Processor): Promise<void> {
    const load = await Load.begin(this.definition, caller);
    const event = caller.fork();
    event.setVariable(INSTANCE_ID_VARIABLE, load.id);
    try {
      await input?.(event);
    } catch (error) {
      throw await load.fail(event, 'FAILED_INPUT', error);
    }
    if (event.halted) return;
    try {
      caller.payload = instanceValue(await load.load(event));
      caller.attributes = null;
    } finally {
      this.wake();
    }
  }

  private start(): void {
    const { stopping, once } = this.runtime;
    stopping.addEventListener('abort', () => {
      for (const { driver } of this.turns.values()) driver.interrupt();
    });
    retryConsumer(this.definition, () => this.wake()).start();
    this.wake();
    const expiryInterval = Math.min(Math.max(this.definition.historyMs, 1000), LONGEST_BETWEEN_EXPIRIES_MS);
    void this.every(expiryInterval, () => expireHistory(this.definition));
    void this.every(LOOK_EVERY_MS, async () => {
      if (this.paused) return;
      await Promise.all([...this.turns.values()].map(({ driver }) => driver.observe()));
      if (!once) this.wake();
    });
  }

  /** Only the work itself counts as in flight, so the waits do not keep `--once` from ending. */
  private async every(interval: number, work: () => Promise<void>): Promise<void> {
    const { clock, stopping } = this.runtime;
    while (!stopping.aborted) {
      await this.runtime.work.track(work).catch((error) => this.pauseAfter(error));
      await clock.sleep(interval, stopping);
    }
  }

  private wake(): void {
    this.shouldLook = true;
    if (this.looking) return;
    this.looking = true;
    void this.runtime.work.track(() => this.look());
  }

  private async look(): Promise<void> {
    const { name, schedulingStrategy } = this.definition;
    const limit = schedulingStrategy === 'ROUND_ROBIN' ? ROUND_ROBIN_INSTANCES : 1;
    try {
      while (this.shouldLook && !this.paused && !this.runtime.stopping.aborted) {
        this.shouldLook = false;
        for (const { key, value } of await this.runtime.state.scan(openSpace(name), { limit })) {
          const turn = this.turns.get(key);
          if (turn) turn.again = true;
          else if (this.turns.size < limit && !this.paused)
            this.beginTurn(key, Buffer.from(value).toString());
        }
      }
    } catch (error) {
      void this.pauseAfter(error);
    } finally {
      this.looking = false;
    }
  }

  private beginTurn(key: string, id: string): void {
    const turn: Turn = { driver: new InstanceDriver(this.definition, id, this.slots), again: true };
    this.turns.set(key, turn);
    void this.runtime.work.track(async () => {
      let isOver = false;
      try {
        while (turn.again && !isOver) {
          turn.again = false;
          isOver = await turn.driver.drive();
        }
        this.faults = 0;
        this.obstacle = undefined;
      } catch (error) {
        if (turn.driver.progressed) this.faults = 0;
        void this.pauseAfter(error);
      }
      this.turns.delete(key);
      if (isOver) this.wake();
    });
  }

  /** The records stay queued. Under `--once` they are left for the next run. */
  private async pauseAfter(error: unknown): Promise<void> {
    if (this.paused) return;
    const { runtime } = this;
    const { name, flow } = this.definition;
    const isLastTry = runtime.once || runtime.stopping.aborted;
    this.paused = true;
    const failure = toMuleError(error);
    const isKnown = failure.message === this.obstacle;
    this.obstacle = failure.message;
    failure.logged ||= isKnown;
    runtime.reportFault(failure, flow);
    const when = isLastTry ? 'in the next run' : 'when that is mended';
    if (!isKnown) runtime.log.warn(`Batch job "${name}" keeps its records, and goes on ${when}`, flow);
    if (isLastTry) return;
    await runtime.work.pause(backOff(runtime, ++this.faults, runtime.stopping));
    this.paused = false;
    this.wake();
  }
}
