import { parseObject, parsePrefix } from './collections.ts';
import { skipAnnotations } from './header.ts';
import { parseLiteral, parseString, seesString } from './literals.ts';
import type { Scanner } from './scanner.ts';
import { constantText, type FieldTypeNode, type TypeNode } from './tree.ts';

const OBJECT_ENDS: Readonly<Record<string, string>> = { '{-|': '|-}', '{-': '-}', '{|': '|}', '{': '}' };
const UNION = /\|(?!-?\})/y;

export function parseType(scanner: Scanner): TypeNode {
  return scanner.nested(() => {
    const intersection = (): TypeNode =>
      parseJoined(scanner, 'intersection', /&/y, () => parseRefined(scanner));
    return parseJoined(scanner, 'union', UNION, intersection);
  });
}

function parseJoined(
  scanner: Scanner,
  kind: 'union' | 'intersection',
  joiner: RegExp,
  parseMember: () => TypeNode,
): TypeNode {
  const { at } = scanner;
  const members = [parseMember()];
  while (scanner.read(joiner)) members.push(parseMember());
  return members.length === 1 ? members[0]! : { kind, at, members };
}

/** A type with any selections and schema after it. */
function parseRefined(scanner: Scanner): TypeNode {
  skipAnnotations(scanner);
  const { at } = scanner;
  let type = parseBasic(scanner);
  while (scanner.version === 2 && scanner.isAdjacent && scanner.read(/\.(?=[A-Za-z"'])/y)) {
    type = { kind: 'field', at, of: type, prefix: parsePrefix(scanner), name: parseFieldName(scanner) };
  }
  scanner.read(/<~(?=\s*\{)/y);
  return scanner.sees('{') ? { kind: 'schema', at, of: type, schema: parseObject(scanner) } : type;
}

function parseBasic(scanner: Scanner): TypeNode {
  const { at } = scanner;
  if (scanner.version === 1) {
    scanner.expect(':');
    return { kind: 'named', at, name: { kind: 'name', at, name: `:${scanner.word('a type')}` }, args: [] };
  }
  const open = scanner.read(/\{-?\|?/y);
  if (open) {
    const fields = scanner.list(OBJECT_ENDS[open]!, () => parseField(scanner));
    return { kind: 'object', at, fields, closed: open.includes('|') };
  }
  if (scanner.take('(')) return parseFunctionOrGroup(scanner, at);
  if (scanner.take('?')) return { kind: 'named', at, name: { kind: 'name', at, name: 'Any' }, args: [] };
  const value = parseLiteral(scanner);
  if (value?.kind === 'literal') return { kind: 'literal', at, value: value.value };
  if (value) scanner.fail('A type cannot hold an interpolated string', at);
  const name = scanner.name('a type');
  const args = scanner.sees('<') ? scanner.guess('arguments', () => parseTypeArguments(scanner)) : undefined;
  return { kind: 'named', at, name, args: args ?? [] };
}

function parseFunctionOrGroup(scanner: Scanner, at: number): TypeNode {
  const parameters = scanner.list(')', () => {
    const label = scanner.read(/\w+\s*\??\s*:(?!:)/y);
    return { type: parseType(scanner), optional: label?.includes('?') ?? false };
  });
  const isGroup = parameters.length === 1 && (scanner.inCaseHead || !scanner.sees('->'));
  if (isGroup) return parameters[0]!.type;
  scanner.expect('->');
  return { kind: 'function', at, parameters, result: parseType(scanner) };
}

function parseFieldName(scanner: Scanner): string {
  if (!seesString(scanner)) return scanner.word('a key');
  return constantText(parseString(scanner)) ?? scanner.fail('A type cannot hold an interpolated string');
}

function parseField(scanner: Scanner): FieldTypeNode {
  skipAnnotations(scanner);
  const prefix = parsePrefix(scanner);
  const name = scanner.sees('(') ? void parseType(scanner) : parseFieldName(scanner);
  let marks = scanner.read(/\*?\s*\??/y)!;
  const attributes = scanner.take('@(')
    ? scanner.nested(() => scanner.list(')', () => parseField(scanner)))
    : [];
  marks += scanner.read(/\*?\s*\??/y);
  scanner.expect(':');
  return {
    name: name === '_' ? undefined : name,
    prefix,
    attributes,
    required: !marks.includes('?'),
    repeated: marks.includes('*'),
    type: parseType(scanner),
  };
}

export function parseTypeArguments(scanner: Scanner): TypeNode[] {
  scanner.expect('<');
  return scanner.list('>', () => parseType(scanner));
}

/** The names in `<T, U <: Bound>`, if that stands here. Bounds matter only to a type checker. */
export function parseTypeParameters(scanner: Scanner): string[] {
  if (!scanner.take('<')) return [];
  return scanner.list('>', () => {
    const name = scanner.word('a type parameter');
    if (scanner.take('<:')) parseType(scanner);
    return name;
  });
}
