import { MuleEvent } from '../../../engine/event.ts';
import { constant, type Dynamic } from '../../../engine/expression.ts';
import { Run } from '../../../engine/run.ts';
import { inert, optional } from '../../../engine/spec/fields.ts';
import {
  dynamic,
  expression,
  integer,
  mapped,
  timeUnit,
  type ValueType,
} from '../../../engine/spec/types.ts';
import { toText } from '../../../formats/index.ts';
import { all, then } from '../../../values/maybe-promise.ts';
import { parseInstant } from '../engine/instant.ts';

/** Settings with each `Dynamic` replaced by its value. */
export type Evaluated<S> = { [K in keyof S]: ValueOf<S[K]> };
type ValueOf<T> = T extends Dynamic<infer V> ? V : T;

/** Works out all of an element's settings for an event: once and for all, if none is an expression. */
export function evaluating<S extends object>(settings: S): Dynamic<Evaluated<S>> {
  // It has every key from the start, since adding one to a copy is slow.
  const template: Record<string, unknown> = {};
  const varyingKeys: string[] = [];
  const varying: Dynamic<unknown>[] = [];
  for (const [key, setting] of Object.entries(settings)) {
    template[key] = typeof setting === 'function' ? setting.constant : setting;
    if (typeof setting !== 'function' || 'constant' in setting) continue;
    varyingKeys.push(key);
    varying.push(setting);
  }
  if (varying.length === 0) return constant(template as Evaluated<S>);

  function filledIn(values: readonly unknown[]): Evaluated<S> {
    const result = { ...template };
    for (let index = 0; index < values.length; index++) result[varyingKeys[index]!] = values[index];
    return result as Evaluated<S>;
  }
  return (event) => then(all(varying.map((setting) => setting(event))), filledIn);
}

/** For the settings of a source, which are worked out before there is any message. */
export function blankEvent(): MuleEvent {
  return new MuleEvent(new Run(''));
}

/** Text or an expression, where null and empty text mean "not set". */
export const optionalText: ValueType<Dynamic<string | undefined>> = mapped(expression, (compiled) => {
  if (compiled.literal !== undefined) return constant(compiled.literal || undefined);
  return (event) =>
    then(compiled.run(event), (result) => (result === null ? undefined : toText(result) || undefined));
});

export const UNUSED_ENCODING = inert('Mule ignores it too: the content is written in its own encoding.');

export const SIZE_CHECK_FIELDS = {
  timeBetweenSizeCheck: optional(dynamic(integer)),
  timeBetweenSizeCheckUnit: optional(dynamic(timeUnit)),
};

export interface SizeCheckSettings {
  readonly timeBetweenSizeCheck?: number | undefined;
  readonly timeBetweenSizeCheckUnit?: number | undefined;
}

/** In milliseconds. An element's own number and unit each override its configuration's. */
export function sizeCheckOf(own: SizeCheckSettings, config: SizeCheckSettings): number | undefined {
  const amount = own.timeBetweenSizeCheck ?? config.timeBetweenSizeCheck;
  const unit = own.timeBetweenSizeCheckUnit ?? config.timeBetweenSizeCheckUnit ?? 1;
  return amount === undefined ? undefined : Math.max(amount * unit, 0);
}

export const instant: ValueType<number> = {
  label: 'date and time',
  standIn: '2000-01-01T00:00:00Z',
  parse: parseInstant,
};
