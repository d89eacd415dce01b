import { onOwnCopy } from '../../../engine/bindings/mel-bindings.ts';
import { Postponed, QueueConsumer } from '../../../engine/concurrency/queue-consumer.ts';
import type { MuleEvent } from '../../../engine/event.ts';
import { toMuleError } from '../../../engine/mule-error.ts';
import type { Processor } from '../../../engine/processor.ts';
import { ConfigError, defineElement, type ElementSpec } from '../../../engine/spec/element.ts';
import { inert, optional, processors, withDefault } from '../../../engine/spec/fields.ts';
import { PROCESSOR } from '../../../engine/spec/roles.ts';
import { bareExpression, condition, flag, integerFrom } from '../../../engine/spec/types.ts';
import { andThen, type MaybePromise } from '../../../values/maybe-promise.ts';
import { retryUntilSuccessful } from '../until-successful.ts';
import { KeptEvents } from './kept-events.ts';
import { destination } from './references.ts';
import { failingWhen } from './routers.ts';
import { threadingProfile } from './threading.ts';

/** The size of Mule's default thread pool. */
const DEFAULT_CONCURRENCY = 16;
const DEFAULT_DELAY_SECONDS = 60;

export const untilSuccessful: ElementSpec<Processor> = defineElement({
  name: 'until-successful',
  summary: 'Runs its processors again until they succeed: in the background, unless it is synchronous.',
  role: PROCESSOR,
  fields: {
    synchronous: withDefault(flag, 'false'),
    maxRetries: withDefault(integerFrom(-1), '5'),
    millisBetweenRetries: optional(integerFrom(0)),
    secondsBetweenRetries: optional(integerFrom(0)),
    failureExpression: optional(condition),
    ackExpression: optional(bareExpression),
    'deadLetterQueue-ref': destination,
    'objectStore-ref': inert('Waiting messages are always kept in the state store.'),
    threading: threadingProfile,
    body: processors(),
  },
  create(settings, context): Processor {
    const { runtime } = context;
    const { ackExpression, 'deadLetterQueue-ref': deadLetters } = settings;
    const delay =
      settings.millisBetweenRetries ?? (settings.secondsBetweenRetries ?? DEFAULT_DELAY_SECONDS) * 1000;
    const attempt = failingWhen(settings.failureExpression, settings.body);
    // In the flow itself, others may hold the payload, and must see its edits.
    const body = settings.synchronous ? attempt : onOwnCopy(attempt, context);
    const retry: Processor = (event) =>
      retryUntilSuccessful(body, event, { count: settings.maxRetries, delay }, runtime);

    function acknowledge(event: MuleEvent): MaybePromise<void> {
      return (
        ackExpression &&
        andThen(ackExpression.run(event), (data) => {
          event.payload = data;
        })
      );
    }

    if (settings.synchronous) {
      if (deadLetters) {
        throw new ConfigError('A synchronous scope fails its flow, so it cannot have a dead letter queue');
      }
      return (event) => andThen(retry(event), () => acknowledge(event));
    }

    async function deliver(event: MuleEvent): Promise<void> {
      try {
        await retry(event);
      } catch (error) {
        if (runtime.stopping.aborted) throw new Postponed();
        if (!deadLetters) throw error;
        event.error = toMuleError(error);
        runtime.logError(event.error, event);
        await deadLetters(event);
      }
    }

    const kept = new KeptEvents(context);
    const consumer = new QueueConsumer(runtime, {
      queue: kept.origin,
      flow: kept.flow,
      concurrency: settings.threading?.maxConcurrency ?? DEFAULT_CONCURRENCY,
      handle: (claim) => kept.finish(kept.decode(claim.value), deliver, [{ kind: 'ack', claim }]),
    });
    runtime.onStart(() => {
      consumer.start();
      kept.retries(deliver).start();
    });
    return async (event) => {
      await runtime.state.commit([{ kind: 'enqueue', queue: kept.origin, value: kept.encode(event) }]);
      await acknowledge(event);
    };
  },
});
