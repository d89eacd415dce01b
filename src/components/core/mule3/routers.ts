import { CoreErrors } from '../../../engine/error-type.ts';
import type { MuleEvent } from '../../../engine/event.ts';
import type { Dynamic } from '../../../engine/expression.ts';
import { replaceScope, scopeOf } from '../../../engine/message-properties.ts';
import { MuleError } from '../../../engine/mule-error.ts';
import { chain, type Processor, type Step } from '../../../engine/processor.ts';
import { ConfigError, defineElement, type ElementSpec, type Field } from '../../../engine/spec/element.ts';
import { child, children, optional, processors, steps, withDefault } from '../../../engine/spec/fields.ts';
import { TRACKING_FIELDS } from '../../../engine/spec/inert-reasons.ts';
import { PROCESSOR } from '../../../engine/spec/roles.ts';
import { condition, integer } from '../../../engine/spec/types.ts';
import { storable } from '../../../mel/runtime/convert.ts';
import { andThen, attempt } from '../../../values/maybe-promise.ts';
import { forkJoin } from '../fork-join.ts';
import { type Branch, choosing, firstSuccessfulOf, otherwise, takingTurns } from '../routers.ts';
import { EVALUATOR_FIELDS, verdictIn, withEvaluator } from './expression-types.ts';
import { testOf } from './filters.ts';
import { threadingProfile } from './threading.ts';

/** In Mule 3, each processor inside a router is a route. */
const routes: Field<Processor[]> = {
  description: steps().description,
  read(reader) {
    const found = reader.steps().map((step) => chain([step]));
    if (found.length > 0) return found;
    throw new ConfigError('It needs at least one processor to route to', { code: 'missing-value' });
  },
};

/** With no expression, a filter comes first. */
const guardFilter: Field<Dynamic<boolean> | undefined> = {
  description: child(PROCESSOR).description,
  read: (reader) => (reader.attribute('expression') ? undefined : testOf(reader.children(PROCESSOR, 1)[0])),
};

const when = defineElement({
  name: 'when',
  summary: 'A branch, and the condition for taking it.',
  fields: {
    ...EVALUATOR_FIELDS,
    expression: withEvaluator(verdictIn),
    filter: guardFilter,
    body: processors(),
  },
  create: ({ expression, filter, body }): Branch => ({
    expression: filter ?? ((event) => andThen(expression!(event), (verdict) => verdict === true)),
    body,
  }),
});

/** Gathers the payloads of the routes that no filter stopped. Of several changes to a variable, the last stays. */
function gather(event: MuleEvent, finished: readonly MuleEvent[]): void {
  const results = finished.filter(({ halted }) => !halted);
  if (results.length === 0) event.halted = true;
  else if (results.length === 1) event.adopt(results[0]!);
  else merge(event, results);
}

function merge(event: MuleEvent, results: readonly MuleEvent[]): void {
  event.payload = results.map(({ payload }) => storable(payload));
  for (const scope of ['invocation', 'session', 'outbound'] as const) {
    const before = scopeOf(event, scope);
    let merged = before;
    for (const { names, data } of results.map((result) => scopeOf(result, scope))) {
      for (const [index, name] of names.entries()) {
        if (data[index] !== before.get(name)) merged = merged.with(name, data[index]);
      }
    }
    replaceScope(event, scope, merged);
  }
}

/** The route, which also fails if the expression holds for its result. */
export function failingWhen(failure: Dynamic<boolean> | undefined, route: Processor): Processor {
  if (!failure) return route;
  return (event) =>
    andThen(
      andThen(route(event), () => !event.halted && failure(event)),
      (failed) => {
        if (failed) throw new MuleError(CoreErrors.ROUTING, 'The failure expression holds for the result');
      },
    );
}

function noRoute(): never {
  throw new MuleError(CoreErrors.ROUTING, 'No condition of the choice holds, and it has no <otherwise>', {
    javaClass: 'org.mule.api.routing.RoutePathNotFoundException',
  });
}

export const routerElements: readonly ElementSpec<Processor>[] = [
  defineElement({
    name: 'choice',
    summary: 'Takes the first branch whose condition holds.',
    role: PROCESSOR,
    fields: { ...TRACKING_FIELDS, branches: children(when), fallback: child(otherwise) },
    create: ({ branches, fallback }) => choosing(branches, fallback ?? noRoute),
  }),
  defineElement({
    name: 'scatter-gather',
    summary: 'Runs its routes at once, each on a copy of the event, and gathers their payloads in a list.',
    role: PROCESSOR,
    fields: { timeout: withDefault(integer, '0'), ...TRACKING_FIELDS, threading: threadingProfile, routes },
    create(settings, { runtime }): Processor {
      const maxConcurrency = settings.threading?.maxConcurrency ?? settings.routes.length;
      const limits = { maxConcurrency, timeout: Math.max(settings.timeout, 0) };
      return async (event) => {
        const started = settings.routes.map((body) => ({ body, event: event.fork() }));
        await forkJoin(started.values(), limits, event, runtime);
        gather(
          event,
          started.map((route) => route.event),
        );
      };
    },
  }),
  defineElement({
    name: 'all',
    summary: 'Runs its routes in turn, each on a copy of the event, and gathers their payloads in a list.',
    role: PROCESSOR,
    fields: { ...TRACKING_FIELDS, routes },
    create:
      (settings): Processor =>
      async (event) => {
        const copies = settings.routes.map(() => event.fork());
        for (const [index, route] of settings.routes.entries()) await route(copies[index]!);
        gather(event, copies);
      },
  }),
  defineElement({
    name: 'first-successful',
    summary: 'Tries its routes in turn, until one succeeds.',
    role: PROCESSOR,
    fields: { failureExpression: optional(condition), ...TRACKING_FIELDS, routes },
    create: (settings) =>
      firstSuccessfulOf(settings.routes.map((route) => failingWhen(settings.failureExpression, route))),
  }),
  defineElement({
    name: 'round-robin',
    summary: 'Sends each event down the next of its routes.',
    role: PROCESSOR,
    fields: { ...TRACKING_FIELDS, routes },
    create: (settings) => takingTurns(settings.routes),
  }),
  defineElement({
    name: 'wire-tap',
    summary:
      'Sends a copy of the event to a processor, if a filter accepts it. A failure there is only reported.',
    role: PROCESSOR,
    fields: { parts: steps() },
    create({ parts }, { runtime }): Processor {
      const tap = chain(parts.toSorted((left, right) => +isFilterStep(right) - +isFilterStep(left)));
      return (event) =>
        attempt(
          () => tap(event.fork()),
          (error) => runtime.reportFault(error, event.run.flow),
        );
    },
  }),
];

function isFilterStep({ site }: Step): boolean {
  return site.element.endsWith('filter');
}
