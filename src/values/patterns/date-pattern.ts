import { DataError } from '../data-error.ts';
import {
  datePartOf,
  LocalDateTime,
  type Moment,
  OffsetTime,
  offsetPartOf,
  type TemporalTypes,
  temporalTypeOf,
  timePartOf,
  ZonedDateTime,
  ZoneOffset,
} from '../time.ts';
import { cached } from './cache.ts';
import type { Element, Reading } from './date-elements.ts';
import type { MomentParts } from './date-fields.ts';
import { compileDatePattern } from './date-letters.ts';
import { type ResolverMode, resolveParts } from './date-resolve.ts';
import { DEFAULT_LOCALE, localeTag, type WeekRule, weekRuleOf } from './locale.ts';

export type MomentType = 'Date' | 'LocalDateTime' | 'DateTime' | 'LocalTime' | 'Time';

/** A pattern of Java's DateTimeFormatter. */
export class DatePattern {
  private readonly pattern: string;
  private readonly elements: readonly Element[];
  private readonly week: WeekRule;

  constructor(pattern: string, locale: string) {
    this.pattern = pattern;
    this.elements = compileDatePattern(pattern, locale);
    this.week = weekRuleOf(locale);
  }

  format(moment: Moment): string {
    const parts = {
      date: datePartOf(moment),
      time: timePartOf(moment),
      offset: offsetPartOf(moment),
      zone: moment instanceof ZonedDateTime ? moment.zone() : undefined,
    };
    let text = '';
    for (const element of this.elements) {
      const piece = element.write(parts, this.week);
      if (piece === undefined) {
        throw new DataError(
          `A ${temporalTypeOf(moment)} has no ${element.name} for the format "${this.pattern}"`,
        );
      }
      text += piece;
    }
    return text;
  }

  /** Names match in any letter case, as in DataWeave, unless `ignoreCase` is false. No offset means UTC. */
  parse<T extends MomentType>(
    text: string,
    type: T,
    ignoreCase = true,
    mode: ResolverMode = 'SMART',
  ): TemporalTypes[T] {
    const reading = readingOf(text, ignoreCase);
    try {
      this.readAll(reading);
      return momentOf(resolveParts(reading, this.week, mode), type) as TemporalTypes[T];
    } catch (error) {
      if (!(error instanceof DataError)) throw error;
      const shown = text.length > 80 ? `${text.slice(0, 80)}…` : text;
      throw new DataError(
        `Text '${shown}' could not be parsed with the format "${this.pattern}": ${error.message}`,
      );
    }
  }

  /** As much of the text as the pattern reads, or all of it if that does not fit. */
  startOf(text: string): string {
    const reading = readingOf(text, true);
    return this.elements.every((element) => element.read(reading)) ? text.slice(0, reading.position) : text;
  }

  private readAll(reading: Reading): void {
    for (const element of this.elements) {
      const start = reading.position;
      if (!element.read(reading)) throw new DataError(`expected ${element.name} at index ${start}`);
    }
    if (reading.position < reading.text.length)
      throw new DataError(`unparsed text at index ${reading.position}`);
  }
}

function readingOf(text: string, ignoreCase: boolean): Reading {
  return { text, ignoreCase, position: 0, fields: new Map(), offset: undefined, zone: undefined };
}

function momentOf({ date, time, offset, zone }: MomentParts, type: MomentType): Moment {
  const needDate = (): NonNullable<typeof date> =>
    date ?? lacks(type, 'a year (yyyy), a month (MM) and a day (dd)');
  if (type === 'Date') return needDate();
  const clock = time ?? lacks(type, 'an hour (HH, or hh with a)');
  if (type === 'LocalTime') return clock;
  if (type === 'Time')
    return OffsetTime.of(clock, offset ?? (zone instanceof ZoneOffset ? zone : ZoneOffset.UTC));
  const local = LocalDateTime.of(needDate(), clock);
  if (type === 'LocalDateTime') return local;
  if (offset && zone) return ZonedDateTime.ofInstant(local, offset, zone);
  return ZonedDateTime.of(local, zone ?? offset ?? ZoneOffset.UTC);
}

function lacks(type: MomentType, what: string): never {
  throw new DataError(`a ${type} needs ${what}`);
}

const patternsByLocale = cached((locale) => cached((pattern) => new DatePattern(pattern, localeTag(locale))));

export function datePattern(pattern: string, locale: string = DEFAULT_LOCALE): DatePattern {
  return patternsByLocale(locale)(pattern);
}
