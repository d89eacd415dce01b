// Array and object literals.
import { parseExpression } from './expression.ts';
import { skipAnnotations } from './header.ts';
import { isLegacyCall, parseLegacyGuard } from './legacy.ts';
import { parseString, seesString } from './literals.ts';
import { parseUntil } from './primary.ts';
import { type Scanner, WORD } from './scanner.ts';
import {
  type Expression,
  type ExpressionOf,
  literal,
  type Member,
  type Name,
  type QualifiedName,
} from './tree.ts';

const KEY_END = /:(?!:)|@\(/y;
const PREFIX = /[A-Za-z_][\w-]*#(?=[A-Za-z_"'($])/y;
const KEY_NAME = { 1: /\w+(?:-\w+)*/y, 2: /\w+/y };
/** In 1.0, a colon after one of these words starts a type. */
const LEGACY_TYPE_AHEAD = /(?:not|typeOf)\s+:/y;

export function seesKeyEnd(scanner: Scanner): boolean {
  return !scanner.inCaseHead && scanner.peek(KEY_END) !== undefined;
}

/** Whether an unquoted key stands here. */
export function seesKey(scanner: Scanner): boolean {
  if (scanner.peek(PREFIX)) return true;
  if (scanner.version === 1 && scanner.peek(LEGACY_TYPE_AHEAD)) return false;
  if (!scanner.peek(WORD)) return false;
  return scanner.looksLike(
    () => scanner.read(KEY_NAME[scanner.version]) !== undefined && seesKeyEnd(scanner),
  );
}

export function parsePrefix(scanner: Scanner): Name | undefined {
  const { at } = scanner;
  const prefix = scanner.read(PREFIX);
  return prefix === undefined ? undefined : { kind: 'name', at, name: prefix.slice(0, -1) };
}

/** The name in a key or a selector: a word, a string or, after a prefix, an expression in brackets. */
export function parseQualifiedName(scanner: Scanner): QualifiedName {
  const prefix = parsePrefix(scanner);
  const { at } = scanner;
  if (seesString(scanner)) return { prefix, name: parseString(scanner) };
  if (prefix && scanner.take('(')) return { prefix, name: parseUntil(scanner, ')') };
  return { prefix, name: literal(at, scanner.read(KEY_NAME[scanner.version]) ?? scanner.expected('a key')) };
}

/** `key: value` with no braces. `name` is the key, if that has been read. */
export function parseBarePair(scanner: Scanner, name?: Expression): Expression {
  const at = name?.at ?? scanner.at;
  const member = parsePair(scanner, name ? { name } : parseQualifiedName(scanner));
  return { kind: 'object', at, members: [member], bare: true };
}

function parsePair(scanner: Scanner, name: QualifiedName): Member {
  const attributes = scanner.take('@(') ? scanner.nested(() => parseMembers(scanner, ')')) : undefined;
  scanner.expect(':');
  return { key: { ...name, attributes }, value: parseExpression(scanner) };
}

export function parseObject(scanner: Scanner): ExpressionOf<'object'> {
  const { at } = scanner;
  scanner.expect('{');
  return { kind: 'object', at, members: parseMembers(scanner, '}') };
}

function parseMembers(scanner: Scanner, close: string): Member[] {
  const groups = scanner.list(close, () => {
    const members = parseMember(scanner);
    return scanner.take('~') ? [...members, { value: parseExpression(scanner) }] : members;
  });
  return groups.flat();
}

export function parseMember(scanner: Scanner): Member[] {
  skipAnnotations(scanner);
  if (!scanner.take('(')) return [parsePair(scanner, parseQualifiedName(scanner))];
  const value = parseUntil(scanner, ')');
  if (seesKeyEnd(scanner)) return [parsePair(scanner, { name: value })];
  if (scanner.version === 1) return membersOf(parseLegacyGuard(scanner, value));
  if (!scanner.take('if')) return membersOf(value);
  return membersOf({ kind: 'guarded', at: value.at, value, condition: parseExpression(scanner) });
}

/** What an expression in brackets adds to the object around it. */
export function membersOf(node: Expression): Member[] {
  if (node.kind === 'object') return [...node.members];
  if (node.kind !== 'guarded') return [{ value: node }];
  const [only, ...others] = membersOf(node.value);
  const isSingle = only && others.length === 0 && !only.condition;
  return [{ ...(isSingle ? only : { value: node.value }), condition: node.condition }];
}

export function parseArray(scanner: Scanner): Expression {
  const { at } = scanner;
  scanner.expect('[');
  let rest: Expression | undefined;
  const items = scanner.list(']', () => {
    const item = parseExpression(scanner);
    if (scanner.take('~')) {
      rest = parseExpression(scanner);
      if (!scanner.sees(']')) scanner.expected('`]`');
    }
    return item;
  });
  // In 1.0, `[1..3]` is the range itself.
  return items.length === 1 && isLegacyCall(items[0]!, 'to') ? items[0]! : { kind: 'array', at, items, rest };
}
