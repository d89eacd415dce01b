// JMS message selectors: a part of SQL-92 over headers and properties, in which null stands for "unknown".
import { add, compareNumbers, divide, multiply, subtract } from '../../values/arithmetic.ts';
import { DataError } from '../../values/data-error.ts';
import { type DwNumber, fromBigInt, isNumber, parseNumber } from '../../values/decimal.ts';
import { untag } from '../../values/tagged.ts';
import type { Value } from '../../values/value.ts';
import type { JmsMessage } from './message.ts';

type Term = (message: JmsMessage) => Value;
type Arithmetic = (left: DwNumber, right: DwNumber) => DwNumber | null;

const MAX_TOKENS = 5000;
const MAX_NESTING = 100;
const TOKEN =
  /\s*('(?:[^']|'')*'|0[xX][\da-fA-F]+[lL]?|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?[lLfFdD]?|[\p{L}_$][\p{L}\p{N}_$]*|<>|<=|>=|[-+*/=<>(),])/uy;
const KEYWORD = /^(NOT|AND|OR|BETWEEN|LIKE|IN|IS|ESCAPE|NULL|TRUE|FALSE)$/i;

const HEADERS = new Map<string, Term>([
  ['JMSDeliveryMode', ({ isPersistent }) => (isPersistent ? 'PERSISTENT' : 'NON_PERSISTENT')],
  ['JMSPriority', ({ priority }) => priority],
  ['JMSMessageID', ({ id }) => id],
  ['JMSTimestamp', ({ timestamp }) => timestamp],
  ['JMSExpiration', ({ expiration }) => expiration],
  ['JMSCorrelationID', ({ correlationId }) => correlationId ?? null],
  ['JMSType', ({ type }) => type ?? null],
]);

const COMPARISONS = new Map<string, (order: number) => boolean>([
  ['=', (order) => order === 0],
  ['<>', (order) => order !== 0],
  ['<', (order) => order < 0],
  ['<=', (order) => order <= 0],
  ['>', (order) => order > 0],
  ['>=', (order) => order >= 0],
]);

const SUMS = new Map<string, Arithmetic>([
  ['+', add],
  ['-', subtract],
]);
const PRODUCTS = new Map<string, Arithmetic>([
  ['*', multiply],
  ['/', (left, right) => (compareNumbers(right, 0) === 0 ? null : divide(left, right))],
]);

/** Throws a `DataError` that says where the selector goes wrong. */
export function compileSelector(text: string): (message: JmsMessage) => boolean {
  const term = new Parser(text).whole();
  return (message) => term(message) === true;
}

class Parser {
  private readonly text: string;
  private readonly tokens: string[] = [];
  private position = 0;
  private depth = 0;

  constructor(text: string) {
    this.text = text;
    const source = text.trimEnd();
    for (let offset = 0; offset < source.length; offset = TOKEN.lastIndex) {
      TOKEN.lastIndex = offset;
      const token = TOKEN.exec(source)?.[1];
      if (token === undefined) {
        throw this.invalid(`it cannot be read from "${source.slice(offset).trim().slice(0, 20)}"`);
      }
      if (this.tokens.push(KEYWORD.test(token) ? token.toUpperCase() : token) > MAX_TOKENS) {
        throw this.invalid(`it has more than ${MAX_TOKENS} tokens`);
      }
    }
  }

  whole(): Term {
    const term = this.disjunction();
    if (this.position < this.tokens.length) throw this.unexpected('its end');
    return term;
  }

  private disjunction(): Term {
    const terms = [this.conjunction()];
    while (this.accept('OR')) terms.push(this.conjunction());
    return junction(terms, true);
  }

  private conjunction(): Term {
    const terms = [this.negation()];
    while (this.accept('AND')) terms.push(this.negation());
    return junction(terms, false);
  }

  private negation(): Term {
    return this.accept('NOT') ? not(this.nested(() => this.negation())) : this.predicate();
  }

  private predicate(): Term {
    const left = this.sum();
    const operator = this.tokens[this.position] ?? '';
    if (COMPARISONS.has(operator) && this.accept(operator)) return comparison(left, operator, this.sum());
    if (this.accept('IS')) {
      const wantsNull = !this.accept('NOT');
      this.expect('NULL');
      return (message) => (left(message) === null) === wantsNull;
    }
    if (!this.accept('NOT')) return this.membership(left) ?? left;
    const test = this.membership(left);
    if (!test) throw this.unexpected('BETWEEN, IN or LIKE');
    return not(test);
  }

  private membership(left: Term): Term | undefined {
    if (this.accept('BETWEEN')) {
      const low = this.sum();
      this.expect('AND');
      return junction([comparison(left, '>=', low), comparison(left, '<=', this.sum())], false);
    }
    if (this.accept('IN')) {
      this.expect('(');
      const choices = new Set([this.string()]);
      while (this.accept(',')) choices.add(this.string());
      this.expect(')');
      return textTest(left, (value) => choices.has(value));
    }
    if (!this.accept('LIKE')) return undefined;
    const pattern = this.string();
    const escapeWith = this.accept('ESCAPE') ? this.string() : undefined;
    if (escapeWith !== undefined && escapeWith.length !== 1) throw this.invalid('ESCAPE takes one character');
    return textTest(left, like(pattern, escapeWith));
  }

  private sum(): Term {
    return this.arithmetic(SUMS, () => this.arithmetic(PRODUCTS, () => this.operand()));
  }

