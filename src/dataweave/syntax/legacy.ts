// What only DataWeave 1.0 has: prefix operators, a fixed set of infix ones, and `when … otherwise`.
import { parseExpression, parseInfix } from './expression.ts';
import { type Scanner, WORD } from './scanner.ts';
import { type Expression, LEGACY_MODULE, type Name } from './tree.ts';
import { parseType } from './types.ts';

const PREFIX_OPERATORS = new Set(
  `abs avg camelize capitalize ceil dasherize flatten floor lower max min ordinalize pluralize round
   singularize sizeOf sqrt sum trim typeOf underscore unzip upper`.split(/\s+/),
);

const INFIX_OPERATORS = new Set(
  `.. contains distinctBy endsWith filter find groupBy joinBy map mapObject match matches mod orderBy pluck
   pow reduce replace scan splitBy startsWith to with zip`.split(/\s+/),
);

const TESTS = new Set(['==', '!=', '~=', '<', '<=', '>', '>=', 'and', 'or']);
const OPERAND_START = /(?!(?:when|unless|otherwise|as|is|and|or|default)\b)[\w$"'([{|]|-[\d(]/y;

export function seesLegacyInfix(operator: string): boolean {
  return INFIX_OPERATORS.has(operator);
}

export function isLegacyCall(node: Expression, operator: string): boolean {
  if (node.kind !== 'call' || node.callee.kind !== 'name') return false;
  return node.callee.module === LEGACY_MODULE && node.callee.name === operator;
}

export function legacyInfixCall(operator: Name, left: Expression, right: Expression): Expression {
  const { at } = operator;
  let name = operator.name === '..' ? 'to' : operator.name;
  // `a zip b zip c` gives triples.
  if (name === 'zip' && (isLegacyCall(left, 'zip') || isLegacyCall(left, 'zip again'))) name = 'zip again';
  const subject = (name === 'mapObject' || name === 'pluck') && selectsMany(left) ? asObject(left) : left;
  return { kind: 'call', at, callee: { ...operator, name, module: LEGACY_MODULE }, args: [subject, right] };
}

export function selectsMany(node: Expression): boolean {
  if (node.kind !== 'select') return false;
  return node.selector.kind === 'fields' || (node.selector.kind === 'field' && node.selector.deep === true);
}

function asObject(value: Expression): Expression {
  const { at } = value;
  return {
    kind: 'as',
    at,
    value,
    type: { kind: 'named', at, name: { kind: 'name', at, name: ':object' }, args: [] },
  };
}

export function parseLegacyPrimary(scanner: Scanner): Expression | undefined {
  const { at } = scanner;
  if (scanner.sees(':')) return { kind: 'type', at, type: parseType(scanner) };
  const name = scanner.peek(WORD) ?? '';
  const callee: Expression = { kind: 'name', at, name, module: LEGACY_MODULE };
  if (scanner.read(/(?:now|random)\b(?:\(\))?(?!\()/y)) return { kind: 'call', at, callee, args: [] };
  if (!PREFIX_OPERATORS.has(name)) return undefined;
  // With no operand after it, the word is a variable.
  if (!scanner.looksLike(() => scanner.take(name) && scanner.peek(OPERAND_START) !== undefined))
    return undefined;
  scanner.take(name);
  return applyPrefix(callee, parseInfix(scanner));
}

/** A prefix operator takes all that follows it, short of a comparison: `sizeOf a ++ b > 0`. */
function applyPrefix(callee: Expression, operand: Expression): Expression {
  if (operand.kind === 'binary' && TESTS.has(operand.operator)) {
    return { ...operand, left: applyPrefix(callee, operand.left) };
  }
  return { kind: 'call', at: callee.at, callee, args: [operand] };
}

export function parseLegacyConditional(scanner: Scanner, value: Expression): Expression {
  return scanner.inCaseHead ? value : parseLegacyGuard(scanner, value);
}

/** `value when condition`, with or without `otherwise`. */
export function parseLegacyGuard(scanner: Scanner, value: Expression): Expression {
  const { at } = scanner;
  const keyword = scanner.read(/(?:when|unless)\b/y);
  if (keyword === undefined) return value;
  const test = parseInfix(scanner);
  const condition: Expression = keyword === 'when' ? test : { kind: 'not', at, value: test };
  if (!scanner.take('otherwise')) return { kind: 'guarded', at, value, condition };
  const whenFalse = scanner.nested(() => parseExpression(scanner));
  return { kind: 'if', at, condition, whenTrue: value, whenFalse };
}
