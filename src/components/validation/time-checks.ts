import { optional, required, withDefault } from '../../engine/spec/fields.ts';
import { dynamic, expression, integer, text, timeUnit } from '../../engine/spec/types.ts';
import { toText } from '../../formats/index.ts';
import { DataError } from '../../values/data-error.ts';
import { datePattern } from '../../values/patterns/date-pattern.ts';
import { untag } from '../../values/tagged.ts';
import { LocalDateTime, ZonedDateTime } from '../../values/time.ts';
import { parseMoment } from '../../values/time-parse.ts';
import type { Value } from '../../values/value.ts';
import { systemZone } from '../../values/zone.ts';
import { type Check, check, unlessInvalid } from './check.ts';

export const isTime: Check = check(
  'INVALID_TIME',
  'Fails unless the value is a date or time in a pattern.',
  {
    time: required(dynamic(text)),
    pattern: withDefault(dynamic(text), "yyyy-MM-dd'T'HH:mm:ss"),
    locale: optional(text),
  },
  async (settings, event) => {
    const [time, pattern] = [await settings.time(event), await settings.pattern(event)];
    return fitsPattern(time, pattern, settings.locale)
      ? undefined
      : `${time} is not a valid time under the pattern ${pattern}`;
  },
);

function fitsPattern(time: string, pattern: string, locale: string | undefined): boolean {
  const format = datePattern(pattern, locale);
  return (['Date', 'LocalTime'] as const).some((type) => unlessInvalid(() => format.parse(time, type)));
}

export function elapsedCheck(error: string, expected: boolean): Check {
  const fields = {
    time: required(dynamic(integer)),
    timeUnit: required(dynamic(timeUnit)),
    since: required(expression),
  };
  return check(
    error,
    `Fails ${expected ? 'unless' : 'if'} the time has passed since a moment.`,
    fields,
    async (settings, event) => {
      const since = untag(await settings.since.evaluate(event));
      const hasElapsed =
        Date.now() - epochMillisOf(since) > (await settings.time(event)) * (await settings.timeUnit(event));
      return hasElapsed === expected
        ? undefined
        : `The time since ${toText(since)} has ${expected ? 'not yet' : 'already'} elapsed`;
    },
  );
}

function epochMillisOf(value: Value): number {
  const moment = typeof value === 'string' ? parseMoment(value) : value;
  const zoned = moment instanceof LocalDateTime ? moment.atZone(systemZone()) : moment;
  if (zoned instanceof ZonedDateTime) return zoned.toInstant().toEpochMilli();
  throw new DataError('"since" must be a date with a time');
}
