/** `quoted` is a string or a quoted name. `expression` is Mule 3's `#[…]`. */
type TokenKind = 'space' | 'comment' | 'quoted' | 'parameter' | 'expression' | 'word' | 'symbol';

export interface Token {
  readonly kind: TokenKind;
  readonly text: string;
}

/** The ways in which databases differ over what is a quote or a comment. */
export interface Syntax {
  /** MySQL: a backslash escapes in strings, `#` starts a comment, and `--` does only before a space. */
  readonly mysqlStyle?: boolean;
  /** PostgreSQL: `$tag$…$tag$` and `E'…'`. */
  readonly dollarQuotes?: boolean;
  /** Oracle: `q'[…]'`, and blocks that declare before they begin. */
  readonly plSql?: boolean;
  readonly bracketNames?: boolean;
  readonly nestedComments?: boolean;
}

const SPACE = /\s+/y;
const WORD = /[\p{L}\p{N}_@][\p{L}\p{N}_$@]*/uy;
/** Digits make a name only where they cannot be the end of a slice, as in `list[1:2]`. */
const PARAMETER = /:[\p{L}_][\p{L}\p{N}_$]*(?:\.[\p{L}\p{N}_]+)*|(?<![\w[]):\d+/uy;
const LINE_COMMENT = /--.*/y;
const MYSQL_LINE_COMMENT = /(?:--(?!\S)|#).*/y;
const DOLLAR_TAG = /\$(?:[\p{L}_][\p{L}\p{N}_]*)?\$/uy;
const ORACLE_QUOTE = /n?q'\S/iy;
const CLOSING: Readonly<Record<string, string>> = { '[': ']', '(': ')', '{': '}', '<': '>' };

type Extent = readonly [kind: TokenKind, end: number];

/** The tokens, which joined are the text again. A quote or comment that is never closed runs to the end. */
export function tokenize(text: string, syntax: Syntax, withExpressions = false): Token[] {
  const tokens: Token[] = [];
  for (let start = 0; start < text.length; ) {
    const [kind, end]: Extent =
      withExpressions && text.startsWith('#[', start)
        ? ['expression', endOfExpression(text, start)]
        : extentAt(text, start, syntax);
    tokens.push({ kind, text: text.slice(start, end) });
    start = end;
  }
  return tokens;
}

export function isBlank({ kind }: Token): boolean {
  return kind === 'space' || kind === 'comment';
}

/** A word in capitals, a symbol as it is, and otherwise nothing. */
export function keywordOf(token: Token | undefined): string {
  return token?.kind === 'word' || token?.kind === 'symbol' ? token.text.toUpperCase() : '';
}

export function textOf(tokens: readonly Token[]): string {
  return tokens.map((token) => token.text).join('');
}

/** Without the spaces and comments at either end. */
export function trimmed(tokens: readonly Token[]): Token[] {
  const isSignificant = (token: Token): boolean => !isBlank(token);
  return tokens.slice(tokens.findIndex(isSignificant), tokens.findLastIndex(isSignificant) + 1);
}

/** The position of the bracket that closes the one at `open`, or -1. */
export function closingIndex(tokens: readonly Token[], open: number): number {
  const opener = tokens[open]!.text;
  let depth = 0;
  for (let index = open; index < tokens.length; index++) {
    const symbol = keywordOf(tokens[index]);
    if (symbol === opener) depth++;
    else if (symbol === CLOSING[opener] && --depth === 0) return index;
  }
  return -1;
}

function extentAt(text: string, start: number, syntax: Syntax): Extent {
  const endOf = (pattern: RegExp): number => endOfMatch(pattern, text, start);
  let end = endOf(SPACE);
  if (end) return ['space', end];
  end = endOfQuote(text, start, syntax);
  if (end) return ['quoted', end];
  end = endOf(syntax.mysqlStyle ? MYSQL_LINE_COMMENT : LINE_COMMENT);
  if (end) return ['comment', end];
  // What stands in MySQL's `/*! … */` is run, so it is read as code.
  const isCode = syntax.mysqlStyle && /^\/\*M?!/.test(text.slice(start, start + 4));
  if (text.startsWith('/*', start) && !isCode) return ['comment', endOfBlockComment(text, start, syntax)];
  if (text.startsWith('::', start)) return ['symbol', start + 2];
  end = endOf(PARAMETER);
  if (end) return ['parameter', end];
  end = endOf(WORD);
  return end ? ['word', end] : ['symbol', start + 1];
}

/** Zero if there is no match. */
function endOfMatch(pattern: RegExp, text: string, start: number): number {
  pattern.lastIndex = start;
  return pattern.test(text) ? pattern.lastIndex : 0;
}

function endOfQuote(text: string, start: number, syntax: Syntax): number {
  const first = text[start]!;
  if (first === "'" || first === '"') return pastQuote(text, start + 1, first, syntax.mysqlStyle);
  if (first === '`') return pastQuote(text, start + 1, first, false);
  if (first === '[' && syntax.bracketNames) return pastQuote(text, start + 1, ']', false);
  if (syntax.dollarQuotes) {
    if (first.toUpperCase() === 'E' && text[start + 1] === "'") return pastQuote(text, start + 2, "'", true);
    const tagEnd = endOfMatch(DOLLAR_TAG, text, start);
    if (tagEnd) return past(text, tagEnd, text.slice(start, tagEnd));
  }
  const bodyStart = syntax.plSql ? endOfMatch(ORACLE_QUOTE, text, start) : 0;
  if (!bodyStart) return 0;
  const opener = text[bodyStart - 1]!;
  return past(text, bodyStart, `${CLOSING[opener] ?? opener}'`);
}

function pastQuote(text: string, from: number, quote: string, backslashes: boolean | undefined): number {
  for (let index = from; index < text.length; index++) {
    if (backslashes && text[index] === '\\') index++;
    else if (text[index] === quote && text[++index] !== quote) return index;
  }
  return text.length;
}

function past(text: string, from: number, ending: string): number {
  const index = text.indexOf(ending, from);
  return index < 0 ? text.length : index + ending.length;
}

function endOfBlockComment(text: string, start: number, { nestedComments }: Syntax): number {
  let depth = 1;
  for (let index = start + 2; index < text.length; index++) {
    if (text.startsWith('*/', index)) {
      if (--depth === 0) return index + 2;
      index++;
    } else if (nestedComments && text.startsWith('/*', index)) {
      depth++;
      index++;
    }
  }
  return text.length;
}

function endOfExpression(text: string, start: number): number {
  let depth = 0;
  for (let index = start + 1; index < text.length; index++) {
    const character = text[index]!;
    if (character === "'" || character === '"') index = pastQuote(text, index + 1, character, true) - 1;
    else if (character === '[') depth++;
    else if (character === ']' && --depth === 0) return index + 1;
  }
  return text.length;
}
