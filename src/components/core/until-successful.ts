import { CoreErrors } from '../../engine/error-type.ts';
import type { MuleEvent } from '../../engine/event.ts';
import { interrupted, MuleError, toMuleError } from '../../engine/mule-error.ts';
import type { Processor } from '../../engine/processor.ts';
import type { Runtime } from '../../engine/runtime.ts';
import { defineElement, type ElementSpec } from '../../engine/spec/element.ts';
import { processors, withDefault } from '../../engine/spec/fields.ts';
import { PROCESSOR } from '../../engine/spec/roles.ts';
import { dynamic, integerFrom } from '../../engine/spec/types.ts';
import { all, andThen, attempt, type MaybePromise } from '../../values/maybe-promise.ts';

/** Under `--once`, a scope with no limit gives an outage this many retries, since a single run has to end. */
const RETRIES_IN_ONE_RUN = 2;

export interface Retries {
  /** After the first attempt. -1 is no limit. */
  readonly count: number;
  readonly delay: number;
}

/** Every attempt starts from the event as it came in. When the app stops, the work is put back. */
export function retryUntilSuccessful(
  body: Processor,
  event: MuleEvent,
  { count, delay }: Retries,
  runtime: Runtime,
): MaybePromise<void> {
  const deferredBefore = event.run.deferred;

  function runAttempt(): MaybePromise<void> {
    const copy = event.fork();
    return andThen(body(copy), () => event.adopt(copy));
  }

  async function retry(firstError: unknown): Promise<void> {
    let failure = toMuleError(firstError);
    for (let retries = 0; retries !== count && failure.type.isA(CoreErrors.ANY); retries++) {
      const mustEnd = runtime.once && count < 0 && retries >= RETRIES_IN_ONE_RUN && failure.isConnectivity;
      if (mustEnd || failure.details.isInterruption) throw interrupted(failure);
      event.run.doubtSince(deferredBefore);
      runtime.log.warn(
        `Attempt ${retries + 1} failed, trying again in ${delay} ms: ${failure.message}`,
        event.run,
      );
      await runtime.clock.sleep(delay, runtime.stopping);
      if (runtime.stopping.aborted) throw interrupted(failure);
      try {
        return await runAttempt();
      } catch (error) {
        failure = toMuleError(error);
      }
    }
    if (!failure.type.isA(CoreErrors.ANY)) throw failure;
    throw new MuleError(CoreErrors.RETRY_EXHAUSTED, failure.message, {
      ...failure.details,
      suppressed: failure,
    });
  }

  return attempt(runAttempt, retry);
}

export const untilSuccessful: ElementSpec<Processor> = defineElement({
  name: 'until-successful',
  summary: 'Runs its processors again until they succeed.',
  role: PROCESSOR,
  fields: {
    maxRetries: withDefault(dynamic(integerFrom(-1)), '5'),
    millisBetweenRetries: withDefault(dynamic(integerFrom(0)), '60000'),
    body: processors(),
  },
  create:
    ({ maxRetries, millisBetweenRetries, body }, { runtime }) =>
    (event) =>
      andThen(all([maxRetries(event), millisBetweenRetries(event)]), ([count, delay]) =>
        retryUntilSuccessful(body, event, { count, delay }, runtime),
      ),
});
