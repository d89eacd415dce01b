// A WHERE clause as a test of records, with SOQL's rules on what may be compared with what.
import { Refusal } from './wire.mjs';

const ESCAPES = { n: '\n', r: '\r', t: '\t', b: '\b', f: '\f', '"': '"', "'": "'", '\\': '\\' };
const LITERALS_FOR = {
  int: ['INTEGER'],
  double: ['INTEGER', 'DECIMAL'],
  currency: ['INTEGER', 'DECIMAL'],
  boolean: ['BOOLEAN'],
  date: ['DATE', 'DATE_LITERAL'],
  datetime: ['DATETIME', 'DATE_LITERAL'],
};
const DAY_MS = 86_400_000;
const DAYS_FROM_TODAY = { YESTERDAY: -1, TODAY: 0, TOMORROW: 1 };
const COMPARISONS = {
  '=': (a, b) => a === b,
  '!=': (a, b) => a !== b,
  '<>': (a, b) => a !== b,
  '<': (a, b) => a !== null && a < b,
  '<=': (a, b) => a !== null && a <= b,
  '>': (a, b) => a !== null && a > b,
  '>=': (a, b) => a !== null && a >= b,
};

export const malformed = (message) => new Refusal(400, 'MALFORMED_QUERY', message);

/** A value in the form in which it is compared and sorted. Text ignores case. */
export function comparable({ type }, value) {
  if (value === null || value === undefined) return type === 'boolean' ? false : null;
  if (type === 'date' || type === 'datetime') return Date.parse(value);
  if (type === 'boolean') return `${value}`.toLowerCase() === 'true';
  return type in LITERALS_FOR ? Number(`${value}`) : value.toLowerCase();
}

/** `column(path)` gives `{field, read}`. */
export function compileWhere(where, column, now) {
  const tokens = [];
  for (let link = where; link; link = link.right) {
    const { openParen = 0, closeParen = 0, field } = link.left ?? {};
    tokens.push(...'('.repeat(openParen));
    if (field) tokens.push(comparison(link.left, column(field), now));
    tokens.push(...')'.repeat(closeParen));
    if (link.operator) tokens.push(link.operator);
  }
  return joined(tokens);
}

function joined(tokens) {
  const terms = [term(tokens)];
  const operator = tokens[0];
  while (tokens[0] === 'AND' || tokens[0] === 'OR') {
    if (tokens.shift() !== operator) throw malformed('AND and OR need parentheses to be mixed');
    terms.push(term(tokens));
  }
  if (operator === 'OR') return (record) => terms.some((test) => test(record));
  return (record) => terms.every((test) => test(record));
}

function term(tokens) {
  const token = tokens.shift();
  if (typeof token === 'function') return token;
  if (token === 'NOT') {
    const negated = term(tokens);
    return (record) => !negated(record);
  }
  if (token !== '(') throw malformed('The fake does not know this kind of condition');
  const inner = joined(tokens);
  tokens.shift();
  return inner;
}

function comparison({ operator, value, literalType }, { field, read }, now) {
  for (const type of [literalType].flat()) {
    if (type !== 'NULL' && !(LITERALS_FOR[field.type] ?? ['STRING']).includes(type))
      throw new Refusal(
        400,
        'INVALID_FIELD',
        `value of filter criterion for field '${field.name}' must be of type ${field.type}`,
      );
  }
  const actual = (record) => comparable(field, read(record));
  const literal = (text) =>
    text === 'NULL' ? null : comparable(field, text[0] === "'" ? unquoted(text) || null : text);
  if (operator === 'IN' || operator === 'NOT IN') {
    const members = new Set(value.map(literal));
    return (record) => members.has(actual(record)) === (operator === 'IN');
  }
  if (operator === 'LIKE') {
    const pattern = likePattern(value);
    return (record) => pattern.test(actual(record) ?? '');
  }
  const compare = COMPARISONS[operator];
  if (literalType === 'DATE_LITERAL') {
    if (!(value in DAYS_FROM_TODAY)) throw malformed(`The fake does not know ${value}`);
    const day = Math.floor(now / DAY_MS) + DAYS_FROM_TODAY[value];
    return (record) => compare(actual(record) && Math.floor(actual(record) / DAY_MS), day);
  }
  const wanted = literal(value);
  return (record) => compare(actual(record), wanted);
}

function unquoted(literal) {
  if (/[\n\r]/.test(literal)) throw malformed('A string cannot hold a line break');
  return literal.slice(1, -1).replace(/\\(.)/g, (_, letter) => {
    if (letter in ESCAPES) return ESCAPES[letter];
    throw malformed(`Invalid string literal: illegal character sequence '\\${letter}'`);
  });
}

function likePattern(literal) {
  const source = literal.slice(1, -1).replace(/\\?./gs, (piece) => {
    if (piece === '%' || piece === '_') return piece === '%' ? '.*' : '.';
    const character = piece.length === 2 ? (ESCAPES[piece[1]] ?? piece[1]) : piece;
    return character.replace(/[\\^$.*+?()[\]{}|]/, '\\$&');
  });
  return new RegExp(`^${source}$`, 'is');
}
