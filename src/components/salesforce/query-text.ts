// Puts values into SOQL and SOSL, which have no bound parameters, so that each stays a value.
import type { MuleError } from '../../engine/mule-error.ts';
import { scalarText } from '../../formats/index.ts';
import type { DwObject } from '../../values/object.ts';
import { isArray, itemsOf } from '../../values/sequence.ts';
import { untag } from '../../values/tagged.ts';
import type { Value } from '../../values/value.ts';
import { instantText, lengthOf, timeIn } from './api/records.ts';
import { invalidInput } from './errors.ts';

/** `clause` is where an app adds a piece of query that it has built, such as a condition. */
type Place = 'string' | 'search term' | 'value' | 'clause';

const PARAMETER = /:([A-Za-z_]\w*)/g;
const MAX_QUERY_LENGTH = 100_000;

const AFTER_OPERATOR = /(?:[=<>]|\b(?:LIKE|IN|INCLUDES|EXCLUDES|LIMIT|OFFSET)\b)[\s(]*(?:[\w:.+-]+)?$/i;
const IN_LIST = /\b(?:IN|INCLUDES|EXCLUDES)\s*\((?!\s*SELECT\b)[^()]*$/i;
const LITERAL = String.raw`(?:[\w:.+-]+|'(?:[^'\\]|\\.)*')`;
const LITERALS = String.raw`${LITERAL}(?:\s*,\s*${LITERAL})*`;
const ONE_VALUE = new RegExp(String.raw`^(?:${LITERAL}|\(\s*${LITERALS}\s*\))$`);
const LIST_MEMBERS = new RegExp(`^${LITERALS}$`);

const ESCAPES: Readonly<Record<string, string>> = { '\n': 'n', '\r': 'r', '\t': 't', '\b': 'b', '\f': 'f' };
const ESCAPE_SEQUENCE = /(\\[^A-Za-z0-9\s])/;
const STRING_RESERVED = /['"\\\n\r\t\f\b]/g;
/** Its wildcards, `*` and `?`, keep their meaning, as `%` does in a string. */
const SEARCH_RESERVED = /[&|!{}[\]()^~:\\"'+-]/g;

export class QueryText {
  private text = '';
  /** The text so far, without what its strings and search term hold. */
  private outline = '';
  private closer: "'" | '}' | undefined = undefined;
  private afterBackslash = false;
  private readonly keepEscapes: boolean;

  /** With `keepEscapes`, what a value has already escaped stays as it is. The rest is still escaped. */
  constructor(keepEscapes = false) {
    this.keepEscapes = keepEscapes;
  }

  get place(): Place {
    if (this.closer) return this.closer === '}' ? 'search term' : 'string';
    return AFTER_OPERATOR.test(this.outline) || IN_LIST.test(this.outline) ? 'value' : 'clause';
  }

  /** Adds the app's own text, with each `:name` that `parameters` has filled in. */
  write(source: string, parameters?: DwObject): void {
    let done = 0;
    for (const { 0: written, 1: name, index } of parameters ? source.matchAll(PARAMETER) : []) {
      const value = parameters!.get(name!);
      if (value === undefined) continue;
      this.append(source.slice(done, index));
      this.insert(value, written);
      done = index + written.length;
    }
    this.append(source.slice(done));
  }

  /** `name` is for the error message, which leaves the value out. */
  insert(value: Value, name: string): void {
    if (this.afterBackslash) throw invalidInput(`${name} follows a backslash, which would undo its escaping`);
    // A huge value is refused before any pattern has to go through it.
    if (leastLength(untag(value)) > MAX_QUERY_LENGTH) throw tooLongWith(name);
    const spelling = this.spell(value, name);
    if (this.text.length + spelling.length > MAX_QUERY_LENGTH) throw tooLongWith(name);
    this.append(spelling);
  }

  toString(): string {
    const query = this.text.trim().replace(/^dsql:\s*/i, '');
    if (query.length <= MAX_QUERY_LENGTH) return query;
    throw invalidInput(`The query is longer than Salesforce's ${MAX_QUERY_LENGTH} characters`);
  }

  private spell(value: Value, name: string): string {
    const plain = untag(value);
    const items = isArray(plain) ? itemsOf(plain) : undefined;
    const inList = IN_LIST.test(this.outline);
    switch (this.place) {
      case 'search term':
        return this.escape(textOf(value, name), SEARCH_RESERVED);
      case 'string': {
        if (!inList) return this.escape(textOf(value, name), STRING_RESERVED);
        // Apps fill IN (':ids') by joining with ','. That can add members to the list, and nothing else.
        const members = items?.map((item) => textOf(item, name)) ?? textOf(value, name).split(/', *'/);
        return members.map((member) => this.escape(member, STRING_RESERVED)).join("','");
      }
      case 'value': {
        if (items) return listText(items, name, inList);
        const text = textOf(value, name).trim();
        if ((inList ? LIST_MEMBERS : ONE_VALUE).test(text)) return text;
        throw invalidInput(
          `${name} is not in quotes, so it must be a number, date or other single value. If it is text, write '${name}'.`,
        );
      }
      case 'clause':
        return textOf(value, name);
    }
  }

  private escape(text: string, reserved: RegExp): string {
    if (!this.keepEscapes) return escaped(text, reserved);
    const pieces = text.split(ESCAPE_SEQUENCE);
    return pieces.map((piece, index) => (index % 2 === 1 ? piece : escaped(piece, reserved))).join('');
  }

  private append(text: string): void {
    this.text += text;
    for (const character of text) {
      if (this.afterBackslash) this.afterBackslash = false;
      else if (this.closer === undefined) {
        this.outline += character;
        if (character === "'" || character === '{') this.closer = character === '{' ? '}' : "'";
      } else if (character === '\\') this.afterBackslash = true;
      else if (character === this.closer) this.closer = undefined;
    }
  }
}

function leastLength(value: Value): number {
  if (isArray(value)) return lengthOf(value);
  return typeof value === 'string' ? value.length : 0;
}

function tooLongWith(name: string): MuleError {
  return invalidInput(`With ${name}, the query is longer than Salesforce's ${MAX_QUERY_LENGTH} characters`);
}

function listText(items: readonly Value[], name: string, inList: boolean): string {
  if (items.length === 0) throw invalidInput(`${name} is an empty list, which a query cannot hold`);
  const members = items.map((item) =>
    typeof untag(item) === 'string'
      ? `'${escaped(textOf(item, name), STRING_RESERVED)}'`
      : textOf(untag(item), name),
  );
  const text = members.join(',');
  if (!LIST_MEMBERS.test(text)) throw invalidInput(`${name} holds a value that a query cannot`);
  return inList ? text : `(${text})`;
}

function textOf(value: Value, name: string): string {
  const time = timeIn(value);
  return time ? instantText(time) : scalarText(value, `The query's ${name}`);
}

function escaped(text: string, reserved: RegExp): string {
  return text.replace(reserved, (character) => `\\${ESCAPES[character] ?? character}`);
}
