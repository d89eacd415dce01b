import type { MuleEvent } from '../../engine/event.ts';
import type { Dynamic } from '../../engine/expression.ts';
import { toMuleError } from '../../engine/mule-error.ts';
import type { Processor } from '../../engine/processor.ts';
import { ConfigError, defineElement, type ElementSpec } from '../../engine/spec/element.ts';
import { child, children, processors, required } from '../../engine/spec/fields.ts';
import { TRACKING_FIELDS } from '../../engine/spec/inert-reasons.ts';
import { PROCESSOR } from '../../engine/spec/roles.ts';
import { condition } from '../../engine/spec/types.ts';
import { andThen, attempt, type MaybePromise } from '../../values/maybe-promise.ts';

export interface Branch {
  readonly expression: Dynamic<boolean>;
  readonly body: Processor;
}

export const route: ElementSpec<Processor> = defineElement({
  name: 'route',
  summary: 'One way through a router.',
  fields: { body: processors() },
  create: ({ body }) => body,
});

const when: ElementSpec<Branch> = defineElement({
  name: 'when',
  summary: 'A branch, and the condition for taking it.',
  fields: { expression: required(condition), body: processors() },
  create: (branch) => branch,
});

export const otherwise: ElementSpec<Processor> = {
  ...route,
  name: 'otherwise',
  summary: 'The branch for when no condition holds.',
};

export function choosing(branches: readonly Branch[], fallback: Processor | undefined): Processor {
  function choose(event: MuleEvent, from: number): MaybePromise<void> {
    for (let index = from; index < branches.length; index++) {
      const { expression, body } = branches[index]!;
      const holds = expression(event);
      if (holds instanceof Promise) {
        return holds.then((taken) => (taken ? body(event) : choose(event, index + 1)));
      }
      if (holds) return body(event);
    }
    return fallback?.(event);
  }
  return (event) => choose(event, 0);
}

export const choice: ElementSpec<Processor> = defineElement({
  name: 'choice',
  summary: 'Takes the first branch whose condition holds.',
  role: PROCESSOR,
  fields: { ...TRACKING_FIELDS, branches: children(when), fallback: child(otherwise) },
  create: ({ branches, fallback }) => choosing(branches, fallback),
});

/** Each route starts from the event as it came in. If all fail, the last one's error is thrown. */
export function firstSuccessfulOf(routes: readonly Processor[]): Processor {
  function tryRoute(event: MuleEvent, index: number): MaybePromise<void> {
    const copy = event.fork();
    const deferredBefore = event.run.deferred;
    const run = (): MaybePromise<void> => andThen(routes[index]!(copy), () => event.adopt(copy));
    if (index === routes.length - 1) return run();
    return attempt(run, (error) => {
      if (toMuleError(error).details.isInterruption) throw error;
      event.run.doubtSince(deferredBefore);
      return tryRoute(event, index + 1);
    });
  }
  return (event) => tryRoute(event, 0);
}

export function takingTurns(routes: readonly Processor[]): Processor {
  let turns = 0;
  return (event) => routes[turns++ % routes.length]!(event);
}

export function someRoutes(routes: readonly Processor[]): readonly Processor[] {
  if (routes.length === 0) throw new ConfigError('It needs at least one <route>', { code: 'missing-value' });
  return routes;
}

export const firstSuccessful: ElementSpec<Processor> = defineElement({
  name: 'first-successful',
  summary: 'Tries its routes in turn, until one succeeds.',
  role: PROCESSOR,
  fields: { ...TRACKING_FIELDS, routes: children(route) },
  create: ({ routes }) => firstSuccessfulOf(someRoutes(routes)),
});

export const roundRobin: ElementSpec<Processor> = defineElement({
  name: 'round-robin',
  summary: 'Sends each event down the next of its routes.',
  role: PROCESSOR,
  fields: { ...TRACKING_FIELDS, routes: children(route) },
  create: ({ routes }) => takingTurns(someRoutes(routes)),
});
