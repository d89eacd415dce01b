// The cases of `match` and `update`.
import { parseExpression, parseInfix, parseUnary } from './expression.ts';
import { type Scanner, WORD } from './scanner.ts';
import { parseSelector } from './selectors.ts';
import type { Expression, MatchCase, Pattern, Selector, UpdateCase } from './tree.ts';
import { parseType } from './types.ts';

const ANY: Pattern = { kind: 'any' };
const NOT_A_CASE_NAME = new Set(['is', 'matches', 'true', 'false', 'null']);

export function seesCases(scanner: Scanner): boolean {
  if (scanner.version === 1) return scanner.sees('{');
  return scanner.looksLike(() => scanner.take('{') && (scanner.sees('case') || scanner.sees('else')));
}

function parseCases<T>(scanner: Scanner, parseCase: () => T): T[] {
  scanner.expect('{');
  const cases: T[] = [];
  while (!scanner.take('}')) {
    cases.push(scanner.enclosed(parseCase));
    scanner.take(',');
  }
  return cases;
}

export function parseMatchCases(scanner: Scanner): MatchCase[] {
  return parseCases(scanner, () => {
    const head = scanner.withCaseHead(true, () => parseCaseHead(scanner));
    return { ...head, body: parseCaseBody(scanner) };
  });
}

function parseCaseBody(scanner: Scanner): Expression {
  scanner.expect('->');
  return parseExpression(scanner);
}

function parseCaseHead(scanner: Scanner): Omit<MatchCase, 'body'> {
  if (scanner.take(scanner.version === 1 ? 'default' : 'else'))
    return { pattern: ANY, name: scanner.read(WORD) };
  if (scanner.version === 2) scanner.expect('case');
  const name = seesCaseName(scanner) ? scanner.word() : undefined;
  const guardWord = scanner.version === 1 ? 'when' : 'if';
  const isPlain = name !== undefined && (scanner.sees(guardWord) || scanner.sees('->'));
  if (name !== undefined) scanner.take(':');
  const pattern = isPlain ? ANY : parsePattern(scanner);
  return { pattern, name, guard: scanner.take(guardWord) ? parseInfix(scanner) : undefined };
}

function seesCaseName(scanner: Scanner): boolean {
  return scanner.looksLike(() => {
    const word = scanner.read(WORD);
    if (word === undefined || NOT_A_CASE_NAME.has(word)) return false;
    return scanner.peek(/:(?!:)|(?:is|matches|if|when)\b/y) !== undefined;
  });
}

function parsePattern(scanner: Scanner): Pattern {
  if (scanner.take('is') || scanner.sees(':')) return { kind: 'type', type: parseType(scanner) };
  if (scanner.take('matches') || (scanner.version === 1 && scanner.sees('/'))) {
    return { kind: 'regex', value: parseUnary(scanner) };
  }
  return (
    scanner.guess('pattern', () => parseStructure(scanner)) ?? { kind: 'equal', value: parseInfix(scanner) }
  );
}

function parseStructure(scanner: Scanner): Pattern | undefined {
  const wordBefore = (piece: string): string => {
    const word = scanner.word();
    scanner.expect(piece);
    return word;
  };
  if (scanner.take('[')) {
    return scanner.take(']') ? { kind: 'emptyArray' } : { kind: 'array', names: ['~', ']'].map(wordBefore) };
  }
  if (!scanner.take('{')) return undefined;
  return scanner.take('}')
    ? { kind: 'emptyObject' }
    : { kind: 'object', names: [':', '~', '}'].map(wordBefore) };
}

export function parseUpdateCases(scanner: Scanner): UpdateCase[] {
  return parseCases(scanner, () => {
    scanner.expect('case');
    const names = parseUpdateNames(scanner);
    const path: Selector[] = [];
    let upsert = false;
    for (let step = parseSelector(scanner); step; step = parseSelector(scanner)) {
      path.push(step);
      upsert = scanner.take('!') || upsert;
    }
    if (path.length === 0) scanner.expected('a selector such as `.name`');
    const guard = scanner.take('if') ? scanner.withCaseHead(true, () => parseInfix(scanner)) : undefined;
    return { names, path, upsert, guard, body: parseCaseBody(scanner) };
  });
}

function parseUpdateNames(scanner: Scanner): string[] {
  if (scanner.sees('.') || scanner.sees('[')) return ['$', '$$'];
  const names = scanner.take('(') ? scanner.list(')', () => scanner.word()) : [scanner.word()];
  scanner.expect('at');
  return names;
}
