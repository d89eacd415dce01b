import { Binary } from '../../values/binary.ts';
import type { DataError } from '../../values/data-error.ts';
import { parseNumber } from '../../values/decimal.ts';
import { Key, Namespace } from '../../values/key.ts';
import { type DwObject, ObjectBuilder } from '../../values/object.ts';
import { datePattern, type MomentType } from '../../values/patterns/date-pattern.ts';
import { Tagged, untag } from '../../values/tagged.ts';
import { isMoment } from '../../values/time.ts';
import { parseTemporal } from '../../values/time-parse.ts';
import type { Value } from '../../values/value.ts';
import type { Input } from '../io/input.ts';
import { MAX_DEPTH, TOO_DEEP } from '../limits.ts';
import { scalarText, schemaText } from '../scalar-text.ts';

const SPACE = /\s+|\/\/.*|\/\*[\s\S]*?\*\//y;
const DIRECTIVE = /(?:%dw|%?output)[ \t]+(?![ \t:]).*?(?=---|$)|ns[ \t]+(\w+)[ \t]+([^\s:]\S*)|---/my;
const STRING = /"([^"\\]*(?:\\.[^"\\]*)*)"|'([^'\\]*(?:\\.[^'\\]*)*)'/sy;
const NUMBER = /-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const TEMPORAL = /\|([^|\n]+)\|/y;
const WORD = /(true|false|null)\b/y;
const NAME = /[\p{L}_][\p{L}\p{N}_]*/uy;
const PREFIX = /(\w+)#/y;
const COERCION = /as\s+(\w+)/y;
const BARE_OBJECT = /(?:[\w#]+|"[^"\\\n]*"|'[^'\\\n]*')\s*[:@]/y;
const CONTROLS: Readonly<Record<string, string>> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };
const MOMENT_TYPES = ['Date', 'DateTime', 'LocalDateTime', 'LocalTime', 'Time'];

/** Reads DataWeave's literals. It runs no expression, since data must never become code. */
export class LiteralReader {
  private readonly input: Input;
  private readonly text: string;
  private readonly namespaces = new Map<string, Namespace>();
  private position = 0;

  constructor(input: Input) {
    this.input = input;
    this.text = input.text();
  }

  read(): Value {
    this.readHeader();
    this.skipSpace();
    const value = this.position === this.text.length ? null : this.value(0);
    this.skipSpace();
    if (this.position < this.text.length) throw this.unexpected('the end');
    return value;
  }

  private readHeader(): void {
    for (let line = this.match(DIRECTIVE); line && line[0] !== '---'; line = this.match(DIRECTIVE)) {
      const [, prefix, uri] = line;
      if (prefix) this.namespaces.set(prefix, new Namespace(prefix, uri!));
    }
  }

  private value(depth: number): Value {
    let value = this.literal(depth + 1);
    for (let coercion = this.match(COERCION); coercion; coercion = this.match(COERCION)) {
      const schema = this.take('{') ? this.fields('}', depth + 1) : undefined;
      value = this.coerce(untag(value), coercion[1]!, schema);
    }
    return value;
  }

  private literal(depth: number): Value {
    if (this.take('{')) return this.fields('}', depth);
    if (this.take('[')) return this.items(depth);
    BARE_OBJECT.lastIndex = this.position;
    if (BARE_OBJECT.test(this.text)) return this.field(new ObjectBuilder(), depth).build();
    const word = this.match(WORD)?.[1];
    if (word !== undefined) return word === 'null' ? null : word === 'true';
    const value =
      this.string() ??
      parseNumber(this.match(NUMBER)?.[0] ?? '') ??
      parseTemporal(this.match(TEMPORAL)?.[1] ?? '');
    if (value === undefined) throw this.unexpected('a value');
    return value;
  }

  private items(depth: number): Value[] {
    this.checkDepth(depth);
    const items: Value[] = [];
    while (this.hasMore(']', items.length)) items.push(this.value(depth));
    return items;
  }

  private fields(closing: string, depth: number): DwObject {
    this.checkDepth(depth);
    const fields = new ObjectBuilder();
    for (let count = 0; this.hasMore(closing, count); count++) this.field(fields, depth);
    return fields.build();
  }

  private field(fields: ObjectBuilder, depth: number): ObjectBuilder {
    this.checkDepth(depth);
    const prefix = this.match(PREFIX)?.[1];
    const namespace = this.namespaces.get(prefix ?? '');
    if (prefix !== undefined && !namespace) throw this.error(`the prefix ${prefix} is not declared with ns`);
    const name = this.string() ?? this.match(NAME)?.[0];
    if (name === undefined) throw this.unexpected('a key');
    const attributes = this.take('@(') ? this.fields(')', depth + 1) : undefined;
    if (!this.take(':')) throw this.unexpected('":"');
    return fields.add(new Key(name, namespace, attributes), this.value(depth));
  }

  private checkDepth(depth: number): void {
    if (depth > MAX_DEPTH) throw this.error(TOO_DEEP);
  }

  private hasMore(closing: string, count: number): boolean {
    const isSeparated = count === 0 || this.take(',');
    if (this.take(closing)) return false;
    if (!isSeparated) throw this.unexpected(`"," or "${closing}"`);
    return true;
  }

  private string(): string | undefined {
    const found = this.match(STRING);
    return (found?.[1] ?? found?.[2])?.replace(
      /\\(?:u([\da-fA-F]{4})|(.))|\$\(/gs,
      (_, code?: string, letter?: string) => {
        if (code) return String.fromCharCode(Number.parseInt(code, 16));
        if (letter === undefined) throw this.unexpected('a string without $(…)');
        return CONTROLS[letter] ?? letter;
      },
    );
  }

  private coerce(value: Value, type: string, schema: DwObject | undefined): Value {
    const tagged = new Tagged(value, schema);
    if (type === 'String')
      return typeof value === 'string' && schema ? tagged : scalarText(tagged, 'What becomes a String');
    if (type === 'CData') return new Tagged(value, new ObjectBuilder().add('cdata', true).build());
    const result = typeof value === 'string' ? parseAs(value, type, tagged) : value;
    if (result === undefined) throw this.error(`this text is not a ${type}`);
    return schema && !(result instanceof Binary) ? new Tagged(result, schema) : result;
  }

  private take(token: string): boolean {
    this.skipSpace();
    const isThere = this.text.startsWith(token, this.position);
    if (isThere) this.position += token.length;
    return isThere;
  }

  private match(pattern: RegExp): RegExpExecArray | null {
    this.skipSpace();
    pattern.lastIndex = this.position;
    const found = pattern.exec(this.text);
    if (found) this.position = pattern.lastIndex;
    return found;
  }

  private skipSpace(): void {
    for (SPACE.lastIndex = this.position; SPACE.test(this.text); ) this.position = SPACE.lastIndex;
  }

  private unexpected(expected: string): DataError {
    return this.error(`expected ${expected}. Only literal data can be read; import a script as a module`);
  }

  private error(problem: string): DataError {
    return this.input.errorAt(
      this.input.start + Buffer.byteLength(this.text.slice(0, this.position)),
      problem,
    );
  }
}

function parseAs(text: string, type: string, tagged: Tagged): Value | undefined {
  if (type === 'Binary')
    return Binary.of(Buffer.from(text, schemaText(tagged, 'base') === '64' ? 'base64' : 'utf8'));
  if (type === 'Number') return parseNumber(text);
  if (type === 'Boolean') return ['false', 'true'].includes(text) ? text === 'true' : undefined;
  if (type === 'Period' || type === 'TimeZone') return parseTemporal(text);
  if (!MOMENT_TYPES.includes(type)) return undefined;
  const format = schemaText(tagged, 'format');
  if (format !== undefined)
    return datePattern(format, schemaText(tagged, 'locale')).parse(text, type as MomentType);
  const moment = parseTemporal(text);
  return isMoment(moment) ? moment : undefined;
}
