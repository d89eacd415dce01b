// The pieces that a date pattern compiles to. Each both writes and reads its part of the text.
import type { ZoneId, ZoneOffset } from '../time.ts';
import { FIELDS, type Field, type MomentParts } from './date-fields.ts';
import type { WeekRule } from './locale.ts';

/** The state of one parse. */
export interface Reading {
  readonly text: string;
  readonly ignoreCase: boolean;
  position: number;
  fields: Map<Field, number>;
  offset: ZoneOffset | undefined;
  zone: ZoneId | undefined;
}

export interface Element {
  /** What the element stands for, in error messages. */
  readonly name: string;
  /** Gives `undefined` if the value lacks the part. */
  write(parts: MomentParts, week: WeekRule): string | undefined;
  /** Moves past its text, or gives false. */
  read(reading: Reading): boolean;
}

export function readText(reading: Reading, expected: string): boolean {
  const { text, position } = reading;
  const found =
    text.startsWith(expected, position) ||
    (reading.ignoreCase &&
      text.slice(position, position + expected.length).toLowerCase() === expected.toLowerCase());
  if (found) reading.position += expected.length;
  return found;
}

function record(reading: Reading, field: Field, value: number): boolean {
  const earlier = reading.fields.get(field);
  reading.fields.set(field, value);
  return earlier === undefined || earlier === value;
}

export function literal(text: string): Element {
  return { name: `"${text}"`, write: () => text, read: (reading) => readText(reading, text) };
}

/** A month, weekday or the like, by name. */
export function named(field: Field, names: readonly string[]): Element {
  const longestFirst = [...names].sort((a, b) => b.length - a.length);
  return {
    name: field.name,
    write(parts, week) {
      const value = field.read(parts, week);
      return value === undefined ? undefined : names[value - field.min];
    },
    read(reading) {
      const name = longestFirst.find((candidate) => readText(reading, candidate));
      return name !== undefined && record(reading, field, names.indexOf(name) + field.min);
    },
  };
}

/** `year` takes a plus sign when it outgrows its width; `shortYear` is 2000 to 2099; `fraction` is of a second. */
export type DigitsStyle = 'plain' | 'year' | 'shortYear' | 'fraction';

export class Digits implements Element {
  readonly name: string;
  readonly minWidth: number;
  readonly maxWidth: number;
  /** Digits to leave for the fixed-width numbers that follow directly, as in `yyyyMMdd`. */
  reserved = 0;
  private readonly field: Field;
  private readonly style: DigitsStyle;
  private readonly unit: number;

  constructor(field: Field, minWidth: number, maxWidth: number, style: DigitsStyle = 'plain') {
    this.name = field.name;
    this.field = field;
    this.minWidth = minWidth;
    this.maxWidth = maxWidth;
    this.style = style;
    this.unit = style === 'fraction' ? 10 ** (9 - minWidth) : 1;
  }

  write(parts: MomentParts, week: WeekRule): string | undefined {
    const value = this.field.read(parts, week);
    if (value === undefined) return undefined;
    const size = this.style === 'shortYear' ? Math.abs(value) % 100 : Math.floor(Math.abs(value) / this.unit);
    const digits = `${size}`.padStart(this.minWidth, '0');
    if (value < 0 && this.style !== 'shortYear') return `-${digits}`;
    return this.style === 'year' && digits.length > this.minWidth ? `+${digits}` : digits;
  }

  read(reading: Reading): boolean {
    const { text, position } = reading;
    const negative = text[position] === '-' && this.field === FIELDS.year && this.style !== 'shortYear';
    const positive = text[position] === '+' && this.style === 'year';
    const start = negative || positive ? position + 1 : position;
    let available = 0;
    while (available < this.maxWidth + this.reserved && isDigit(text.charCodeAt(start + available)))
      available++;
    if (available < this.minWidth) return false;
    const width = Math.max(this.minWidth, available - this.reserved);
    if (this.style === 'year' && !negative && positive !== width > this.minWidth) return false;
    let value = 0;
    for (let index = start; index < start + width; index++) value = value * 10 + text.charCodeAt(index) - 48;
    if (this.style === 'shortYear') value += 2000;
    reading.position = start + width;
    return record(reading, this.field, negative ? 0 - value : value * this.unit);
  }
}

function isDigit(code: number): boolean {
  return code >= 48 && code <= 57;
}

/** A `[section]`, which is left out when the value or the text lacks any of it. */
export function optional(elements: readonly Element[]): Element {
  return {
    name: 'optional section',
    write(parts, week) {
      const texts = elements.map((element) => element.write(parts, week));
      return texts.includes(undefined) ? '' : texts.join('');
    },
    read(reading) {
      const attempt = { ...reading, fields: new Map(reading.fields) };
      if (elements.every((element) => element.read(attempt))) Object.assign(reading, attempt);
      return true;
    },
  };
}

export function padded(element: Element, width: number): Element {
  return {
    name: element.name,
    write: (parts, week) => element.write(parts, week)?.padStart(width),
    read(reading) {
      const end = reading.position + width;
      const field = { ...reading, text: reading.text.slice(0, end) };
      while (field.text[field.position] === ' ') field.position++;
      if (!element.read(field) || field.position !== end) return false;
      Object.assign(reading, field, { text: reading.text });
      return true;
    },
  };
}
