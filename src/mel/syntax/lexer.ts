import type { Source } from '../../dataweave/syntax/source.ts';
import { DataError } from '../../values/data-error.ts';
import { type DwNumber, fromBigInt, parseNumber } from '../../values/decimal.ts';

export interface Token {
  readonly kind: 'word' | 'symbol' | 'string' | 'number' | 'end';
  /** As written. */
  readonly text: string;
  readonly value?: string | DwNumber;
  readonly at: number;
  readonly startsLine: boolean;
}

const GAP = /\s+|\/\/.*|\/\*[\s\S]*?\*\//y;
const WORD = /[\p{L}_$][\p{L}\p{N}_$]*/uy;
const NUMBER = /0[xX][\da-fA-F]+[lL]?|(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][+-]?\d+)?[lLdDfFBI]?/y;
const SYMBOL = />>>|\.\?|\*\*|\+\+|--|&&|\|\||<<|>>|[=!<>~+\-*/%]=|[-+*/%<>=!~&|^#?:;,.()[\]{}]/y;
const ESCAPE = /u[\da-fA-F]{4}|[0-3][0-7]{2}|[0-7]{1,2}|[\s\S]/y;
const ESCAPED = new Map(Object.entries({ n: '\n', r: '\r', t: '\t', b: '\b', f: '\f' }));

export function tokenize(source: Source): Token[] {
  const { text } = source;
  const tokens: Token[] = [];
  let at = 0;
  for (;;) {
    let startsLine = false;
    for (let gap = matchAt(GAP, text, at); gap; gap = matchAt(GAP, text, at)) {
      startsLine ||= gap.includes('\n');
      at += gap.length;
    }
    const token = { ...readToken(source, at), at, startsLine };
    tokens.push(token);
    if (token.kind === 'end') return tokens;
    at += token.text.length;
  }
}

function readToken(source: Source, at: number): Omit<Token, 'at' | 'startsLine'> {
  const { text } = source;
  if (at >= text.length) return { kind: 'end', text: '' };
  if (text[at] === "'" || text[at] === '"') return readString(source, at);
  if (text.startsWith('/*', at)) throw source.error('syntax', 'This comment is never closed', at);
  const number = matchAt(NUMBER, text, at);
  if (number) return { kind: 'number', text: number, value: numberValue(number, source, at) };
  const word = matchAt(WORD, text, at);
  if (word) return { kind: 'word', text: word };
  const symbol = matchAt(SYMBOL, text, at);
  if (symbol) return { kind: 'symbol', text: symbol };
  throw source.error('syntax', `Unexpected character ${text[at]}`, at);
}

function readString(source: Source, start: number): Omit<Token, 'at' | 'startsLine'> {
  const { text } = source;
  let value = '';
  let at = start + 1;
  while (at < text.length && text[at] !== text[start]) {
    const escaped = text[at] === '\\' ? (matchAt(ESCAPE, text, at + 1) ?? '') : '';
    value += escaped ? unescaped(escaped) : text[at];
    at += 1 + escaped.length;
  }
  if (at >= text.length) throw source.error('syntax', 'This string is never closed', start);
  return { kind: 'string', text: text.slice(start, at + 1), value };
}

function unescaped(sequence: string): string {
  if (sequence.length === 5) return String.fromCharCode(Number.parseInt(sequence.slice(1), 16));
  if (/^[0-7]/.test(sequence)) return String.fromCharCode(Number.parseInt(sequence, 8));
  return ESCAPED.get(sequence) ?? (`'"\\`.includes(sequence) ? sequence : `\\${sequence}`);
}

function numberValue(text: string, source: Source, at: number): DwNumber {
  if (/^0[xX]/.test(text)) return fromBigInt(BigInt(text.replace(/[lL]$/, '')));
  const digits = text.replace(/[lLdDfFBI]$/, '');
  if (/^0[0-7]+$/.test(digits)) return fromBigInt(BigInt(`0o${digits}`));
  try {
    return parseNumber(digits)!;
  } catch (error) {
    throw error instanceof DataError ? source.error('syntax', error.message, at) : error;
  }
}

function matchAt(pattern: RegExp, text: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0];
}
