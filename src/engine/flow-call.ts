import { didYouMean } from '../values/did-you-mean.ts';
import { always, type MaybePromise } from '../values/maybe-promise.ts';
import { CoreErrors } from './error-type.ts';
import type { MuleEvent } from './event.ts';
import type { Flow } from './flow.ts';
import { MuleError } from './mule-error.ts';
import type { Runtime } from './runtime.ts';

const MAX_FLOW_DEPTH = 250;
/** Each call may pass through many scopes, so a deep one goes on from an empty stack. */
const CALLS_PER_STACK = 16;

export function flowNamed(runtime: Runtime, name: string): Flow {
  const flow = runtime.flows.get(name);
  if (flow) return flow;
  const hint = didYouMean(name, [...runtime.flows.keys()]);
  throw new MuleError(CoreErrors.ROUTING, `There is no flow or sub-flow named "${name}".${hint}`);
}

/** Runs a flow on the caller's event. `isLast` if the calling flow does no work afterwards. */
export function callFlow(flow: Flow, event: MuleEvent, isLast = false): MaybePromise<void> {
  if (event.depth >= MAX_FLOW_DEPTH) {
    throw new MuleError(
      CoreErrors.CRITICAL,
      `Flows call each other more than ${MAX_FLOW_DEPTH} deep, at "${flow.name}"`,
    );
  }
  const { depth, calledFlow, hasWorkAhead } = event;
  event.hasWorkAhead ||= !isLast;
  event.depth++;
  if (!flow.definition.isSubFlow) event.calledFlow = flow.name;
  return always(
    () =>
      event.depth % CALLS_PER_STACK === 0
        ? Promise.resolve().then(() => flow.execute(event))
        : flow.execute(event),
    () => {
      event.depth = depth;
      event.calledFlow = calledFlow;
      event.hasWorkAhead = hasWorkAhead;
    },
  );
}
