// Values as SQL writes them in text, which is the one form that every driver carries exactly.
import { toText, writeNow, writerFor } from '../../../formats/index.ts';
import { Binary } from '../../../values/binary.ts';
import { parseNumber } from '../../../values/decimal.ts';
import { JSON_TYPE } from '../../../values/media-type.ts';
import { DwObject } from '../../../values/object.ts';
import { isArray } from '../../../values/sequence.ts';
import {
  LocalDate,
  LocalDateTime,
  temporalToText,
  ZonedDateTime,
  type ZoneId,
} from '../../../values/time.ts';
import { parseMoment } from '../../../values/time-parse.ts';
import type { Value } from '../../../values/value.ts';

const SIZE_OF_SMALL_VALUE = 12;

/** Text that is no number, such as `NaN`, stays text. */
export function readNumber(text: string): Value {
  return parseNumber(text) ?? text;
}

/** A date comes at midnight, as it does in Mule. Text that is no time, such as `infinity`, stays text. */
export function readTime(text: string): Value {
  const moment = parseMoment(text);
  return moment instanceof LocalDate ? moment.atStartOfDay() : (moment ?? text);
}

/** Objects and arrays become JSON. With a `zone`, a time with an offset becomes the local time there. */
export function sqlText(value: Value, zone?: ZoneId): string {
  if (typeof value === 'string') return value;
  if (zone && value instanceof ZonedDateTime) {
    return sqlText(value.withZoneSameInstant(zone).toLocalDateTime());
  }
  if (value instanceof LocalDateTime || value instanceof ZonedDateTime) {
    return temporalToText(value).replace('T', ' ');
  }
  return value instanceof DwObject || isArray(value) ? jsonText(value) : toText(value);
}

function jsonText(value: Value): string {
  return toText(writeNow(writerFor(JSON_TYPE, new Map([['indent', false]])), value));
}

/** Roughly, in characters or bytes. */
export function sizeOfRow(values: readonly Value[]): number {
  let size = 0;
  for (const value of values) {
    if (typeof value === 'string' || value instanceof Binary) size += value.length;
    else if (value instanceof DwObject || isArray(value)) size += jsonText(value).length;
    else size += SIZE_OF_SMALL_VALUE;
  }
  return size;
}
