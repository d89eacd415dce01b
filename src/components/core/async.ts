import { setImmediate } from 'node:timers/promises';
import { Semaphore } from '../../engine/concurrency/semaphore.ts';
import type { MuleEvent } from '../../engine/event.ts';
import type { Processor } from '../../engine/processor.ts';
import type { Runtime } from '../../engine/runtime.ts';
import { defineElement, type ElementSpec } from '../../engine/spec/element.ts';
import { inert, optional, processors } from '../../engine/spec/fields.ts';
import { PROCESSOR } from '../../engine/spec/roles.ts';
import { integerFrom } from '../../engine/spec/types.ts';
import { andThen } from '../../values/maybe-promise.ts';

/** Past this many waiting runs, the caller waits too, so that a fast loop cannot fill the memory. */
const MAX_BACKLOG = 10_000;

/** Starts the body on a copy of the event, and goes on at once. Its errors are logged and go no further. */
export function inBackground(body: Processor, runtime: Runtime, maxConcurrency?: number): Processor {
  const backlog = new Semaphore(MAX_BACKLOG);
  const running = new Semaphore(maxConcurrency ?? MAX_BACKLOG);

  async function runApart(event: MuleEvent, work: Processor): Promise<void> {
    const { run } = event;
    let hasFailed = false;
    try {
      await setImmediate();
      await run.withBranches(() => work(event));
      if (run.hasHandovers) await run.handOver(runtime.state);
    } catch (error) {
      hasFailed = true;
      run.abandon();
      runtime.reportFault(error, run.flow);
    }
    run.endBranch(hasFailed || run.failedLoad !== undefined);
  }

  const inTurn: Processor = (event) => running.run(() => body(event)).finally(() => backlog.release());

  return (event) => {
    const copy = event.fork(event.run.beginBranch(event.correlationId));
    const scopes = event.run.asyncScopes;
    const isRecursive = scopes.includes(body);
    copy.run.asyncScopes = isRecursive ? scopes : [...scopes, body];
    // Runs of the scope that waited for room in it would wait for each other, so they do the work themselves.
    if (isRecursive && backlog.isFull) return runApart(copy, body);
    return andThen(backlog.acquire(), () => void runtime.work.track(() => runApart(copy, inTurn)));
  };
}

export const asyncScope: ElementSpec<Processor> = defineElement({
  name: 'async',
  summary: 'Runs its processors in the background, on a copy of the event.',
  role: PROCESSOR,
  fields: {
    name: inert('It only names threads.'),
    maxConcurrency: optional(integerFrom(1)),
    body: processors(),
  },
  create: ({ body, maxConcurrency }, { runtime }) => inBackground(body, runtime, maxConcurrency),
});
