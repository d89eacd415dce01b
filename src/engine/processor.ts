import type { MaybePromise } from '../values/maybe-promise.ts';
import type { MuleEvent } from './event.ts';
import { withWorkAhead } from './last-work.ts';
import type { Site } from './location.ts';
import { type MuleError, toMuleError } from './mule-error.ts';

/** Works on the event in place. It returns a promise only if it has to wait, and throws to fail. */
export type Processor = (event: MuleEvent) => MaybePromise<void>;

/** Wraps a processor as the app is loaded. Metrics and test mocks hang here; with none, nothing is paid. */
export type Interceptor = (processor: Processor, site: Site) => Processor;

export interface Step {
  readonly processor: Processor;
  readonly site: Site;
  readonly around?: Around | undefined;
}

/** A Mule 3 splitter, aggregator or `response` decides when, and how often, the steps after it run. */
export type Around = (rest: Processor) => Processor;

export interface Surrounding extends Processor {
  readonly around: Around;
}

export function surrounding(around: Around): Surrounding {
  return Object.assign(
    around(() => undefined),
    { around },
  );
}

/** Runs the steps in order, synchronously until one has to wait. Whatever fails is a located `MuleError`. */
export function chain(steps: readonly Step[]): Processor {
  const first = steps.findIndex(({ around }) => around);
  if (first >= 0) {
    const { around, site } = steps[first]!;
    const rest = withWorkAhead(chain(steps.slice(first + 1)));
    return chain([...steps.slice(0, first), { site, processor: around!(rest) }]);
  }

  async function resume(event: MuleEvent, waiting: Promise<void>, from: number): Promise<void> {
    let index = from;
    try {
      await waiting;
      event.run.onPassed?.(steps[index]!.site);
      for (index++; index < steps.length && !event.halted; index++) {
        const result = steps[index]!.processor(event);
        if (!(result instanceof Promise)) continue;
        await result;
        event.run.onPassed?.(steps[index]!.site);
      }
    } catch (error) {
      throw located(error, steps[index]!.site);
    }
  }

  return (event) => {
    let index = 0;
    try {
      for (; index < steps.length && !event.halted; index++) {
        const result = steps[index]!.processor(event);
        if (result instanceof Promise) return resume(event, result, index);
      }
    } catch (error) {
      throw located(error, steps[index]!.site);
    }
    return undefined;
  };
}

function located(error: unknown, site: Site): MuleError {
  const failure = toMuleError(error);
  failure.site ??= site;
  return failure;
}
