import type { MuleEvent } from '../../engine/event.ts';
import type { Dynamic, Expression } from '../../engine/expression.ts';
import type { Processor } from '../../engine/processor.ts';
import { defineElement, type ElementSpec, type Settings } from '../../engine/spec/element.ts';
import { optional, required } from '../../engine/spec/fields.ts';
import { relabel } from '../../engine/spec/output-type.ts';
import { PROCESSOR } from '../../engine/spec/roles.ts';
import { dynamic, expression, mediaType, text } from '../../engine/spec/types.ts';
import { all, andThen, type MaybePromise } from '../../values/maybe-promise.ts';
import type { Data } from '../../values/value.ts';

export const VALUE_FIELDS = {
  value: required(expression),
  mimeType: optional(dynamic(mediaType)),
  encoding: optional(dynamic(text)),
};

/** The value, labelled with the type and encoding that go with it. */
export function labelledValue({
  value,
  mimeType,
  encoding,
}: Settings<typeof VALUE_FIELDS>): Expression['run'] {
  if (!mimeType && !encoding) return (event) => value.run(event);
  return (event) =>
    andThen(all([value.run(event), mimeType?.(event), encoding?.(event)]), (parts) => relabel(...parts));
}

export function settingPayload(compute: (event: MuleEvent) => MaybePromise<Data>): Processor {
  return (event) =>
    andThen(compute(event), (data) => {
      event.payload = data;
    });
}

function settingVariable(
  name: Dynamic<string>,
  compute: (event: MuleEvent) => MaybePromise<Data | undefined>,
): Processor {
  const fixedName = name.constant;
  if (fixedName !== undefined) {
    return (event) => andThen(compute(event), (data) => event.setVariable(fixedName, data));
  }
  return (event) => andThen(all([name(event), compute(event)]), (parts) => event.setVariable(...parts));
}

export const setPayload: ElementSpec<Processor> = defineElement({
  name: 'set-payload',
  summary: 'Replaces the payload.',
  role: PROCESSOR,
  fields: VALUE_FIELDS,
  create: (settings) => settingPayload(labelledValue(settings)),
});

export const setVariable: ElementSpec<Processor> = defineElement({
  name: 'set-variable',
  summary: 'Sets a variable.',
  role: PROCESSOR,
  fields: { variableName: required(dynamic(text)), ...VALUE_FIELDS },
  create: (settings) => settingVariable(settings.variableName, labelledValue(settings)),
});

export const removeVariable: ElementSpec<Processor> = defineElement({
  name: 'remove-variable',
  summary: 'Removes a variable.',
  role: PROCESSOR,
  fields: { variableName: required(dynamic(text)) },
  create: ({ variableName }) => settingVariable(variableName, () => undefined),
});
