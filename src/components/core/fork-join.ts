import { setImmediate } from 'node:timers/promises';
import { errorValue } from '../../engine/bindings/error-value.ts';
import { CoreErrors } from '../../engine/error-type.ts';
import type { MuleEvent } from '../../engine/event.ts';
import { MuleError, toMuleError } from '../../engine/mule-error.ts';
import type { Processor } from '../../engine/processor.ts';
import type { Runtime } from '../../engine/runtime.ts';
import { ObjectBuilder, objectOf } from '../../values/object.ts';
import { itemsOf } from '../../values/sequence.ts';
import type { DwArray } from '../../values/value.ts';
import { GatheredMessages } from './gathered-messages.ts';

/** The error's description names only so many routes. */
const MAX_DESCRIBED_FAILURES = 20;
const ROUTES_BETWEEN_PAUSES = 50;

export interface Route {
  readonly body: Processor;
  readonly event: MuleEvent;
}

export interface ForkLimits {
  readonly maxConcurrency: number;
  /** For each route, in milliseconds. */
  readonly timeout: number | undefined;
}

/** Runs every route to its end, and gives their messages in order. If any failed, it throws once all have ended. */
export async function forkJoin(
  routes: Iterator<Route>,
  limits: ForkLimits,
  origin: MuleEvent,
  runtime: Runtime,
): Promise<DwArray> {
  const messages = new GatheredMessages();
  const errors = new Map<number, MuleError>();
  let started = 0;

  async function work(first: Route): Promise<void> {
    for (let next: IteratorResult<Route> = { value: first }; !next.done; next = routes.next()) {
      const position = started++;
      const error = await failureOf(next.value, limits.timeout, runtime);
      if (error) errors.set(position, error);
      messages.add(position, next.value.event);
      // Routes that never wait would otherwise keep timers and signals out.
      if (position % ROUTES_BETWEEN_PAUSES === ROUTES_BETWEEN_PAUSES - 1) await setImmediate();
    }
  }

  // A transaction has one connection, which routes cannot share at once.
  const concurrency = origin.transaction?.active ? 1 : limits.maxConcurrency;
  const workers: Promise<void>[] = [];
  origin.run.parallelScopes++;
  try {
    while (workers.length < concurrency) {
      const next = routes.next();
      if (next.done) break;
      workers.push(work(next.value));
    }
  } finally {
    await Promise.allSettled(workers);
    origin.run.parallelScopes--;
  }
  await Promise.all(workers);
  if (errors.size > 0) throw compositeError(messages.build(), errors);
  return messages.build();
}

async function failureOf(
  { body, event }: Route,
  timeout: number | undefined,
  runtime: Runtime,
): Promise<MuleError | undefined> {
  try {
    const result = body(event);
    if (result instanceof Promise) await (timeout ? withinTime(result, timeout, runtime) : result);
    return undefined;
  } catch (error) {
    return toMuleError(error);
  }
}

/** A late route cannot be stopped. It goes on, and a graceful stop waits for it. */
async function withinTime(running: Promise<void>, timeout: number, { clock, work }: Runtime): Promise<void> {
  const finished = new AbortController();
  const tracked = work.track(() => running).finally(() => finished.abort());
  const late = clock.sleep(timeout, finished.signal).then(() => {
    if (!finished.signal.aborted) {
      throw new MuleError(CoreErrors.TIMEOUT, `The route did not finish within ${timeout} ms`);
    }
    return tracked;
  });
  await Promise.race([tracked, late]);
}

/** Its payload has the routes' messages and errors by position. */
function compositeError(messages: DwArray, errors: ReadonlyMap<number, MuleError>): MuleError {
  const results = new ObjectBuilder();
  const failures = new ObjectBuilder();
  const childErrors: MuleError[] = [];
  const lines = ['Exception(s) were found for route(s):'];
  for (const [index, message] of itemsOf(messages).entries()) {
    const error = errors.get(index);
    if (!error) {
      results.add(String(index), message);
      continue;
    }
    failures.add(String(index), errorValue(error));
    if (childErrors.push(error) <= MAX_DESCRIBED_FAILURES) lines.push(`\tRoute ${index}: ${error.message}`);
  }
  const payload = objectOf({ results: results.build(), failures: failures.build() });
  return new MuleError(CoreErrors.COMPOSITE_ROUTING, lines.join('\n'), {
    errorMessage: { payload, attributes: null },
    childErrors,
    isInterruption: childErrors.some(({ details }) => details.isInterruption),
  });
}
