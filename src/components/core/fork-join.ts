import { CoreErrors } from '../../engine/error-type.ts';
import { errorValue } from '../../engine/error-value.ts';
import type { MuleEvent } from '../../engine/event.ts';
import { messageValue } from '../../engine/message.ts';
import { MuleError, toMuleError } from '../../engine/mule-error.ts';
import type { Processor } from '../../engine/processor.ts';
import type { Runtime } from '../../engine/runtime.ts';
import { ObjectBuilder, objectOf } from '../../values/object.ts';

/** The error's description names only so many routes. */
const MAX_DESCRIBED_FAILURES = 20;

export interface Route {
  readonly body: Processor;
  readonly event: MuleEvent;
}

export interface Outcome {
  readonly event: MuleEvent;
  readonly error: MuleError | undefined;
}

export interface ForkLimits {
  readonly maxConcurrency: number;
  /** For each route, in milliseconds. */
  readonly timeout: number | undefined;
}

/** Runs every route to its end, whether or not others fail. The outcomes are in the routes' order. */
export async function forkJoin(
  routes: Iterator<Route>,
  limits: ForkLimits,
  origin: MuleEvent,
  runtime: Runtime,
): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  let started = 0;

  async function work(first: Route): Promise<void> {
    for (let next: IteratorResult<Route> = { value: first }; !next.done; next = routes.next()) {
      const position = started++;
      outcomes[position] = await outcomeOf(next.value, limits.timeout, runtime);
    }
  }

  // A transaction has one connection, which routes cannot share at once.
  const concurrency = origin.transaction?.active ? 1 : limits.maxConcurrency;
  const workers: Promise<void>[] = [];
  try {
    while (workers.length < concurrency) {
      const next = routes.next();
      if (next.done) break;
      workers.push(work(next.value));
    }
  } finally {
    await Promise.allSettled(workers);
  }
  await Promise.all(workers);
  return outcomes;
}

async function outcomeOf(
  { body, event }: Route,
  timeout: number | undefined,
  runtime: Runtime,
): Promise<Outcome> {
  try {
    const result = body(event);
    if (result instanceof Promise) await (timeout ? withinTime(result, timeout, runtime) : result);
    return { event, error: undefined };
  } catch (error) {
    return { event, error: toMuleError(error) };
  }
}

/** A late route cannot be stopped. It goes on, and a graceful stop waits for it. */
async function withinTime(running: Promise<void>, timeout: number, { clock, work }: Runtime): Promise<void> {
  const finished = new AbortController();
  const tracked = work.track(() => running).finally(() => finished.abort());
  const late = clock.sleep(timeout, finished.signal).then(() => {
    if (!finished.signal.aborted)
      throw new MuleError(CoreErrors.TIMEOUT, `The route did not finish within ${timeout} ms`);
    return tracked;
  });
  await Promise.race([tracked, late]);
}

export function throwIfAnyFailed(outcomes: readonly Outcome[]): void {
  if (!outcomes.some(({ error }) => error)) return;
  const results = new ObjectBuilder();
  const failures = new ObjectBuilder();
  const childErrors: MuleError[] = [];
  const lines = ['Exception(s) were found for route(s):'];
  for (const [index, { event, error }] of outcomes.entries()) {
    if (!error) {
      results.add(String(index), messageValue(event));
      continue;
    }
    failures.add(String(index), errorValue(error));
    if (childErrors.push(error) <= MAX_DESCRIBED_FAILURES) lines.push(`\tRoute ${index}: ${error.message}`);
  }
  const payload = objectOf({ results: results.build(), failures: failures.build() });
  throw new MuleError(CoreErrors.COMPOSITE_ROUTING, lines.join('\n'), {
    errorMessage: { payload, attributes: null },
    childErrors,
  });
}
