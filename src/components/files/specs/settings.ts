import { constant, type Dynamic, runForText } from '../../../engine/expression.ts';
import { inert, optional } from '../../../engine/spec/fields.ts';
import {
  dynamic,
  expression,
  integer,
  mapped,
  timeUnit,
  type ValueType,
} from '../../../engine/spec/types.ts';
import { andThen } from '../../../values/maybe-promise.ts';
import { parseInstant } from '../engine/instant.ts';

/** Text or an expression, where null and empty text mean "not set". */
export const optionalText: ValueType<Dynamic<string | undefined>> = mapped(expression, (compiled) => {
  if (compiled.literal !== undefined) return constant(compiled.literal || undefined);
  return (event) => andThen(runForText(compiled, event), (result) => result || undefined);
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
