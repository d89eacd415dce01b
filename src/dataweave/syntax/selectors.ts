// What may follow a value: selectors and the arguments of a call.
import { parsePrefix, parseQualifiedName } from './collections.ts';
import { parseExpression } from './expression.ts';
import { parseUntil } from './primary.ts';
import type { Scanner } from './scanner.ts';
import { type Expression, literal, type NamedSelector, type Selector } from './tree.ts';
import { parseTypeArguments } from './types.ts';

const MARKER = /\*@|[*&@^]/y;
const NAME_START = /[\w"'`]/y;
const BARE_NAME = /[A-Za-z]\w*(?=\s*\])/y;
const KINDS: Readonly<Record<string, NamedSelector>> = {
  '': 'field',
  '*': 'fields',
  '&': 'pairs',
  '@': 'attribute',
  '*@': 'attributes',
  '^': 'metadata',
};

export function parseSelectors(scanner: Scanner, start: Expression): Expression {
  let target = start;
  for (;;) {
    const { at } = scanner;
    if (takeCallStart(scanner, target)) {
      const args = scanner.list(')', () => parseExpression(scanner));
      target = { kind: 'call', at: target.at, callee: target, args };
      continue;
    }
    const selector = seesLegacyRange(scanner, target) ? undefined : parseSelector(scanner);
    if (selector === undefined) return target;
    const check = scanner.read(/\?|!(?!=)/y) as '?' | '!' | undefined;
    target = { kind: 'select', at, target, selector, check };
  }
}

function takeCallStart(scanner: Scanner, target: Expression): boolean {
  if (target.kind === 'literal' || target.kind === 'object') return false;
  if (target.kind === 'name' && scanner.isAdjacent && scanner.sees('<')) {
    const isGeneric = scanner.guess(
      'call',
      () => (parseTypeArguments(scanner) && scanner.take('(')) || undefined,
    );
    return isGeneric === true;
  }
  return (target.kind === 'name' || !scanner.isOnNewLine) && scanner.take('(');
}

function seesLegacyRange(scanner: Scanner, target: Expression): boolean {
  if (scanner.version === 2 || !scanner.sees('..')) return false;
  return target.kind === 'literal' || scanner.peek(/\.\.\s*(?:[-\d($]|sizeOf\b)/y) !== undefined;
}

export function parseSelector(scanner: Scanner): Selector | undefined {
  if (scanner.take('..')) {
    const isNamed = scanner.isAdjacent && (scanner.peek(MARKER) ?? scanner.peek(NAME_START));
    return isNamed ? parseNamedSelector(scanner, true) : { kind: 'descendants' };
  }
  if (scanner.take('.') && !scanner.sees('[')) {
    return scanner.take('#') ? { kind: 'namespace' } : parseNamedSelector(scanner, false);
  }
  return scanner.take('[') ? parseBracketSelector(scanner) : undefined;
}

function parseNamedSelector(scanner: Scanner, deep: boolean): Selector {
  const marker = scanner.read(MARKER) ?? '';
  const isNamed = marker === '' || (scanner.isAdjacent && scanner.peek(NAME_START));
  return { kind: KINDS[marker]!, key: isNamed ? parseQualifiedName(scanner) : undefined, deep };
}

function parseBracketSelector(scanner: Scanner): Selector {
  if (scanner.take('?')) return { kind: 'filter', condition: parseUntil(scanner, ']') };
  const marker = scanner.read(MARKER) ?? '';
  const prefix = parsePrefix(scanner);
  const { at } = scanner;
  const word = marker || prefix ? scanner.read(BARE_NAME) : undefined;
  const name = word === undefined ? scanner.enclosed(() => parseExpression(scanner)) : literal(at, word);
  scanner.expect(']');
  return marker || prefix ? { kind: KINDS[marker]!, key: { prefix, name } } : { kind: 'index', index: name };
}
