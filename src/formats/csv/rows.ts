import type { DataError } from '../../values/data-error.ts';
import { cached } from '../../values/patterns/cache.ts';
import type { Input } from '../io/input.ts';
import { put } from '../io/put.ts';
import { TextBuilder } from '../io/text-builder.ts';
import { Window } from '../io/window.ts';
import { nextStop, repeated } from '../io/words.ts';
import { MAX_CSV_FIELDS } from '../limits.ts';
import type { Dialect } from './dialect.ts';

const LF = 10;
const CR = 13;
const SPACE = 32;
const ABOVE_LINE_ENDS = repeated(CR + 1);
const DRIVE = /^[a-z]:\\$/i;

const NO_COLUMNS = new Uint8Array(0);
/** Stands for a field that is neither needed nor blank. */
const UNREAD = '?';

/** Marks the bytes that end a run of ordinary ASCII: these, and all that are not ASCII. */
const stopsAt = cached((latin1) =>
  Uint8Array.from({ length: 256 }, (_, byte) =>
    byte >= 0x80 || latin1.includes(String.fromCharCode(byte)) ? 1 : 0,
  ),
);

/** For `nextStop`, which stops at a zero and at whatever is not ASCII in any case. */
function stopWord(token: string): number {
  return repeated(token.length === 1 ? token.charCodeAt(0) : 0);
}

/** A field is read by one set of rules, then if they do not fit by another. */
type Attempt = string | undefined;

/** Splits CSV into rows of text. */
export class RowScanner extends Window {
  /** Whether the last row held nothing but separators and spaces. */
  wasBlank = false;
  /** Marks the columns whose text is not needed. */
  unread: Uint8Array = NO_COLUMNS;
  /** The dialect's characters as they appear in `latin1`. */
  private readonly separator: string;
  private readonly quote: string;
  private escape: string;
  /** The separator's byte, or -1 if it takes several. */
  private readonly separatorByte: number;
  private readonly stops: Uint8Array;
  private readonly separators: number;
  private readonly quotes: number;
  private readonly escapes: number;
  private width = 0;
  private sawQuote = false;
  private sawEscape = false;
  private endedInQuotes = false;
  private readonly followsCrLf: boolean;

  constructor(input: Input, offset: number, dialect: Dialect) {
    super(input, offset);
    this.followsCrLf = input.bytes.bytes(Math.max(offset - 2, 0), offset).toString() === '\r\n';
    this.separator = asLatin1(dialect.separator);
    this.quote = asLatin1(dialect.quote);
    this.escape = asLatin1(dialect.escape);
    this.separatorByte = this.separator.length === 1 ? this.separator.charCodeAt(0) : -1;
    this.separators = stopWord(this.separator);
    this.quotes = stopWord(this.quote);
    this.escapes = stopWord(this.escape);
    this.stops = stopsAt(`\0\n\r${this.separator}${this.quote}${this.escape}`);
  }

  /** Where the next row starts in the input. */
  get place(): number {
    return this.offset + this.position;
  }

  /** `expectedWidth` is the header's, if there is one. */
  next(expectedWidth = 0): string[] | undefined {
    this.keepMargin();
    for (;;) {
      const start = this.position;
      if (start >= this.end && this.isLast) return undefined;
      let row = this.row(this.unread);
      if (row && this.sawEscape && !this.sawQuote && expectedWidth > 0 && row.length !== expectedWidth) {
        row = this.withoutEscapes(start, expectedWidth, row);
      }
      if (row !== undefined) return row;
      this.extendFrom(start);
    }
  }

  protected override leastRecordLength(): number {
    const toLineEnd = this.distanceTo(LF, CR);
    return this.endedInQuotes ? Math.max(toLineEnd, this.distanceTo(this.quote.charCodeAt(0))) : toLineEnd;
  }

  /** In `C:\,next` the backslash is text, if the row has the header's width only when read that way. */
  private withoutEscapes(start: number, width: number, escaped: string[]): string[] | undefined {
    const { position, escape: escaper } = this;
    this.position = start;
    this.escape = '';
    const literal = this.row(NO_COLUMNS);
    this.escape = escaper;
    if (literal === undefined || (literal.length === width && literal.some((field) => DRIVE.test(field))))
      return literal;
    this.position = position;
    return escaped;
  }

  /** `undefined` if the window ends too soon to tell where the row does. */
  private row(unread: Uint8Array): string[] | undefined {
    const { bytes, view, separatorByte, separators, quotes, escapes } = this;
    const fields = new Array<string>(this.width);
    let count = 0;
    const rowStart = this.position;
    let position = rowStart;
    this.sawQuote = false;
    this.sawEscape = false;
    this.endedInQuotes = false;
    for (;;) {
      if (count === MAX_CSV_FIELDS) throw this.tooManyFields(rowStart);
      const start = position;
      position = nextStop(view, position, ABOVE_LINE_ENDS, separators, quotes, escapes);
      const byte = view.getUint8(position);
      const isSeparator = byte === separatorByte && position < this.end;
      if (isSeparator || byte === LF || byte === CR) {
        const isUnread =
          count < unread.length && unread[count] === 1 && position > start && bytes[start]! > SPACE;
        put(fields, count++, isUnread ? UNREAD : this.ascii(start, position));
        if (!isSeparator) break;
        position++;
        continue;
      }
      const field = this.unusualField(start);
      if (field === undefined) return undefined;
      put(fields, count++, field);
      position = this.position;
      if (position >= this.end || bytes[position] === LF || bytes[position] === CR) break;
      position += this.separator.length;
    }
    if (position + 1 >= this.end && !this.isLast) return undefined;
    const isCrLf = bytes[position] === CR && bytes[position + 1] === LF;
    this.position = Math.min(position + (isCrLf ? 2 : 1), this.end);
    if (count !== this.width) {
      fields.length = count;
      this.width = count;
    }
    this.wasBlank = !(fields[0]!.charCodeAt(0) > SPACE) && !this.sawQuote && fields.every(isBlank);
    return fields;
  }