  private arithmetic(operators: ReadonlyMap<string, Arithmetic>, operand: () => Term): Term {
    let term = operand();
    for (;;) {
      const operate = operators.get(this.tokens[this.position] ?? '');
      if (!operate) return term;
      this.position++;
      term = calculation(term, operate, operand());
    }
  }

  private operand(): Term {
    const token = this.tokens[this.position] ?? '';
    if (SUMS.has(token) && this.accept(token)) {
      return calculation(
        () => 0,
        SUMS.get(token)!,
        this.nested(() => this.operand()),
      );
    }
    if (this.accept('(')) {
      const term = this.nested(() => this.disjunction());
      this.expect(')');
      return term;
    }
    if (token.startsWith("'")) return literal(this.string());
    if (this.accept('TRUE') || this.accept('FALSE')) return literal(token === 'TRUE');
    if (this.accept('NULL')) return literal(null);
    if (/^[\d.]/.test(token) && this.accept(token)) return literal(numberIn(token));
    if (!/^[\p{L}_$]/u.test(token) || KEYWORD.test(token)) throw this.unexpected('a name or a value');
    this.position++;
    return HEADERS.get(token) ?? (({ properties }) => untag(properties.get(token) ?? null));
  }

  private nested(parse: () => Term): Term {
    if (++this.depth > MAX_NESTING) throw this.invalid(`it is nested more than ${MAX_NESTING} deep`);
    const term = parse();
    this.depth--;
    return term;
  }

  private string(): string {
    const token = this.tokens[this.position];
    if (!token?.startsWith("'")) throw this.unexpected('text in single quotes');
    this.position++;
    return token.slice(1, -1).replaceAll("''", "'");
  }

  private accept(token: string): boolean {
    const found = this.tokens[this.position] === token;
    if (found) this.position++;
    return found;
  }

  private expect(token: string): void {
    if (!this.accept(token)) throw this.unexpected(token);
  }

  private unexpected(wanted: string): DataError {
    const token = this.tokens[this.position];
    return this.invalid(`${token === undefined ? 'it ends' : `it has ${token}`} where ${wanted} should be`);
  }

  private invalid(reason: string): DataError {
    return new DataError(`The selector "${this.text.slice(0, 200)}" is not valid: ${reason}`);
  }
}

function literal(value: Value): Term {
  return () => value;
}

/** As Java writes numbers, so with hexadecimal, octal and a suffix for the type. */
function numberIn(token: string): DwNumber {
  const whole = token.replace(/[lL]$/, '');
  if (/^0x/i.test(whole)) return fromBigInt(BigInt(whole));
  if (/^0[0-7]+$/.test(whole)) return fromBigInt(BigInt(`0o${whole}`));
  return parseNumber(whole.replace(/[fd]$/i, ''))!;
}

function not(term: Term): Term {
  return (message) => {
    const value = term(message);
    return typeof value === 'boolean' ? !value : null;
  };
}

/** OR if `decisive` is true, and AND if it is false. */
function junction(terms: readonly Term[], decisive: boolean): Term {
  if (terms.length === 1) return terms[0]!;
  return (message) => {
    let result: boolean | null = !decisive;
    for (const term of terms) {
      const value = term(message);
      if (value === decisive) return decisive;
      if (typeof value !== 'boolean') result = null;
    }
    return result;
  };
}

function comparison(left: Term, operator: string, right: Term): Term {
  const holds = COMPARISONS.get(operator)!;
  const isEquality = operator === '=' || operator === '<>';
  return (message) => {
    const [a, b] = [left(message), right(message)];
    if (a === null || b === null) return null;
    if (isNumber(a) && isNumber(b)) return holds(compareNumbers(a, b));
    if (typeof a === 'string' && typeof b === 'string') return holds(a < b ? -1 : Number(a > b));
    return isEquality && holds(a === b ? 0 : 1);
  };
}

function calculation(left: Term, operate: Arithmetic, right: Term): Term {
  return (message) => {
    const [a, b] = [left(message), right(message)];
    return isNumber(a) && isNumber(b) ? operate(a, b) : null;
  };
}

function textTest(term: Term, test: (value: string) => boolean): Term {
  return (message) => {
    const value = term(message);
    return value === null ? null : typeof value === 'string' && test(value);
  };
}

/** Finds the stretches between `%` one after another, so that no pattern can make it backtrack. */
function like(pattern: string, escapeWith: string | undefined): (value: string) => boolean {
  const stretches = [''];
  for (let index = 0; index < pattern.length; index++) {
    const isEscaped = pattern[index] === escapeWith && index + 1 < pattern.length;
    if (isEscaped) index++;
    const unit = `\\u${pattern.charCodeAt(index).toString(16).padStart(4, '0')}`;
    if (!isEscaped && pattern[index] === '%') stretches.push('');
    else stretches.push(stretches.pop() + (!isEscaped && pattern[index] === '_' ? '.' : unit));
  }
  const last = stretches.length - 1;
  const searches = stretches.map(
    (stretch, index) => new RegExp(index === last ? `${stretch}$` : stretch, index === 0 ? 'sy' : 'sg'),
  );
  return (value) => {
    let offset = 0;
    return searches.every((search) => {
      search.lastIndex = offset;
      const found = search.test(value);
      offset = search.lastIndex;
      return found;
    });
  };
}
