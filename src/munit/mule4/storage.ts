// A test's own queues and store, and its waits.
import { setTimeout as delay } from 'node:timers/promises';
import { CoreErrors, defineErrors } from '../../engine/error-type.ts';
import type { MuleEvent } from '../../engine/event.ts';
import { MuleError } from '../../engine/mule-error.ts';
import type { ElementSpec, Fields, Settings } from '../../engine/spec/element.ts';
import { optional, required, withDefault } from '../../engine/spec/fields.ts';
import { defineOperation } from '../../engine/spec/operation.ts';
import { dynamic, expression, flag, integerFrom, text, timeUnit } from '../../engine/spec/types.ts';
import { LONGEST_TIMER_MS } from '../../state/clock.ts';
import type { Data } from '../../values/value.ts';
import { Session, type TestQueue, type TestRecord } from '../session.ts';

const { ANY } = CoreErrors;
const Errors = defineErrors('MUNIT-TOOLS', { QUEUE_TIMEOUT: ANY, MISSING_KEY: ANY, KEY_ALREADY_EXISTS: ANY });

const value = withDefault(expression, '#[payload]', { in: 'munit-tools:value' });
const key = required(dynamic(text));
const queueName = optional(dynamic(text));

/** `work` gives the new payload, or nothing to leave the message as it is. */
function tool<F extends Fields>(
  name: string,
  summary: string,
  fields: F,
  work: (settings: Settings<F>, test: TestRecord, event: MuleEvent) => Promise<Data | undefined>,
): ElementSpec<unknown> {
  return defineOperation({
    name: `munit-tools:${name}`,
    summary,
    fields,
    create:
      (settings, { runtime }) =>
      async (event) => {
        const payload = await work(settings, runtime.service(Session).current, event);
        return payload === undefined ? undefined : { payload, attributes: null };
      },
  });
}

function pause(milliseconds: number, signal: AbortSignal): Promise<undefined> {
  return delay(Math.min(milliseconds, LONGEST_TIMER_MS), undefined, { signal });
}

async function take({ items, takers }: TestQueue, patience: number, ending: AbortSignal): Promise<Data> {
  if (items.length > 0) return items.shift()!;
  const taken = new AbortController();
  let taker!: (data: Data) => void;
  const arrival = new Promise<Data>((resolve) => {
    taker = resolve;
  });
  takers.add(taker);
  try {
    const data = await Promise.race([arrival, pause(patience, AbortSignal.any([ending, taken.signal]))]);
    if (data !== undefined) return data;
    throw new MuleError(Errors.QUEUE_TIMEOUT, `Nothing was queued within ${patience} ms`);
  } finally {
    takers.delete(taker);
    taken.abort();
  }
}

function storedUnder(name: string, { stored }: TestRecord): Data {
  if (stored.has(name)) return stored.get(name)!;
  throw new MuleError(Errors.MISSING_KEY, `The test has stored nothing under "${name}"`);
}

export const STORAGE_ELEMENTS: readonly ElementSpec<unknown>[] = [
  tool(
    'sleep',
    'Waits.',
    { time: required(dynamic(integerFrom(0))), timeUnit: withDefault(timeUnit, 'MILLISECONDS') },
    async (settings, test, event) =>
      pause((await settings.time(event)) * settings.timeUnit, test.ending.signal),
  ),
  tool(
    'queue',
    'Adds a value to a queue of the test.',
    { queueName, value },
    async (settings, test, event) => {
      const data = await settings.value.run(event);
      const { items, takers } = test.queue(await settings.queueName?.(event));
      const [taker] = takers;
      if (taker && takers.delete(taker)) taker(data);
      else items.push(data);
      return undefined;
    },
  ),
  tool(
    'dequeue',
    'Takes the oldest value of a queue, and waits for one if need be.',
    {
      queueName,
      timeout: optional(dynamic(integerFrom(0))),
      timeoutUnit: withDefault(timeUnit, 'MILLISECONDS'),
    },
    async (settings, test, event) => {
      const patience = ((await settings.timeout?.(event)) ?? Number.POSITIVE_INFINITY) * settings.timeoutUnit;
      return take(test.queue(await settings.queueName?.(event)), patience, test.ending.signal);
    },
  ),
  tool(
    'store',
    'Keeps a value until the test ends.',
    { key, value, failIfPresent: withDefault(flag, 'false') },
    async (settings, { stored }, event) => {
      const name = await settings.key(event);
      if (settings.failIfPresent && stored.has(name)) {
        throw new MuleError(Errors.KEY_ALREADY_EXISTS, `The test has already stored "${name}"`);
      }
      stored.set(name, await settings.value.run(event));
      return undefined;
    },
  ),
  tool('retrieve', 'Gives a stored value.', { key }, async (settings, test, event) =>
    storedUnder(await settings.key(event), test),
  ),
  tool('remove', 'Gives a stored value, and forgets it.', { key }, async (settings, test, event) => {
    const name = await settings.key(event);
    const data = storedUnder(name, test);
    test.stored.delete(name);
    return data;
  }),
  tool('clear-stored-data', 'Forgets all stored values.', {}, async (_, { stored }) => void stored.clear()),
];
