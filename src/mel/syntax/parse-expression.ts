import { parsePrimary } from './parse-primary.ts';
import type { Tokens } from './tokens.ts';
import type { Assignment, Expr } from './tree.ts';

/** From the loosest to the tightest. */
const OPERATOR_LEVELS = [
  ['or', '||'],
  ['and', '&&'],
  ['|'],
  ['^'],
  ['&'],
  ['==', '!='],
  ['<', '>', '<=', '>=', '~=', 'contains', 'is', 'instanceof', 'strsim', 'soundslike'],
  ['<<', '>>', '>>>'],
  ['+', '-', '#'],
  ['*', '/', '%'],
  ['**'],
];
const PRECEDENCE = new Map(OPERATOR_LEVELS.flatMap((level, rank) => level.map((text) => [text, rank])));
const ASSIGNMENTS = new Set(['=', '+=', '-=', '*=', '/=', '%=']);
const CAST_TYPE = /^(?:int|long|short|byte|char|float|double|boolean|(?:[a-z]\w*\.)*[A-Z][\w$]*)(?:\[\])*$/;

export function parseExpression(tokens: Tokens): Expr {
  return tokens.nested(() => {
    const left = parseBinary(tokens, 0);
    const { text, at } = tokens.peek();
    if (tokens.accept('?')) {
      const whenTrue = parseExpression(tokens);
      tokens.expect(':');
      return { kind: 'conditional', at, test: left, whenTrue, whenFalse: parseExpression(tokens) };
    }
    if (!ASSIGNMENTS.has(text)) return left;
    tokens.next();
    const right = parseExpression(tokens);
    return assignment(tokens, left, text === '=' ? right : binary(text[0]!, left, right, at), false);
  });
}

export function parseArguments(tokens: Tokens): Expr[] {
  tokens.expect('(');
  return tokens.listUntil(')', () => parseExpression(tokens));
}

function parseBinary(tokens: Tokens, loosest: number): Expr {
  let left = parseUnary(tokens);
  for (;;) {
    const { text, at } = tokens.peek();
    const rank = PRECEDENCE.get(text);
    if (rank === undefined || rank < loosest) return left;
    tokens.next();
    tokens.deepen();
    if (text === 'is' || text === 'instanceof') {
      const type = tokens.accept('null') ? 'NullPayload' : tokens.type();
      if (type === undefined) throw tokens.unexpected('the name of a class');
      left = { kind: 'instanceOf', at, operand: left, type };
    } else {
      const right = tokens.nested(() => parseBinary(tokens, rank + 1));
      left = binary(text, left, right, at);
    }
  }
}

function parseUnary(tokens: Tokens): Expr {
  return tokens.nested(() => {
    const { text, at } = tokens.peek();
    if (tokens.accept('++') || tokens.accept('--')) return stepped(tokens, parseUnary(tokens), text, false);
    if (['!', '-', '+', '~'].some((symbol) => tokens.accept(symbol))) {
      return { kind: 'unary', at, operator: text, operand: parseUnary(tokens) };
    }
    if (tokens.accept('isdef')) {
      const bracketed = tokens.accept('(');
      const name = tokens.name();
      if (bracketed) tokens.expect(')');
      return { kind: 'isDefined', at, name };
    }
    const type = tokens.attempt(() => parseCastType(tokens));
    return type ? { kind: 'cast', at, type, operand: parseUnary(tokens) } : parseChain(tokens);
  });
}

function parseCastType(tokens: Tokens): string | undefined {
  const type = tokens.accept('(') ? tokens.type() : undefined;
  if (type === undefined || !CAST_TYPE.test(type) || !tokens.accept(')')) return undefined;
  const { kind } = tokens.peek();
  const operandFollows =
    tokens.seesName() || tokens.sees('(') || tokens.sees('new') || kind === 'string' || kind === 'number';
  return operandFollows ? type : undefined;
}

function parseChain(tokens: Tokens): Expr {
  let target = parsePrimary(tokens);
  let nullSafe = target.kind === 'name' && target.nullSafe;
  for (; ; tokens.deepen()) {
    const { text, at, startsLine } = tokens.peek();
    if (tokens.accept('.') || tokens.accept('.?')) {
      nullSafe ||= text === '.?';
      target = tokens.sees('[') ? target : parseMember(tokens, target, nullSafe);
    } else if (!startsLine && tokens.accept('[')) {
      target = { kind: 'index', at, target, index: parseExpression(tokens), nullSafe };
      tokens.expect(']');
    } else if (!startsLine && (tokens.accept('++') || tokens.accept('--'))) {
      return stepped(tokens, target, text, true);
    } else return target;
  }
}

function parseMember(tokens: Tokens, target: Expr, nullSafe: boolean): Expr {
  const { kind, text, value, at } = tokens.peek();
  if (kind !== 'word' && kind !== 'string') throw tokens.unexpected('the name of a property or method');
  tokens.next();
  if (kind === 'string') return { kind: 'member', at, target, name: value as string, nullSafe };
  if (!tokens.sees('(')) return { kind: 'member', at, target, name: text, nullSafe };
  return { kind: 'method', at, target, name: text, args: parseArguments(tokens), nullSafe };
}

function stepped(tokens: Tokens, target: Expr, operator: string, yieldsOld: boolean): Expr {
  const { at } = target;
  const step: Expr = { kind: 'literal', at, value: operator === '++' ? -1 : 1 };
  // Subtraction, so that a number held as text is counted on, not appended to.
  return assignment(tokens, target, binary('-', target, step, at), yieldsOld);
}

function assignment(tokens: Tokens, target: Expr, value: Expr, yieldsOld: boolean): Assignment {
  if (target.kind !== 'name' && target.kind !== 'member' && target.kind !== 'index') {
    throw tokens.error('Only a variable, property or item can be assigned to', target.at);
  }
  return { kind: 'assign', at: target.at, target, value, yieldsOld };
}

function binary(operator: string, left: Expr, right: Expr, at: number): Expr {
  return { kind: 'binary', at, operator: operator === 'and' ? '&&' : operator, left, right };
}
