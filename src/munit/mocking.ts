// Mocks, spies and verifications, as both versions of MUnit have them.
import type { MuleEvent } from '../engine/event.ts';
import type { MuleError } from '../engine/mule-error.ts';
import type { Processor } from '../engine/processor.ts';
import type { BuildContext } from '../engine/spec/context.ts';
import { defineElement, type ElementSpec, type Settings } from '../engine/spec/element.ts';
import { optional, processors } from '../engine/spec/fields.ts';
import { dynamic, integerFrom } from '../engine/spec/types.ts';
import { assertionError } from './errors.ts';
import { type AttributeCondition, type ProcessorPattern, Selection } from './selection.ts';
import { Session } from './session.ts';

interface Target {
  readonly pattern: ProcessorPattern;
  readonly conditions: readonly AttributeCondition[] | undefined;
}

export function scopeElement(name: string, summary: string): ElementSpec<Processor> {
  return defineElement({ name, summary, fields: { body: processors() }, create: ({ body }) => body });
}

/** `prepare` sees the event at the mock, and gives what runs in place of the processor. */
export function mocking(
  { pattern, conditions }: Target,
  { runtime, site }: BuildContext,
  prepare: (event: MuleEvent) => Promise<Processor> | Processor,
): Processor {
  const session = runtime.service(Session);
  return async (event) => {
    const selection = await Selection.of(pattern, conditions, event);
    session.current.mocks.push({ site, selection, answer: await prepare(event) });
  };
}

export function spying(
  { pattern, conditions, before, after }: Target & Record<'before' | 'after', Processor | undefined>,
  { runtime }: BuildContext,
): Processor {
  const session = runtime.service(Session);
  return async (event) => {
    session.current.spies.push({ selection: await Selection.of(pattern, conditions, event), before, after });
  };
}

const count = optional(dynamic(integerFrom(0)));

export const COUNT_FIELDS = { times: count, atLeast: count, atMost: count };

export function verifying(
  settings: Target & Settings<typeof COUNT_FIELDS>,
  { runtime }: BuildContext,
): Processor {
  const session = runtime.service(Session);
  return async (event) => {
    const selection = await Selection.of(settings.pattern, settings.conditions, event);
    const least = await settings.atLeast?.(event);
    const most = await settings.atMost?.(event);
    const isRange = least !== undefined || most !== undefined;
    const exactly = (await settings.times?.(event)) ?? (isRange ? undefined : 1);
    let calls = 0;
    for (const [site, events] of session.current.calls) {
      for (const arrived of events) if (await selection.includes(site, arrived)) calls++;
    }
    const unmet = (wanted: string): MuleError =>
      assertionError([`Calls of ${selection}: expected ${wanted}, but there were ${calls}`]);
    if (exactly !== undefined && calls !== exactly) throw unmet(`${exactly}`);
    if (least !== undefined && calls < least) throw unmet(`at least ${least}`);
    if (most !== undefined && calls > most) throw unmet(`at most ${most}`);
  };
}
