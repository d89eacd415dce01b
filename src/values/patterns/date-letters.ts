// Compiles the pattern language of Java's DateTimeFormatter.
import { DataError } from '../data-error.ts';
import { Digits, type Element, literal, named, optional, padded } from './date-elements.ts';
import { FIELDS, type Field } from './date-fields.ts';
import { type NameKind, type NameWidth, namesOf } from './locale.ts';
import { gmtOffsetElement, offsetElement, ZONE_ID_ELEMENT, zoneNameElement } from './zone-elements.ts';

const ANY_WIDTH = 19;
const MAX_SECTION_DEPTH = 32;
const TOKEN = /'((?:[^']|'')*)'|([A-Za-z])\2*|./gs;
const NAME_WIDTHS: readonly NameWidth[] = ['short', 'short', 'short', 'long', 'narrow'];

/** The element for a letter repeated `count` times, or `undefined` if Java allows no such count. */
type Letter = (count: number, locale: string) => Element | undefined;

function oneOrTwoDigits(field: Field): Letter {
  return (count) => (count > 2 ? undefined : new Digits(field, count, count === 1 ? ANY_WIDTH : 2));
}

function anyDigits(field: Field): Letter {
  return (count) => new Digits(field, count, ANY_WIDTH);
}

function year(field: Field): Letter {
  return (count) =>
    count === 2
      ? new Digits(field, 2, 2, 'shortYear')
      : new Digits(field, count, ANY_WIDTH, count < 4 ? 'plain' : 'year');
}

function name(field: Field, kind: NameKind): Letter {
  return (count, locale) => {
    const width = NAME_WIDTHS[count - 1];
    return width && named(field, namesOf(kind, width, locale));
  };
}

function digitsOrName(field: Field, kind: NameKind, namedField: Field = field): Letter {
  return (count, locale) => (count < 3 ? oneOrTwoDigits(field) : name(namedField, kind))(count, locale);
}

function upTo(most: number, letter: Letter): Letter {
  return (count, locale) => (count > most ? undefined : letter(count, locale));
}

const LETTERS: Readonly<Record<string, Letter>> = {
  G: name(FIELDS.era, 'era'),
  u: year(FIELDS.year),
  y: year(FIELDS.yearOfEra),
  Y: year(FIELDS.weekYear),
  Q: digitsOrName(FIELDS.quarter, 'quarter'),
  // Java 8, whose results the reference shows, has no short standalone name for a quarter.
  q: (count, locale) => LETTERS.Q!(count === 3 ? 1 : count, locale),
  M: digitsOrName(FIELDS.month, 'month'),
  L: digitsOrName(FIELDS.month, 'standaloneMonth'),
  w: upTo(2, (count) => new Digits(FIELDS.week, count, 2)),
  W: upTo(1, () => new Digits(FIELDS.weekOfMonth, 1, 1)),
  F: upTo(1, anyDigits(FIELDS.weekdayInMonth)),
  D: upTo(3, (count) => new Digits(FIELDS.dayOfYear, count, 3)),
  d: oneOrTwoDigits(FIELDS.day),
  g: anyDigits(FIELDS.julianDay),
  E: name(FIELDS.weekday, 'weekday'),
  e: digitsOrName(FIELDS.localWeekday, 'weekday', FIELDS.weekday),
  c: (count, locale) => (count === 2 ? undefined : LETTERS.e!(count, locale)),
  a: upTo(1, name(FIELDS.halfDay, 'halfDay')),
  H: oneOrTwoDigits(FIELDS.hour),
  k: oneOrTwoDigits(FIELDS.hourFrom1),
  K: oneOrTwoDigits(FIELDS.halfDayHour),
  h: oneOrTwoDigits(FIELDS.halfDayHourFrom1),
  m: oneOrTwoDigits(FIELDS.minute),
  s: oneOrTwoDigits(FIELDS.second),
  S: upTo(9, (count) => new Digits(FIELDS.nano, count, count, 'fraction')),
  n: anyDigits(FIELDS.nano),
  A: anyDigits(FIELDS.milliOfDay),
  N: anyDigits(FIELDS.nanoOfDay),
  V: (count) => (count === 2 ? ZONE_ID_ELEMENT : undefined),
  v: upTo(4, (count, locale) => zoneNameElement(count === 4 ? 'longGeneric' : 'shortGeneric', locale)),
  z: upTo(4, (count, locale) => zoneNameElement(count === 4 ? 'long' : 'short', locale)),
  O: (count) => (count === 1 || count === 4 ? gmtOffsetElement(count === 4) : undefined),
  X: upTo(5, (count) => offsetElement(count, true)),
  x: upTo(5, (count) => offsetElement(count, false)),
  Z: upTo(5, (count) =>
    count === 4 ? gmtOffsetElement(true) : offsetElement(count === 5 ? 5 : 2, count === 5),
  ),
};

export function compileDatePattern(pattern: string, locale: string): Element[] {
  const invalid = (reason: string): DataError =>
    new DataError(`The date format "${pattern}" is invalid: ${reason}`);
  const sections: Element[][] = [[]];
  const add = (element: Element): number => sections.at(-1)!.push(element);
  const closeSection = (): number => add(optional(withReservedDigits(sections.pop()!)));
  let padding = 0;

  for (const [token, quoted, letter] of pattern.matchAll(TOKEN)) {
    if (letter === 'p') padding = token.length;
    else if (letter !== undefined) {
      if (!LETTERS[letter])
        throw invalid(`${letter} is not a pattern letter. Put text in quotes, as in '${letter}'`);
      const element = LETTERS[letter](token.length, locale);
      if (!element) throw invalid(`${token} is not a valid number of letters`);
      add(padding > 0 ? padded(element, padding) : element);
      padding = 0;
    } else if (quoted !== undefined) add(literal(quoted === '' ? "'" : quoted.replaceAll("''", "'")));
    else if (token === "'") throw invalid('a quote is not closed');
    else if ('{}#'.includes(token)) throw invalid(`${token} is reserved. Put it in quotes`);
    else if (token === '[') sections.push([]);
    else if (token !== ']') add(literal(token));
    else if (sections.length > 1) closeSection();
    else throw invalid('] has no [ before it');
    if (padding > 0 && letter !== 'p') throw invalid('p must come directly before a pattern letter');
    if (sections.length > MAX_SECTION_DEPTH) throw invalid('its sections are nested too deeply');
  }
  while (sections.length > 1) closeSection();
  return withReservedDigits(sections[0]!);
}

function withReservedDigits(elements: Element[]): Element[] {
  let fixedDigitsAfter = 0;
  for (const element of elements.toReversed()) {
    if (element instanceof Digits && element.minWidth === element.maxWidth)
      fixedDigitsAfter += element.minWidth;
    else {
      if (element instanceof Digits) element.reserved = fixedDigitsAfter;
      fixedDigitsAfter = 0;
    }
  }
  return elements;
}
