import { onOwnCopy } from '../../../engine/bindings/mel-bindings.ts';
import type { Source } from '../../../engine/source.ts';
import { defineElement, type ElementSpec } from '../../../engine/spec/element.ts';
import { child, children, optional, processors, required, withDefault } from '../../../engine/spec/fields.ts';
import { TRACKING_FIELDS } from '../../../engine/spec/inert-reasons.ts';
import { ERROR_HANDLER, FLOW, SOURCE } from '../../../engine/spec/roles.ts';
import { oneOf, text } from '../../../engine/spec/types.ts';
import { registerFlow } from '../flow.ts';
import { withRedelivery } from './exception-strategies.ts';
import { processingStrategy } from './threading.ts';

export const flow: ElementSpec<unknown> = defineElement({
  name: 'flow',
  summary: 'A source, the processors that its events pass through, and an exception strategy.',
  role: FLOW,
  global: true,
  fields: {
    name: required(text),
    initialState: withDefault(oneOf(['started', 'stopped']), 'started'),
    processingStrategy: optional(processingStrategy),
    ...TRACKING_FIELDS,
    source: child(SOURCE),
    body: processors(),
    errorHandler: child(ERROR_HANDLER),
  },
  create(settings, context) {
    const { name, source, body } = settings;
    const errorHandler =
      settings.errorHandler ?? (source?.redelivers ? context.runtime.defaultErrorHandler?.() : undefined);
    const guarded = source?.redelivers
      ? withRedelivery({ body: onOwnCopy(body, context), errorHandler })
      : { body, errorHandler };
    const startsWithApp = settings.initialState === 'started';
    return registerFlow({ name, source, ...guarded, ...settings.processingStrategy, startsWithApp }, context);
  },
});

export const compositeSource: ElementSpec<Source> = defineElement({
  name: 'composite-source',
  summary: 'Several sources for one flow.',
  role: SOURCE,
  fields: { sources: children(SOURCE) },
  create({ sources }): Source {
    async function inEach(work: (source: Source) => unknown): Promise<void> {
      await Promise.all(sources.map(work));
    }
    return {
      start: (target) => inEach((source) => source.start(target)),
      stop: () => inEach((source) => source.stop()),
      redelivers: sources.every(({ redelivers }) => redelivers),
      ...(sources.some(({ fire }) => fire) && { fire: () => inEach((source) => source.fire?.()) }),
    };
  },
});
