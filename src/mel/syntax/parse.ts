import type { Source } from '../../dataweave/syntax/source.ts';
import { parseExpression } from './parse-expression.ts';
import { Tokens } from './tokens.ts';
import type { Expr, Statement } from './tree.ts';

/** Statements of Java or Groovy that MEL does not have. */
const FOREIGN_STATEMENTS = new Set(['try', 'throw', 'switch', 'break', 'continue', 'class']);

export function parse(source: Source): Statement[] {
  return parseStatements(new Tokens(source), '');
}

/** Up to `close`, which is empty for the end of the text. */
function parseStatements(tokens: Tokens, close: string): Statement[] {
  const statements: Statement[] = [];
  while (!tokens.accept(close)) {
    if (tokens.peek().kind === 'end') throw tokens.unexpected(`"${close}"`);
    if (!tokens.accept(';')) statements.push(...parseStatement(tokens));
  }
  return statements;
}

function parseStatement(tokens: Tokens): Statement[] {
  return tokens.nested(() => {
    const { text, at } = tokens.peek();
    if (FOREIGN_STATEMENTS.has(text) && !tokens.sees('.', 1)) throw tokens.error(`MEL has no "${text}"`);
    const compound = parseCompound(tokens, at);
    if (compound) return compound;
    const statements = parseSimple(tokens, at);
    const { kind, startsLine } = tokens.peek();
    // XML turns the line breaks of an attribute into spaces, so only element text can do without semicolons.
    const ended =
      tokens.accept(';') || tokens.sees('}') || tokens.sees('else') || kind === 'end' || startsLine;
    if (!ended) throw tokens.unexpected('an operator or ";"');
    return statements;
  });
}

function parseCompound(tokens: Tokens, at: number): Statement[] | undefined {
  const { text } = tokens.peek();
  if (tokens.accept('if')) {
    const test = parseTest(tokens);
    const whenTrue = parseBlock(tokens);
    if (tokens.sees(';') && tokens.sees('else', 1)) tokens.next();
    return [{ kind: 'if', at, test, whenTrue, whenFalse: tokens.accept('else') ? parseBlock(tokens) : [] }];
  }
  if ((text === 'def' || text === 'function') && tokens.seesName(1) && !tokens.sees('=', 2)) {
    tokens.next();
    const name = tokens.name();
    const parameters = tokens.accept('(') ? tokens.listUntil(')', () => parseVariable(tokens)) : [];
    return [{ kind: 'def', at, name, parameters, body: parseBlock(tokens) }];
  }
  if (text === 'do' && tokens.sees('{', 1)) {
    tokens.next();
    const body = parseBlock(tokens);
    return [{ kind: 'loop', at, body, test: parseLoopTest(tokens), step: [], testsFirst: false }];
  }
  if (!tokens.sees('(', 1)) return undefined;
  if (tokens.accept('for') || tokens.accept('foreach')) return parseFor(tokens, at);
  if (text !== 'while' && text !== 'until') return undefined;
  return [
    { kind: 'loop', at, test: parseLoopTest(tokens), body: parseBlock(tokens), step: [], testsFirst: true },
  ];
}

function parseSimple(tokens: Tokens, at: number): Statement[] {
  if (tokens.accept('return')) {
    const bare = tokens.sees(';') || tokens.sees('}') || tokens.peek().kind === 'end';
    return [{ kind: 'return', at, value: bare ? undefined : parseExpression(tokens) }];
  }
  if (tokens.sees('import') && tokens.seesName(1)) {
    tokens.next();
    const type = tokens.type()!;
    if (!tokens.accept('.')) return [{ kind: 'import', at, type }];
    tokens.expect('*');
    return [{ kind: 'import', at, type: `${type}.*` }];
  }
  const type = tokens.attempt(() => parseDeclaredType(tokens));
  if (type === undefined) return [{ kind: 'expression', at, expression: parseExpression(tokens) }];
  const declarations: Statement[] = [];
  do {
    const name = tokens.name();
    const value = tokens.accept('=') ? parseExpression(tokens) : undefined;
    declarations.push({ kind: 'declare', at, name, type, value });
  } while (tokens.accept(','));
  return declarations;
}

/** The type before a variable's name; `var` and `def` count as types. */
function parseDeclaredType(tokens: Tokens): string | undefined {
  tokens.accept('final');
  const type = tokens.type();
  const named = tokens.seesName() && !tokens.peek().startsLine;
  const follower = tokens.peek(1).text;
  return named && ['=', ';', ',', ':', ')'].includes(follower) ? type : undefined;
}

function parseVariable(tokens: Tokens): string {
  tokens.attempt(() => parseDeclaredType(tokens));
  return tokens.name();
}

function parseFor(tokens: Tokens, at: number): Statement[] {
  tokens.expect('(');
  const name = tokens.attempt(() => {
    const variable = tokens.seesName() ? parseVariable(tokens) : undefined;
    return tokens.accept(':') ? variable : undefined;
  });
  if (name !== undefined) {
    const source = parseExpression(tokens);
    tokens.expect(')');
    return [{ kind: 'each', at, name, source, body: parseBlock(tokens) }];
  }
  const start = tokens.sees(';') ? [] : parseSimple(tokens, at);
  tokens.expect(';');
  const test = tokens.sees(';') ? undefined : parseExpression(tokens);
  tokens.expect(';');
  const step = tokens.listUntil(')', () => parseExpression(tokens));
  return [...start, { kind: 'loop', at, test, step, body: parseBlock(tokens), testsFirst: true }];
}

function parseLoopTest(tokens: Tokens): Expr {
  const { at } = tokens.peek();
  if (tokens.accept('until')) return { kind: 'unary', at, operator: '!', operand: parseTest(tokens) };
  tokens.expect('while');
  return parseTest(tokens);
}

function parseTest(tokens: Tokens): Expr {
  tokens.expect('(');
  const test = parseExpression(tokens);
  tokens.expect(')');
  return test;
}

function parseBlock(tokens: Tokens): Statement[] {
  return tokens.accept('{') ? parseStatements(tokens, '}') : parseStatement(tokens);
}
