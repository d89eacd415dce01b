import type { Site } from '../engine/location.ts';
import type { Interceptor, Processor } from '../engine/processor.ts';
import type { Measures } from './views.ts';

/** Reading the clock twice costs as much as a quick processor does, so those are timed now and then. */
const QUICK_MS = 0.02;
const QUICK_CALLS_PER_TIMING = 31;
/** Until then every call is timed, so that a flow that seldom runs has exact figures. */
const CALLS_BEFORE_SAMPLING = 1000;

/** What one processor has done. Counts are exact. */
export class Meter {
  calls = 0;
  errors = 0;
  inFlight = 0;
  totalMs = 0;
  lastError: { readonly error: unknown; readonly at: number } | undefined = undefined;
  /** How many calls the next timing stands for, and how many of those are still to come. */
  private weight = 1;
  private untilTiming = 1;

  get measures(): Measures {
    const { calls, errors, inFlight, totalMs } = this;
    return { calls, errors, inFlight, meanMs: calls === 0 ? 0 : totalMs / calls };
  }

  measuring(processor: Processor): Processor {
    return (event) => {
      const began = --this.untilTiming === 0 ? performance.now() : undefined;
      try {
        const result = processor(event);
        if (result instanceof Promise) this.follow(result);
        else this.calls++;
        return result;
      } catch (error) {
        this.calls++;
        this.fail(error);
        throw error;
      } finally {
        if (began !== undefined) this.addTiming(performance.now() - began);
      }
    };
  }

  private addTiming(elapsedMs: number): void {
    this.totalMs += elapsedMs * this.weight;
    const isQuick = this.calls > CALLS_BEFORE_SAMPLING && elapsedMs < QUICK_MS;
    this.weight = isQuick ? QUICK_CALLS_PER_TIMING : 1;
    this.untilTiming = this.weight;
  }

  /** A wait is always timed. The flow goes on from the original promise, so it is not held up. */
  private follow(waiting: Promise<void>): void {
    const began = performance.now();
    const end = (): void => {
      this.inFlight--;
      this.calls++;
      this.totalMs += performance.now() - began;
    };
    this.inFlight++;
    waiting.then(end, (error) => {
      end();
      this.fail(error);
    });
  }

  private fail(error: unknown): void {
    this.errors++;
    this.lastError = { error, at: Date.now() };
  }
}

/** The meters of every version of the app that is loaded with `intercept`. */
export class Meters {
  private readonly bySite = new WeakMap<Site, Meter>();

  readonly intercept: Interceptor = (processor, site) => {
    if (isSurrounding(processor)) return processor;
    const meter = new Meter();
    this.bySite.set(site, meter);
    return meter.measuring(processor);
  };

  of(site: Site): Meter | undefined {
    return this.bySite.get(site);
  }
}

/** A Mule 3 splitter and its like are never called as steps, so there is nothing to measure. */
function isSurrounding(processor: Processor): boolean {
  return 'around' in processor;
}
