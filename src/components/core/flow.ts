import { runForText } from '../../engine/expression.ts';
import { Flow, type FlowDefinition } from '../../engine/flow.ts';
import { callFlow, flowNamed } from '../../engine/flow-call.ts';
import { endsItsFlow } from '../../engine/last-work.ts';
import type { Processor } from '../../engine/processor.ts';
import type { BuildContext } from '../../engine/spec/context.ts';
import { defineElement, type ElementSpec } from '../../engine/spec/element.ts';
import { child, optional, processors, required, withDefault } from '../../engine/spec/fields.ts';
import { TRACKING_FIELDS } from '../../engine/spec/inert-reasons.ts';
import { ERROR_HANDLER, FLOW, PROCESSOR, SOURCE } from '../../engine/spec/roles.ts';
import { TARGET_FIELDS, withTarget } from '../../engine/spec/target.ts';
import { integerFrom, oneOf, text, type ValueType } from '../../engine/spec/types.ts';
import { andThen } from '../../values/maybe-promise.ts';

export function registerFlow(
  definition: Omit<FlowDefinition, 'site'>,
  { runtime, site }: BuildContext,
): Flow {
  const body = definition.source?.guard?.(definition.body) ?? definition.body;
  const flow = new Flow({ ...definition, body, site }, runtime);
  runtime.flows.set(flow.name, flow);
  return flow;
}

export const flow: ElementSpec<Flow> = defineElement({
  name: 'flow',
  summary: 'A source, the processors that its events pass through, and an error handler.',
  role: FLOW,
  global: true,
  fields: {
    name: required(text),
    initialState: withDefault(oneOf(['started', 'stopped']), 'started'),
    maxConcurrency: optional(integerFrom(1)),
    ...TRACKING_FIELDS,
    source: child(SOURCE),
    body: processors(),
    errorHandler: child(ERROR_HANDLER),
  },
  create: (settings, context) =>
    registerFlow({ ...settings, startsWithApp: settings.initialState === 'started' }, context),
});

export const subFlow: ElementSpec<Flow> = defineElement({
  name: 'sub-flow',
  summary: "Processors that run as part of their caller, under the caller's error handler.",
  role: FLOW,
  global: true,
  fields: { name: required(text), ...TRACKING_FIELDS, body: processors() },
  create: (settings, context) => registerFlow({ ...settings, isSubFlow: true }, context),
});

/** Yields the processor that calls the flow. A name that is not an expression is checked at load. */
export const calledFlow: ValueType<Processor> = {
  label: 'name of a flow, or an expression',
  parse(value, context) {
    const name = context.template(value);
    const isLast = endsItsFlow(context.site);
    if (name.literal === undefined) {
      return (event) =>
        andThen(runForText(name, event), (called) =>
          callFlow(flowNamed(context.runtime, `${called}`), event, isLast),
        );
    }
    const called = context.lateGlobal(FLOW, name.literal);
    return (event) => callFlow(called(), event, isLast);
  },
};

export const flowRef: ElementSpec<Processor> = defineElement({
  name: 'flow-ref',
  summary: 'Runs another flow or sub-flow on this event.',
  role: PROCESSOR,
  fields: { name: required(calledFlow), ...TARGET_FIELDS },
  create: (settings) => withTarget(settings.name, settings),
});
