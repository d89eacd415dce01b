// Mocks, spies and verifications, as both versions of MUnit have them.
import type { MuleEvent } from '../engine/event.ts';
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
    const [least, most] = [await settings.atLeast?.(event), await settings.atMost?.(event)];
    const exactly =
      (await settings.times?.(event)) ?? (least === undefined && most === undefined ? 1 : undefined);
    let calls = 0;
    for (const [site, events] of session.current.calls) {
      for (const arrived of events) if (await selection.includes(site, arrived)) calls++;
    }
    const unmet = [
      exactly !== undefined && calls !== exactly && `${exactly}`,
      least !== undefined && calls < least && `at least ${least}`,
      most !== undefined && calls > most && `at most ${most}`,
    ].find(Boolean);
    if (unmet) throw assertionError([`Calls of ${selection}: expected ${unmet}, but there were ${calls}`]);
  };
}
