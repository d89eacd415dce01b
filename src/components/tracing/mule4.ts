import type { Processor } from '../../engine/processor.ts';
import { defineElement, type ElementSpec } from '../../engine/spec/element.ts';
import { processors, required } from '../../engine/spec/fields.ts';
import { PROCESSOR } from '../../engine/spec/roles.ts';
import { dynamic, text, textExpression } from '../../engine/spec/types.ts';
import { toText } from '../../formats/index.ts';
import { all, andThen } from '../../values/maybe-promise.ts';

const withCorrelationId: ElementSpec<Processor> = defineElement({
  name: 'tracing:with-correlation-id',
  summary: 'Runs its processors under another correlation id.',
  role: PROCESSOR,
  fields: { correlationId: required(dynamic(text)), body: processors() },
  create:
    ({ correlationId, body }) =>
    async (event) => {
      const outer = event.scopedCorrelationId;
      event.scopedCorrelationId = await correlationId(event);
      try {
        await body(event);
      } finally {
        event.scopedCorrelationId = outer;
      }
    },
});

const variableName = required(dynamic(text));

const setVariable: ElementSpec<Processor> = defineElement({
  name: 'tracing:set-logging-variable',
  summary: 'Adds a named value to each later log line of this run.',
  role: PROCESSOR,
  fields: { variableName, value: required(textExpression) },
  create: (settings) => (event) =>
    andThen(all([settings.variableName(event), settings.value.run(event)]), ([name, value]) => {
      event.run.loggingVariables = { ...event.run.loggingVariables, [name]: toText(value) };
    }),
});

const removeVariable: ElementSpec<Processor> = defineElement({
  name: 'tracing:remove-logging-variable',
  summary: 'Takes a named value out of later log lines.',
  role: PROCESSOR,
  fields: { variableName },
  create: (settings) => (event) =>
    andThen(settings.variableName(event), (name) => {
      const { [name]: _, ...others } = event.run.loggingVariables ?? {};
      event.run.loggingVariables = others;
    }),
});

const clearVariables: ElementSpec<Processor> = defineElement({
  name: 'tracing:clear-logging-variables',
  summary: 'Takes all named values out of later log lines.',
  role: PROCESSOR,
  fields: {},
  create: () => (event) => {
    event.run.loggingVariables = undefined;
  },
});

export const elements: readonly ElementSpec<unknown>[] = [
  withCorrelationId,
  setVariable,
  removeVariable,
  clearVariables,
];
