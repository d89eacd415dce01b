import { randomUUID } from 'node:crypto';
import { countItems } from '../../../dataweave/runtime/streams.ts';
import type { MuleEvent } from '../../../engine/event.ts';
import type { Expression } from '../../../engine/expression.ts';
import { CORRELATION, getHeader, setProperty } from '../../../engine/message-properties.ts';
import { type Processor, surrounding } from '../../../engine/processor.ts';
import { defineElement, type ElementSpec, type Field, type Settings } from '../../../engine/spec/element.ts';
import { child, optional, required, withDefault } from '../../../engine/spec/fields.ts';
import { PROCESSOR } from '../../../engine/spec/roles.ts';
import { bareExpression, integerFrom, oneOf } from '../../../engine/spec/types.ts';
import type { Variables } from '../../../engine/variables.ts';
import { toBinary, toText } from '../../../formats/index.ts';
import { storable } from '../../../mel/runtime/convert.ts';
import { Binary } from '../../../values/binary.ts';
import { forEachInTurn } from '../../../values/for-each-in-turn.ts';
import { andThen, type MaybePromise } from '../../../values/maybe-promise.ts';
import { SpoolBuilder } from '../../../values/spool.ts';
import { EVALUATOR_FIELDS, expressionIn, present, withEvaluator } from './expression-types.ts';
import { type Parts, partsOf } from './parts.ts';

/** Yields the expression that gives a message's correlation ID. */
export const infoMapping: Field<Expression | undefined> = child(
  defineElement({
    name: 'expression-message-info-mapping',
    summary: 'Says which group a message belongs to.',
    fields: {
      messageIdExpression: required(bareExpression),
      correlationIdExpression: optional(bareExpression),
    },
    create: ({ messageIdExpression, correlationIdExpression }) =>
      correlationIdExpression ?? messageIdExpression,
  }),
);

/** A split that is under way. Until it ends, its source still holds the whole, so parts need not be stored. */
export class Split {
  private static readonly current = new WeakMap<MuleEvent, Split>();
  /** Called when all the parts have gone through. */
  readonly endings: (() => Promise<void>)[] = [];
  /** The outbound properties from before each of the nested splits that has yet to be aggregated. */
  readonly enclosing: Variables[] = [];

  static of(event: MuleEvent): Split | undefined {
    return Split.current.get(event);
  }

  static async around(event: MuleEvent, work: () => Promise<void>): Promise<void> {
    const outer = Split.of(event);
    const split = outer ?? new Split();
    const depth = split.enclosing.push(event.properties.outbound) - 1;
    Split.current.set(event, split);
    try {
      await work();
    } finally {
      split.enclosing.splice(depth);
      if (!outer) Split.current.delete(event);
    }
    if (!outer) for (const ending of split.endings) await ending();
  }
}

const SPLITTER_FIELDS = {
  enableCorrelation: withDefault(oneOf(['IF_NOT_SET', 'ALWAYS', 'NEVER']), 'IF_NOT_SET'),
  mapping: infoMapping,
};

function splitter(
  { enableCorrelation, mapping }: Settings<typeof SPLITTER_FIELDS>,
  partsIn: (event: MuleEvent) => MaybePromise<Parts>,
): Processor {
  async function correlationOf(event: MuleEvent): Promise<string | undefined> {
    if (enableCorrelation === 'NEVER') return undefined;
    const known = enableCorrelation === 'IF_NOT_SET' ? getHeader(event, CORRELATION.id) : undefined;
    return toText(known ?? (await mapping?.run(event)) ?? randomUUID());
  }

  async function split(event: MuleEvent, rest: Processor): Promise<void> {
    const { items, cursor, load } = await partsIn(event);
    const id = await correlationOf(event);
    const size = countItems(items);
    const whole = event.fork();
    const payloads = new SpoolBuilder();
    let last: MuleEvent | undefined;
    let sequence = 0;
    let results = 0;
    await forEachInTurn(cursor, (item) => {
      // Variables carry from part to part. After a failure, the part stays as the payload.
      event.properties = { ...whole.properties, session: event.properties.session };
      event.halted = false;
      load(event, item);
      if (id !== undefined) {
        setProperty(event, 'outbound', CORRELATION.id, id);
        setProperty(event, 'outbound', CORRELATION.groupSize, size);
        setProperty(event, 'outbound', CORRELATION.sequence, ++sequence);
      }
      return andThen(rest(event), () => {
        if (event.halted) return;
        if (last) payloads.add(storable(last.payload));
        last = event.fork();
        results++;
      });
    });
    if (results === 1) return event.adopt(last!);
    if (last) payloads.add(storable(last.payload));
    event.payload = last ? payloads.build() : whole.payload;
    event.halted = size > 0 && !last;
    return undefined;
  }

  return surrounding((rest) => (event) => Split.around(event, () => split(event, rest)));
}

export const splitterElements: readonly ElementSpec<Processor>[] = [
  ...['collection-splitter', 'map-splitter'].map((name) =>
    defineElement({
      name,
      summary: 'Runs all that follows it on each item of the payload.',
      role: PROCESSOR,
      fields: SPLITTER_FIELDS,
      create: (settings) => splitter(settings, (event) => partsOf(undefined, event)),
    }),
  ),
  defineElement({
    name: 'splitter',
    summary: 'Runs all that follows it on each item that an expression gives.',
    role: PROCESSOR,
    fields: { ...SPLITTER_FIELDS, ...EVALUATOR_FIELDS, expression: withEvaluator(expressionIn) },
    create(settings) {
      const expression = present(settings.expression);
      return splitter(settings, (event) => partsOf(expression, event));
    },
  }),
  defineElement({
    name: 'message-chunk-splitter',
    summary: 'Runs all that follows it on each piece of so many bytes.',
    role: PROCESSOR,
    fields: { ...SPLITTER_FIELDS, messageSize: withDefault(integerFrom(0), '0') },
    create: (settings) =>
      splitter(settings, (event) => {
        const bytes = toBinary(event.payload);
        event.payload =
          settings.messageSize === 0 ? [bytes] : [...bytes.chunks(settings.messageSize)].map(Binary.of);
        return partsOf(undefined, event);
      }),
  }),
];
