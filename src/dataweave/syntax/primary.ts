// The expressions that operators and selectors apply to.
import { parseArray, parseBarePair, parseObject, seesKey, seesKeyEnd } from './collections.ts';
import { parseExpression, parseNegated } from './expression.ts';
import { parseDoBlock, skipAnnotations } from './header.ts';
import { parseLegacyPrimary } from './legacy.ts';
import { DOLLARS, parseLiteral, parseStringParts, seesString } from './literals.ts';
import { type Scanner, WORD } from './scanner.ts';
import { type Declaration, type Expression, literal, type Parameter } from './tree.ts';
import { parseType, parseTypeParameters } from './types.ts';

const RESERVED = new Set('and or as is else case var fun default'.split(' '));
const PARAMETERS_AHEAD = /<|\(\s*(?:[)@/]|[\w$]+\s*[,:=)/])/y;

export function parsePrimary(scanner: Scanner): Expression {
  skipAnnotations(scanner);
  const { at } = scanner;
  if (seesKey(scanner)) return parseBarePair(scanner);
  if (scanner.sees('{')) return parseObject(scanner);
  if (scanner.sees('[')) return parseArray(scanner);
  const lambda = parseLambda(scanner);
  if (lambda) return lambda;
  if (scanner.sees('(')) return parseParenthesised(scanner);
  if (scanner.take('???')) return { kind: 'unimplemented', at };
  const isString = seesString(scanner);
  const value = parseLiteral(scanner);
  if (value) return isString && seesKeyEnd(scanner) ? parseBarePair(scanner, value) : value;
  const dollars = scanner.read(DOLLARS);
  if (dollars) return { kind: 'name', at, name: dollars };
  return parseKeywordExpression(scanner) ?? parseReference(scanner);
}

function parseKeywordExpression(scanner: Scanner): Expression | undefined {
  const { at } = scanner;
  if (scanner.take('not')) return { kind: 'not', at, value: parseNegated(scanner) };
  if (scanner.take('using')) return parseUsing(scanner, at);
  if (scanner.version === 1) return parseLegacyPrimary(scanner);
  if (scanner.take('do')) return parseDoBlock(scanner, at);
  const keyword = scanner.read(/(?:if|unless)\b/y);
  if (keyword === undefined) return undefined;
  scanner.expect('(');
  const test = parseUntil(scanner, ')');
  const whenTrue = parseExpression(scanner);
  scanner.expect('else');
  const condition: Expression = keyword === 'if' ? test : { kind: 'not', at, value: test };
  return { kind: 'if', at, condition, whenTrue, whenFalse: parseExpression(scanner) };
}

function parseReference(scanner: Scanner): Expression {
  if (RESERVED.has(scanner.peek(WORD) ?? '')) scanner.expected('an expression');
  const name = scanner.name('an expression');
  if (!scanner.sees('`')) return name;
  // A custom interpolator is called with the texts, and the values between them.
  const { at } = name;
  const { texts, values } = parseStringParts(scanner);
  const args: Expression[] = [literal(at, texts), { kind: 'array', at, items: values }];
  return { kind: 'call', at, callee: name, args };
}

/** An expression, then its closing bracket. */
export function parseUntil(scanner: Scanner, close: string): Expression {
  const value = scanner.enclosed(() => parseExpression(scanner));
  scanner.expect(close);
  return value;
}

function parseParenthesised(scanner: Scanner): Expression {
  const { at } = scanner;
  scanner.expect('(');
  const value = parseUntil(scanner, ')');
  if (seesKeyEnd(scanner)) return parseBarePair(scanner, value);
  if (scanner.version === 1 || scanner.inCaseHead || !scanner.take('if')) return value;
  return { kind: 'guarded', at, value, condition: parseExpression(scanner) };
}

function parseUsing(scanner: Scanner, at: number): Expression {
  scanner.expect('(');
  const declarations = scanner.list(')', (): Declaration => {
    const start = scanner.at;
    const { name, fallback } = parseParameter(scanner);
    return { kind: 'var', at: start, name, value: fallback ?? scanner.expected('`=`') };
  });
  return { kind: 'block', at, declarations, body: parseExpression(scanner) };
}

function parseLambda(scanner: Scanner): Expression | undefined {
  const { at } = scanner;
  if (scanner.inCaseHead || !scanner.peek(PARAMETERS_AHEAD)) return undefined;
  const head = scanner.guess('lambda', () => {
    const typeParameters = parseTypeParameters(scanner);
    const parameters = parseSignature(scanner);
    return scanner.take('->') ? { typeParameters, parameters } : undefined;
  });
  return head && { kind: 'lambda', at, ...head, body: parseExpression(scanner) };
}

/** The parameters in brackets. A result type after them is read and dropped, as it changes no result. */
export function parseSignature(scanner: Scanner): Parameter[] {
  scanner.expect('(');
  const parameters = scanner.list(')', () => parseParameter(scanner));
  if (scanner.version === 2 && scanner.take(':')) parseType(scanner);
  return parameters;
}

function parseParameter(scanner: Scanner): Parameter {
  skipAnnotations(scanner);
  const name = scanner.read(DOLLARS) ?? scanner.word('the name of a parameter');
  const isTyped = scanner.version === 1 ? scanner.sees(':') : scanner.take(':');
  const type = isTyped ? parseType(scanner) : undefined;
  return { name, type, fallback: scanner.take('=') ? parseExpression(scanner) : undefined };
}
