import { compare } from '../../dataweave/runtime/compare.ts';
import type { MuleEvent } from '../../engine/event.ts';
import type { Expression } from '../../engine/expression.ts';
import type { BuildContext } from '../../engine/spec/context.ts';
import { ConfigError, defineElement, type ElementSpec, type Settings } from '../../engine/spec/element.ts';
import { optional, required } from '../../engine/spec/fields.ts';
import { bareExpression, expression, mapped, oneOf, text } from '../../engine/spec/types.ts';
import type { ObjectStore } from '../../engine/stores/object-store.ts';
import { StoreRegistry, storeRef } from '../../engine/stores/store-registry.ts';
import { readData } from '../../formats/index.ts';
import { CLOCK_MARK_REMEDY, dependsOnClock, readsClock } from '../../polling/clock-marks.ts';
import { DataError } from '../../values/data-error.ts';
import { DwObject } from '../../values/object.ts';
import { cursorOf, isArray } from '../../values/sequence.ts';
import type { Data, Value } from '../../values/value.ts';

const withClockUse = mapped(text, (source, context) => ({
  expression: expression.parse(source, context),
  slides: source.includes('#[') && readsClock(source),
}));

const FIELDS = {
  variable: required(text),
  'default-expression': required(withClockUse),
  'update-expression': optional(expression),
  selector: optional(oneOf(['MAX', 'MIN', 'FIRST', 'LAST'])),
  'selector-expression': optional(bareExpression),
  'object-store-ref': optional(storeRef),
};

type WatermarkSettings = Settings<typeof FIELDS>;

/** A Mule 3 poll's mark: a flow variable that is loaded before each poll and saved after it. */
export class Watermark {
  private readonly settings: WatermarkSettings;
  private readonly store: ObjectStore;

  constructor(settings: WatermarkSettings, store: ObjectStore) {
    this.settings = settings;
    this.store = store;
  }

  async load(event: MuleEvent): Promise<void> {
    const { variable, 'default-expression': initial } = this.settings;
    let value = await this.store.readMark(variable, event.run);
    if (value === undefined) {
      value = await initial.expression.run(event);
      // Worked out afresh on each tick, "now" would move past the rows that arrive between two polls.
      if (initial.slides && value !== null) await this.store.put(variable, value);
    }
    event.setVariable(variable, value);
  }

  /** The selector's choice among the polled items: null if there is none, `undefined` with no selector. */
  async select(event: MuleEvent): Promise<Value | undefined> {
    const { selector, 'selector-expression': valueOfItem } = this.settings;
    if (!selector) return undefined;
    const items = readData(event.payload);
    if (!isArray(items)) throw new DataError('A watermark with a selector needs the poll to give a list');
    const itemEvent = event.fork();
    const cursor = cursorOf(items);
    let chosen: Value = null;
    for (let item = cursor.next(); item !== undefined; item = cursor.next()) {
      itemEvent.payload = item;
      const result = valueOfItem!.evaluate(itemEvent);
      const value = result instanceof Promise ? await result : result;
      if (selector === 'FIRST') return value;
      if (selector === 'LAST' || outdoes(value, chosen, selector === 'MAX' ? 1 : -1)) chosen = value;
    }
    return chosen;
  }

  /** For a watermark with no selector, on the event as the flow left it. */
  async valueAfter(event: MuleEvent): Promise<Data> {
    const update: Expression | undefined = this.settings['update-expression'];
    return update ? update.run(event) : (event.variable(this.settings.variable) ?? null);
  }

  /** The mark moves when the run next hands over. Null leaves it where it is. */
  moveWith({ run }: MuleEvent, value: Data): void {
    if (value !== null) this.store.hold(this.settings.variable, value, run);
  }
}

function outdoes(value: Value, best: Value, direction: number): boolean {
  if (value === null || value instanceof DwObject || isArray(value)) return false;
  return best === null || compare(value, best) * direction > 0;
}

function refuseAsynchronousFlow({ site }: BuildContext): void {
  const strategy = site.parent?.parent?.attributes.processingStrategy;
  if (strategy === undefined || strategy === 'synchronous' || strategy.includes('${')) return;
  const advice = 'Set processingStrategy="synchronous" on the flow.';
  throw new ConfigError(`A watermark needs a synchronous flow, and this one is "${strategy}". ${advice}`, {
    code: 'asynchronous-watermark',
  });
}

function warnOfHazards({ selector }: WatermarkSettings, { site, warn }: BuildContext): void {
  const query = site
    .parent!.written()
    .flatMap(({ attributes, text }) => [text, attributes.query ?? ''])
    .find((written) => /\bselect\b[\s\S]*\bfrom\b/i.test(written));
  if (query && !/\border\s+by\b/i.test(query)) {
    if (selector === 'LAST' || selector === 'FIRST') {
      const hazard = `The query has no ORDER BY, so its ${selector.toLowerCase()} row may be any row`;
      warn('unordered-watermark', `${hazard}, and rows will repeat. Add ORDER BY, or use selector="MAX".`);
    } else if (/\b(limit\s+[\d$#]|top\s+\(?[\d$#]|fetch\s+first\b|rownum\b)/i.test(query)) {
      const hazard =
        'The query limits its rows without ORDER BY, so the mark can pass rows that were left out';
      warn('unordered-watermark', `${hazard}. Order by the watermark's column.`);
    }
  }
  if (!selector && dependsOnClock(site.attributes['update-expression'] ?? '', site)) {
    warn('clock-watermark', CLOCK_MARK_REMEDY);
  }
}

export const watermark: ElementSpec<Watermark> = defineElement({
  name: 'watermark',
  summary: 'Keeps a value from one poll to the next, as a flow variable.',
  fields: FIELDS,
  create(settings, context) {
    if (!settings.selector !== !settings['selector-expression']) {
      throw new ConfigError('"selector" and "selector-expression" go together: give both, or neither');
    }
    if (settings.selector && settings['update-expression']) {
      throw new ConfigError('Give either "selector" or "update-expression"', { field: 'update-expression' });
    }
    refuseAsynchronousFlow(context);
    warnOfHazards(settings, context);
    const store = settings['object-store-ref'] ?? context.runtime.service(StoreRegistry).default;
    return new Watermark(settings, store);
  },
});
