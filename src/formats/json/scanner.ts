import { DataError } from '../../values/data-error.ts';
import { DOUBLE_DIGITS, type DwNumber, fromUnits, parseNumber } from '../../values/decimal.ts';
import { Window } from '../io/window.ts';
import { nextStop, repeated } from '../io/words.ts';

export const QUOTE = 34;
export const COMMA = 44;
export const COLON = 58;
export const OPEN_ARRAY = 91;
export const BACKSLASH = 92;
export const CLOSE_ARRAY = 93;
export const OPEN_OBJECT = 123;
export const CLOSE_OBJECT = 125;
export const LF = 10;
const TAB = 9;
const CR = 13;
const SPACE = 32;
const MINUS = 45;
const POINT = 46;
const ZERO = 48;
const NINE = 57;
const CAPITAL_E = 69;
const LETTER_E = 101;

export const QUOTES: number = repeated(QUOTE);
export const BACKSLASHES: number = repeated(BACKSLASH);
const LOWEST_BYTES = repeated(1);

/** Thrown where the window ends inside a value. Whoever moves the window catches it and tries again. */
export const CUT_OFF: unique symbol = Symbol('cut off');

const NUMBER = /-?\d+(?:\.\d*)?(?:[eE][+-]?\d*)?/y;
const ESCAPE = /\\(?:u([\da-fA-F]{4})|(.))/gs;
const ESCAPED: Readonly<Record<string, string>> = {
  '"': '"',
  "'": "'",
  '\\': '\\',
  '/': '/',
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
};

/** JSON's tokens. */
export class JsonScanner extends Window {
  /** The next byte that is not white space, which is left unread. Zero at the end of the window. */
  peek(): number {
    const { bytes } = this;
    let { position } = this;
    let byte = bytes[position]!;
    if (byte > SPACE) return byte;
    while (byte === SPACE || byte === LF || byte === CR || byte === TAB) byte = bytes[++position]!;
    this.position = position;
    return byte;
  }

  /** One that is not needed is only checked. */
  protected string(isNeeded = true): string {
    const { view } = this;
    const start = this.position + 1;
    const position = nextStop(view, start, LOWEST_BYTES, QUOTES, QUOTES, BACKSLASHES);
    if (view.getUint8(position) !== QUOTE) return this.unusualString(start, position);
    this.position = position + 1;
    return isNeeded ? this.ascii(start, position) : '';
  }

  /** From `plainEnd` on, it has escapes or more than ASCII. */
  private unusualString(start: number, plainEnd: number): string {
    const { bytes, end } = this;
    let position = plainEnd;
    let seen = 0;
    while (position < end && bytes[position] !== QUOTE) {
      seen |= bytes[position]!;
      position += bytes[position] === BACKSLASH ? 2 : 1;
    }
    if (position >= end) {
      throw this.isLast ? this.errorAt(start - 1, 'this string has no closing quote') : CUT_OFF;
    }
    this.position = position + 1;
    const quoted =
      seen < 0x80 ? this.latin1.slice(start - 1, position + 1) : this.decode(start - 1, position + 1);
    if (!quoted.includes('\\')) return quoted.slice(1, -1);
    try {
      return JSON.parse(quoted);
    } catch {
      return this.leniently(quoted.slice(1, -1), start);
    }
  }

  /** Mule also allows `\'`, and line breaks and tabs that are not escaped. */
  private leniently(text: string, start: number): string {
    return text.replace(ESCAPE, (sequence, code?: string, letter = '') => {
      const character = code ? String.fromCharCode(Number.parseInt(code, 16)) : ESCAPED[letter];
      if (character !== undefined) return character;
      throw this.errorAt(
        start - 1,
        `this string holds ${sequence}, which is no escape. Write a backslash as \\\\`,
      );
    });
  }

  protected number(): DwNumber {
    const { bytes } = this;
    const isNegative = bytes[this.position] === MINUS;
    const start = isNegative ? this.position + 1 : this.position;
    let position = start;
    let units = 0;
    let scale = 0;
    let byte = bytes[position]!;
    for (; byte >= ZERO && byte <= NINE; byte = bytes[++position]!) units = units * 10 + (byte - ZERO);
    if (position === start) throw this.unexpected('a value');
    if (byte === POINT) {
      for (byte = bytes[++position]!; byte >= ZERO && byte <= NINE; byte = bytes[++position]!) {
        units = units * 10 + (byte - ZERO);
        scale++;
      }
      if (scale === 0) return this.unusualNumber();
    }
    const hasExponent = byte === LETTER_E || byte === CAPITAL_E;
    if (hasExponent || position - start > DOUBLE_DIGITS || position === this.end) return this.unusualNumber();
    this.position = position;
    return fromUnits(isNegative ? 0 - units : units, scale);
  }

  private unusualNumber(): DwNumber {
    const start = this.position;
    NUMBER.lastIndex = start;
    const text = NUMBER.exec(this.latin1)![0];
    if (start + text.length === this.end && !this.isLast) throw CUT_OFF;
    let value: DwNumber | undefined;
    try {
      value = text.endsWith('.') ? undefined : parseNumber(text);
    } catch (error) {
      throw error instanceof DataError ? this.errorAt(start, error.message) : error;
    }
    if (value === undefined) throw this.errorAt(start, 'this number is incomplete');
    this.position += text.length;
    return value;
  }

  protected word<T>(spelling: string, value: T): T {
    if (this.latin1.startsWith(spelling, this.position)) {
      this.position += spelling.length;
      return value;
    }
    throw this.position + spelling.length > this.end && !this.isLast ? CUT_OFF : this.unexpected('a value');
  }

  /** What to throw when the next token is not the one described. */
  unexpected(expected: string): DataError | typeof CUT_OFF {
    const { position, end } = this;
    if (position + 1 >= end && !this.isLast) return CUT_OFF;
    const [character] = this.bytes.toString('utf8', position, Math.min(position + 4, end));
    const found = character === undefined ? 'the end of the input' : JSON.stringify(character);
    return this.errorAt(position, `expected ${expected} but found ${found}`);
  }

  errorAt(position: number, problem: string): DataError {
    return this.input.errorAt(this.offset + position, problem);
  }
}
