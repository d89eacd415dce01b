import { DataError } from '../../../values/data-error.ts';
import { datePartOf, offsetPartOf, timePartOf } from '../../../values/time.ts';
import { parseMoment } from '../../../values/time-parse.ts';

/** In milliseconds since the epoch. A time with no offset is in this machine's zone. */
export function parseInstant(text: string): number {
  const moment = parseMoment(text.trim());
  const date = moment && datePartOf(moment);
  if (!date) throw new DataError(`"${text}" is not a date and time such as 2026-01-31T08:00:00Z`);
  return Date.parse(`${date}T${timePartOf(moment) ?? '00:00'}${offsetPartOf(moment)?.id() ?? ''}`);
}
