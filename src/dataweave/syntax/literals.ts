import { DataError } from '../../values/data-error.ts';
import { parseNumber } from '../../values/decimal.ts';
import { javaRegex } from '../../values/patterns/java-regex.ts';
import { parseTemporal } from '../../values/time-parse.ts';
import { Regex } from '../runtime/regex.ts';
import { parseExpression } from './expression.ts';
import { type Scanner, WORD } from './scanner.ts';
import { type Expression, literal } from './tree.ts';

export const DOLLARS = /\${1,3}/y;
const NUMBER = /-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const TEMPORAL = /\|[^|\n]*\|/y;
const REGEX = /\/(?:[^/\\\n]|\\.)+\//y;
const PLAIN_TEXT = /[^"'`\\$]+/y;
const UNICODE_ESCAPE = /\\u[\da-fA-F]{4}/y;
const CONSTANT = /(?:true|false|null)(?!\w)/y;
const ESCAPES: Readonly<Record<string, string>> = { n: '\n', t: '\t', r: '\r', b: '\b', f: '\f' };

export function seesString(scanner: Scanner): boolean {
  return /["'`]/.test(scanner.character);
}

/** A number, string, date, regular expression, Boolean or null, if one stands here. */
export function parseLiteral(scanner: Scanner): Expression | undefined {
  const { at } = scanner;
  if (seesString(scanner)) return parseString(scanner);
  const constant = scanner.read(CONSTANT);
  if (constant) return literal(at, constant === 'null' ? null : constant === 'true');
  try {
    const number = scanner.read(NUMBER);
    if (number) return literal(at, parseNumber(number) ?? scanner.fail(`${number} is not a number`, at));
    if (scanner.sees('|')) return parseTemporalLiteral(scanner);
    return scanner.sees('/') ? parseRegex(scanner) : undefined;
  } catch (error) {
    if (error instanceof DataError) scanner.fail(error.message, at);
    throw error;
  }
}

function parseTemporalLiteral(scanner: Scanner): Expression {
  const { at } = scanner;
  const text = scanner.read(TEMPORAL) ?? scanner.fail('This date or time has no closing `|`');
  const value = parseTemporal(text.slice(1, -1).trim());
  return literal(at, value ?? scanner.fail(`${text} is not a date, time, time zone or period`, at));
}

function parseRegex(scanner: Scanner): Expression {
  const { at } = scanner;
  const text = scanner.read(REGEX) ?? scanner.fail('This regular expression has no closing `/`');
  const source = text.slice(1, -1).replace(/\\./g, (pair) => (pair === '\\/' ? '/' : pair));
  javaRegex(source);
  return literal(at, new Regex(source));
}

export function parseString(scanner: Scanner): Expression {
  const { at } = scanner;
  const { texts, values } = parseStringParts(scanner);
  if (values.length === 0) return literal(at, texts[0]!);
  const parts = values.flatMap((value, index) => [value, literal(at, texts[index + 1]!)]);
  return { kind: 'text', at, parts: [literal(at, texts[0]!), ...parts] };
}

/** There is one more text than there are interpolated values. */
export function parseStringParts(scanner: Scanner): { texts: string[]; values: Expression[] } {
  const { at: start, text, character: quote } = scanner;
  const texts: string[] = [];
  const values: Expression[] = [];
  let current = '';
  let at = start + 1;
  while (text[at] !== quote) {
    if (at >= text.length) scanner.fail('This string is never closed', start);
    const value = text[at] === '$' ? parseInterpolation(scanner, at) : undefined;
    if (value) {
      texts.push(current);
      values.push(value.node);
      current = '';
      at = value.end;
    } else {
      const [piece, length] = textPiece(scanner, at);
      current += piece;
      at += length;
    }
  }
  scanner.moveTo(at + 1);
  return { texts: [...texts, current], values };
}

function textPiece(scanner: Scanner, at: number): [text: string, length: number] {
  if (scanner.text[at] !== '\\') {
    const plain = scanner.peek(PLAIN_TEXT, at) ?? scanner.text[at]!;
    return [plain, plain.length];
  }
  const unicode = scanner.peek(UNICODE_ESCAPE, at);
  if (unicode) return [String.fromCharCode(Number.parseInt(unicode.slice(2), 16)), unicode.length];
  const escaped = scanner.text.charAt(at + 1);
  return [ESCAPES[escaped] ?? (/["'`\\/$]/.test(escaped) ? escaped : `\\${escaped}`), 2];
}

function parseInterpolation(scanner: Scanner, at: number): { node: Expression; end: number } | undefined {
  const next = scanner.text[at + 1];
  // A property placeholder that only a deployment fills in.
  if (next === '{') return undefined;
  if (next === '(') {
    scanner.moveTo(at + 2);
    const node = scanner.enclosed(() => parseExpression(scanner));
    if (!scanner.sees(')')) scanner.expected('`)`');
    return { node, end: scanner.at + 1 };
  }
  const word = scanner.peek(WORD, at + 1);
  const name = word ?? scanner.peek(DOLLARS, at)!;
  return { node: { kind: 'name', at, name }, end: at + name.length + (word ? 1 : 0) };
}
