import { melHost } from '../../../engine/bindings/mel-bindings.ts';
import type { MuleEvent } from '../../../engine/event.ts';
import type { Expression } from '../../../engine/expression.ts';
import { type Processor, surrounding } from '../../../engine/processor.ts';
import { ConfigError, defineElement, type ElementSpec } from '../../../engine/spec/element.ts';
import { enricherTarget, type Store } from '../../../engine/spec/enricher-target.ts';
import {
  child,
  children,
  inert,
  optional,
  processors,
  required,
  withDefault,
} from '../../../engine/spec/fields.ts';
import { TRACKING_FIELDS } from '../../../engine/spec/inert-reasons.ts';
import { ERROR_HANDLER, PROCESSOR } from '../../../engine/spec/roles.ts';
import { bareExpression, integerFrom, oneOf, text } from '../../../engine/spec/types.ts';
import { editable } from '../../../mel/runtime/edit.ts';
import { always, andThen, type MaybePromise } from '../../../values/maybe-promise.ts';
import { isArray, itemsOf, Sequence } from '../../../values/sequence.ts';
import { inBackground } from '../async.ts';
import { type Loop, runLoop } from '../foreach.ts';
import { guardedScope } from '../try.ts';
import { partsOf } from './parts.ts';
import { processingStrategy, threadingProfile } from './threading.ts';

interface Enrichment {
  readonly source: Expression;
  readonly target: Store;
}

const source = withDefault(bareExpression, '#[payload]');

const enrich: ElementSpec<Enrichment> = defineElement({
  name: 'enrich',
  summary: 'A part of the result, and where it goes.',
  fields: { source, target: required(enricherTarget) },
  create: (settings) => settings,
});

const enricher = defineElement({
  name: 'enricher',
  summary: 'Runs its processors on a copy of the event, and keeps parts of the result.',
  role: PROCESSOR,
  fields: {
    source,
    target: optional(enricherTarget),
    ...TRACKING_FIELDS,
    body: processors(),
    others: children(enrich),
  },
  create(settings): Processor {
    const { body, others } = settings;
    const enrichments = settings.target
      ? [{ source: settings.source, target: settings.target }, ...others]
      : others;
    if (enrichments.length === 0) {
      throw new ConfigError('It needs a "target", or some <enrich>', { code: 'missing-value' });
    }
    function store(event: MuleEvent, result: MuleEvent, index: number): MaybePromise<void> {
      const next = enrichments[index];
      if (!next || result.halted) return undefined;
      const stored = andThen(next.source.run(result), (data) => next.target(event, data));
      return andThen(stored, () => store(event, result, index + 1));
    }
    return (event) => {
      const copy = event.fork();
      return andThen(body(copy), () => store(event, copy, 0));
    };
  },
});

const foreach = defineElement({
  name: 'foreach',
  summary: 'Runs its processors on each item of a list, or each value of a map, in order.',
  role: PROCESSOR,
  fields: {
    collection: optional(bareExpression),
    batchSize: withDefault(integerFrom(0), '1'),
    counterVariableName: withDefault(text, 'counter'),
    rootMessageVariableName: withDefault(text, 'rootMessage'),
    ...TRACKING_FIELDS,
    body: processors(),
  },
  create(loop, context): Processor {
    const { settings } = melHost(context);
    const overRecords = { ...loop, body: withRecord(loop) };
    return (event) => {
      // The items of a lazy list would be read afresh afterwards, without the edits.
      if (settings.editsPayload && event.payload instanceof Sequence) event.payload = editable(event.payload);
      return andThen(partsOf(loop.collection, event, loop.batchSize), (parts) =>
        runLoop(event.batch?.group ? overRecords : loop, parts, event),
      );
    };
  },
});

/** Inside a batch commit, `record` is the one at the item's position. */
function withRecord({ body, counterVariableName }: Loop): Processor {
  return (event) => {
    const records = event.variable('records');
    const position = (event.variable(counterVariableName) as number) - 1;
    if (isArray(records)) event.setVariable('record', itemsOf(records)[position] ?? null);
    return body(event);
  };
}

function outsideTransactions(body: Processor): Processor {
  return (event) => {
    const { transaction } = event;
    event.transaction = undefined;
    return always(
      () => body(event),
      () => {
        event.transaction = transaction;
      },
    );
  };
}

export const scopeElements: readonly ElementSpec<Processor>[] = [
  enricher,
  foreach,
  defineElement({
    name: 'processor-chain',
    summary: 'Several processors where one is expected.',
    role: PROCESSOR,
    global: true,
    fields: { name: optional(text), ...TRACKING_FIELDS, body: processors() },
    create: ({ body }) => body,
  }),
  defineElement({
    name: 'async',
    summary: 'Runs its processors in the background, on a copy of the event.',
    role: PROCESSOR,
    fields: {
      name: inert('It only names threads.'),
      processingStrategy: optional(processingStrategy),
      ...TRACKING_FIELDS,
      threading: threadingProfile,
      body: processors(),
    },
    create: (settings, { runtime }) =>
      inBackground(
        settings.body,
        runtime,
        (settings.threading ?? settings.processingStrategy)?.maxConcurrency,
      ),
  }),
  defineElement({
    name: 'response',
    summary: 'Runs its processors on the way back, after all that follows it.',
    role: PROCESSOR,
    fields: { body: processors() },
    create: ({ body }) => surrounding((rest) => (event) => andThen(rest(event), () => body(event))),
  }),
  ...['transactional', 'ee:transactional'].map((name) =>
    defineElement({
      name,
      summary: 'Processors with a transaction, and perhaps an exception strategy, of their own.',
      role: PROCESSOR,
      fields: {
        action: withDefault(
          oneOf(['ALWAYS_BEGIN', 'BEGIN_OR_JOIN', 'INDIFFERENT', 'NOT_SUPPORTED']),
          'ALWAYS_BEGIN',
        ),
        body: processors(),
        errorHandler: child(ERROR_HANDLER),
      },
      create: ({ action, body, errorHandler }) =>
        action === 'NOT_SUPPORTED'
          ? outsideTransactions(guardedScope(body, errorHandler, 'INDIFFERENT'))
          : guardedScope(body, errorHandler, action),
    }),
  ),
];