  private tooManyFields(rowStart: number): DataError {
    const problem = `this row has more than ${MAX_CSV_FIELDS} fields. Are its line ends missing?`;
    return this.input.errorAt(this.offset + rowStart, problem);
  }

  /**
   * A field with quotes, escapes or more than ASCII. Leaves `position` at what ends it. An escape character
   * that escapes nothing shows that the field was written without escapes, as `C:\data\` is.
   */
  private unusualField(start: number): string | undefined {
    let first = start;
    while (this.bytes[first] === SPACE && this.separatorByte !== SPACE) first++;
    this.position = start;
    if (!this.has(this.quote, first)) {
      const field = this.bare(start, this.escape) ?? (this.isCutOff() ? undefined : this.bare(start, ''));
      return this.isCutOff() ? undefined : field;
    }
    this.sawQuote = true;
    const inside = first + this.quote.length;
    const field = this.quoted(inside, this.escape) ?? (this.isCutOff() ? undefined : this.quoted(inside, ''));
    if (this.isCutOff()) return undefined;
    if (field !== undefined) return field;
    if (first > start) {
      this.position = start;
      return this.bare(start, '');
    }
    const problem =
      this.position >= this.end
        ? 'this quote is never closed'
        : 'this quoted field has more text after its closing quote. Double any quote inside it';
    throw this.input.errorAt(
      this.offset + first,
      `${problem}. If quotes are ordinary text here, set quote=""`,
    );
  }

  private bare(start: number, escaper: string): Attempt {
    const { bytes, stops } = this;
    const text = new TextBuilder();
    let from = start;
    let position = start;
    for (; ; position++) {
      if (stops[bytes[position]!] === 0) continue;
      if (this.endsField(position)) break;
      if (!this.has(escaper, position)) continue;
      this.position = position + escaper.length;
      const escaped = this.escapedLength(this.position);
      if (escaped === 0) return undefined;
      this.sawEscape = true;
      text.add(this.decode(from, position));
      from = this.position;
      position = from + escaped - 1;
    }
    this.position = position;
    if (this.isCutOff()) return undefined;
    text.add(this.decode(from, position));
    return text.build();
  }

  private quoted(start: number, escaper: string): Attempt {
    const { bytes, stops, quote } = this;
    const text = new TextBuilder();
    let from = start;
    let isAscii = true;
    for (let position = start; position < this.end; position++) {
      if (stops[bytes[position]!] === 0) continue;
      if (bytes[position]! >= 0x80) isAscii = false;
      const isQuote = this.has(quote, position);
      if (!isQuote && !this.has(escaper, position)) continue;
      text.add(isAscii ? this.latin1.slice(from, position) : this.decode(from, position));
      from = position + (isQuote ? quote : escaper).length;
      this.position = from;
      if (isQuote && !this.has(quote, from)) {
        while (bytes[this.position] === SPACE && this.separatorByte !== SPACE) this.position++;
        return this.endsField(this.position) ? text.build() : undefined;
      }
      const escaped = this.escapedLength(from);
      if (escaped === 0) return undefined;
      position = from + escaped - 1;
    }
    this.position = this.end;
    this.endedInQuotes = true;
    return undefined;
  }

  /** The length of what an escape character before this position escapes; 0 for nothing. */
  private escapedLength(position: number): number {
    if (this.followsCrLf && this.has('\r\n', position)) return 0;
    if (this.has(this.quote, position)) return this.quote.length;
    if (this.has(this.separator, position)) return this.separator.length;
    if (this.has(this.escape, position)) return this.escape.length;
    return this.has('\n', position) || this.has('\r', position) ? 1 : 0;
  }

  private endsField(position: number): boolean {
    const byte = this.bytes[position];
    return position >= this.end || byte === LF || byte === CR || this.has(this.separator, position);
  }

  /** Whether `position` is so near the end of the window that a character there may be incomplete. */
  private isCutOff(): boolean {
    return this.position + 4 >= this.end && !this.isLast;
  }

  private has(token: string, position: number): boolean {
    if (token.length === 1) return this.bytes[position] === token.charCodeAt(0) && position < this.end;
    return token !== '' && this.latin1.startsWith(token, position);
  }
}

export function isBlank(text: string): boolean {
  return text.trim() === '';
}

const asLatin1 = cached((text) => Buffer.from(text).toString('latin1'));
