import { parseArguments, parseExpression } from './parse-expression.ts';
import type { Tokens } from './tokens.ts';
import type { Expr } from './tree.ts';

const CONSTANTS = new Map(Object.entries({ true: true, false: false, null: null, nil: null }));

export function parsePrimary(tokens: Tokens): Expr {
  const { text, value, at } = tokens.peek();
  const constant = value ?? CONSTANTS.get(text);
  if (constant !== undefined) {
    tokens.next();
    return { kind: 'literal', at, value: constant };
  }
  if (tokens.accept('empty')) return { kind: 'empty', at };
  if (tokens.accept('new')) return parseNew(tokens, at);
  if (tokens.accept('(')) return parseBracketed(tokens, at);
  if (tokens.accept('[')) return parseCollection(tokens, ']', at);
  if (tokens.accept('{')) return parseCollection(tokens, '}', at);
  const nullSafe = tokens.accept('?');
  if (!tokens.seesName()) throw tokens.unexpected('a value');
  const name = tokens.name();
  const isCall = tokens.sees('(') && !tokens.peek().startsLine;
  return isCall
    ? { kind: 'call', at, name, args: parseArguments(tokens) }
    : { kind: 'name', at, name, nullSafe };
}

function parseNew(tokens: Tokens, at: number): Expr {
  const type = tokens.type();
  if (type === undefined) throw tokens.unexpected('the name of a class');
  if (type.endsWith('[]')) {
    tokens.expect('{');
    return parseCollection(tokens, '}', at);
  }
  if (!tokens.accept('[')) {
    return { kind: 'new', at, type, args: tokens.sees('(') ? parseArguments(tokens) : [] };
  }
  const length = parseExpression(tokens);
  tokens.expect(']');
  return { kind: 'newArray', at, type, length };
}

function parseBracketed(tokens: Tokens, at: number): Expr {
  let result = parseExpression(tokens);
  if (tokens.accept('in')) {
    const source = parseExpression(tokens);
    const filter = tokens.accept('if') ? parseExpression(tokens) : undefined;
    result = { kind: 'projection', at, select: result, source, filter };
  }
  tokens.expect(')');
  return result;
}

/** A list or a map, in either kind of bracket. */
function parseCollection(tokens: Tokens, close: string, at: number): Expr {
  if (tokens.accept(':')) {
    tokens.expect(close);
    return { kind: 'map', at, entries: [] };
  }
  const items: Expr[] = [];
  const entries: [Expr, Expr][] = [];
  tokens.listUntil(close, () => {
    const first = parseExpression(tokens);
    if (entries.length === 0 && (items.length > 0 || !tokens.sees(':'))) return items.push(first);
    tokens.expect(':');
    return entries.push([first, parseExpression(tokens)]);
  });
  return entries.length > 0 ? { kind: 'map', at, entries } : { kind: 'list', at, items };
}
