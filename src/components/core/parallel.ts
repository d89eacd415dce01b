import type { MuleEvent } from '../../engine/event.ts';
import type { Processor } from '../../engine/processor.ts';
import { defineElement, type ElementSpec } from '../../engine/spec/element.ts';
import { child, children, optional, processors, withDefault } from '../../engine/spec/fields.ts';
import { TRACKING_FIELDS } from '../../engine/spec/inert-reasons.ts';
import { PROCESSOR } from '../../engine/spec/roles.ts';
import { TARGET_FIELDS, withTarget } from '../../engine/spec/target.ts';
import { bareExpression, integerFrom } from '../../engine/spec/types.ts';
import type { Variables } from '../../engine/variables.ts';
import { readData } from '../../formats/index.ts';
import { DwObject } from '../../values/object.ts';
import { itemsOf } from '../../values/sequence.ts';
import { Shape } from '../../values/shape.ts';
import { type Collection, collectionOf } from './collection.ts';
import { forkJoin, type Route } from './fork-join.ts';
import { route, someRoutes } from './routers.ts';

/** Mule sets no limit, but its thread pool does. Without one, a large collection would be in flight all at once. */
const LIMIT_FIELDS = {
  maxConcurrency: withDefault(integerFrom(1), '256'),
  timeout: optional(integerFrom(0)),
};

const collectList = defineElement({
  name: 'collect-list',
  summary: 'Gathers the messages as an array.',
  fields: {},
  create: () => true,
});

export const scatterGather: ElementSpec<Processor> = defineElement({
  name: 'scatter-gather',
  summary: 'Runs its routes at once, each on a copy of the event, and gathers their messages.',
  role: PROCESSOR,
  fields: {
    ...LIMIT_FIELDS,
    ...TARGET_FIELDS,
    ...TRACKING_FIELDS,
    routes: children(route),
    asList: child(collectList),
  },
  create(settings, { runtime }) {
    const bodies = someRoutes(settings.routes);
    const shape = Shape.of(bodies.map((_, index) => String(index)));
    async function scatter(event: MuleEvent): Promise<void> {
      const routes = bodies.map((body) => ({ body, event: event.fork() }));
      const messages = [...itemsOf(await forkJoin(routes.values(), settings, event, runtime))];
      event.payload = settings.asList ? messages : new DwObject(shape, messages);
      event.attributes = null;
      event.vars = mergedVariables(
        event.vars,
        routes.map((done) => done.event.vars),
      );
    }
    return withTarget(scatter, settings);
  },
});

/** A variable that several routes have changed becomes the list of their values. */
function mergedVariables(before: Variables, after: readonly Variables[]): Variables {
  let merged = before;
  for (const name of new Set(after.flatMap(({ names }) => names))) {
    const changed = after
      .map((variables) => variables.get(name))
      .filter((data) => data !== undefined)
      .filter((data) => data !== before.get(name));
    if (changed.length > 0) {
      merged = merged.with(name, changed.length === 1 ? changed[0] : changed.map(readData));
    }
  }
  return merged;
}

export const parallelForeach: ElementSpec<Processor> = defineElement({
  name: 'parallel-foreach',
  summary: 'Runs its processors on the items of a collection at once, and gathers their messages.',
  role: PROCESSOR,
  fields: {
    collection: withDefault(bareExpression, '#[payload]'),
    ...LIMIT_FIELDS,
    ...TARGET_FIELDS,
    body: processors(),
  },
  create(settings, { runtime }) {
    function* routesOver({ cursor, load }: Collection, origin: MuleEvent): Generator<Route> {
      for (let item = cursor.next(); item !== undefined; item = cursor.next()) {
        const event = origin.fork();
        load(event, item);
        yield { body: settings.body, event };
      }
    }
    async function scatter(event: MuleEvent): Promise<void> {
      const routes = routesOver(await collectionOf(settings.collection, event), event);
      event.payload = await forkJoin(routes, settings, event, runtime);
      event.attributes = null;
    }
    return withTarget(scatter, settings);
  },
});
