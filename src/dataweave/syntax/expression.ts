// Operators, by precedence climbing.
import { legacyInfixCall, parseLegacyConditional, seesLegacyInfix } from './legacy.ts';
import { parseMatchCases, parseUpdateCases, seesCases } from './patterns.ts';
import { parsePrimary } from './primary.ts';
import { type Scanner, WORD } from './scanner.ts';
import { parseSelectors } from './selectors.ts';
import type { BinaryOperator, Expression, Name } from './tree.ts';
import { parseType } from './types.ts';

const INFIX = 1;

/** Loosest first. The first level also holds `++`, `--` and every function that is written between its arguments. */
const LEVELS: readonly (readonly string[])[] = [
  ['default', '<~'],
  ['or'],
  ['and'],
  ['==', '!=', '~='],
  ['<', '<=', '>', '>=', 'is'],
  ['+', '-', '<<', '>>'],
  ['*', '/'],
  ['as'],
];

const PRECEDENCE = new Map(
  LEVELS.flatMap((operators, level) => operators.map((operator) => [operator, INFIX + level] as const)),
);

const SYMBOL = /---|->|\+\+|--|<~|<<|>>|[=!~<>]=|\.\.|[-+*/<>]/y;
const KEY_AHEAD = /\w+\s*:(?!:)/y;

/** Words that end an expression, and so cannot name an infix function. */
const STOP_WORDS = new Set(
  'var fun type ns import input output annotation private case if else unless do using'.split(' '),
);

export function parseExpression(scanner: Scanner): Expression {
  const value = parseInfix(scanner);
  return scanner.version === 1 ? parseLegacyConditional(scanner, value) : value;
}

/** Everything but 1.0's `when` and `unless`. */
export function parseInfix(scanner: Scanner): Expression {
  return scanner.nested(() => parseOperators(scanner, INFIX));
}

/** What `not` applies to: everything up to the next infix function, `++` or `default`. */
export function parseNegated(scanner: Scanner): Expression {
  return scanner.nested(() => parseOperators(scanner, scanner.version === 1 ? INFIX : INFIX + 1));
}

function parseOperators(scanner: Scanner, minimum: number): Expression {
  let left = parseUnary(scanner);
  for (;;) {
    const operator = scanner.peek(SYMBOL) ?? scanner.peek(WORD);
    const precedence = operator === undefined ? undefined : precedenceOf(scanner, operator);
    if (precedence === undefined || precedence < minimum) return left;
    left = PRECEDENCE.has(operator!)
      ? parseOperator(scanner, left, operator!, precedence)
      : parseInfixCall(scanner, left, operator!);
  }
}

function precedenceOf(scanner: Scanner, operator: string): number | undefined {
  if (operator === 'default' && scanner.looksLike(() => scanner.take(operator) && scanner.sees('->'))) {
    return undefined;
  }
  if (PRECEDENCE.has(operator)) return PRECEDENCE.get(operator);
  if (operator === '++' || operator === '--') return INFIX;
  if (scanner.version === 1) return seesLegacyInfix(operator) ? INFIX : undefined;
  const isFunction = scanner.peek(WORD) && !STOP_WORDS.has(operator) && !scanner.peek(KEY_AHEAD);
  return isFunction ? INFIX : undefined;
}

function parseOperator(scanner: Scanner, left: Expression, operator: string, precedence: number): Expression {
  const { at } = scanner;
  scanner.expect(operator);
  if (operator === 'is') return { kind: 'is', at, value: left, type: parseType(scanner) };
  if (operator === 'as')
    return parseSelectors(scanner, { kind: 'as', at, value: left, type: parseType(scanner) });
  const right = parseOperators(scanner, precedence + 1);
  return { kind: 'binary', at, operator: operator as BinaryOperator, left, right };
}

function parseInfixCall(scanner: Scanner, left: Expression, operator: string): Expression {
  const { at } = scanner;
  const callee: Name = scanner.read(SYMBOL) ? { kind: 'name', at, name: operator } : scanner.name();
  if (operator === 'match' && seesCases(scanner)) {
    return parseSelectors(scanner, { kind: 'match', at, value: left, cases: parseMatchCases(scanner) });
  }
  if (operator === 'update' && seesCases(scanner)) {
    return parseSelectors(scanner, { kind: 'update', at, value: left, cases: parseUpdateCases(scanner) });
  }
  const right = parseOperators(scanner, INFIX + 1);
  if (scanner.version === 1) return legacyInfixCall(callee, left, right);
  return { kind: 'call', at, callee, args: [left, right] };
}

export function parseUnary(scanner: Scanner): Expression {
  const { at } = scanner;
  const sign = scanner.read(/!|-(?![-\d])|\+(?!\+)/y);
  if (sign === undefined) return parseSelectors(scanner, parsePrimary(scanner));
  // As on Mule, a minus that is not part of a number takes a whole sum: `-a + b` is `-(a + b)`.
  const takesSum = sign === '-' && scanner.version === 2;
  const value = scanner.nested(() =>
    takesSum ? parseOperators(scanner, PRECEDENCE.get('+')!) : parseUnary(scanner),
  );
  return sign === '+' ? value : { kind: sign === '!' ? 'not' : 'negate', at, value };
}
