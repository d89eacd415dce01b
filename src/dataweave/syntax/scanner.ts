import type { Name, Version } from './tree.ts';

const MAX_NESTING = 500;

const SPACE = /\s+|\/\/.*|\/\*[\s\S]*?\*\//y;
export const WORD = /[A-Za-z_]\w*/y;
const QUALIFIED_NAME = /(?:\w+!(?=[A-Za-z]))?(?:\w+::)*[A-Za-z_][\w$]*/y;
const WORD_OR_CHARACTER = /\w+|./suy;

const PLAIN_SPACE = 32;
const SLASH = 47;
const LAST_ASCII = 127;

/** Patterns with Unicode classes take milliseconds to compile, so each letter past ASCII is matched as a `Z`. */
function withAsciiLetters(text: string): string {
  if (!/[\u0080-\uffff]/.test(text)) return text;
  return text.replace(/[^\P{L}A-Za-z]/gu, (letter) => 'Z'.repeat(letter.length));
}

function mayStartSpace(code: number): boolean {
  return code <= PLAIN_SPACE || code === SLASH || code > LAST_ASCII;
}

/** Not an `Error`: the parser throws one whenever a guess fails, and a stack would only cost time. */
export class SyntaxFault {
  readonly reason: string;
  readonly at: number;
  readonly code: string;

  constructor(reason: string, at: number, code = 'syntax') {
    this.reason = reason;
    this.at = at;
    this.code = code;
  }
}

/** A cursor over a script. What a character means depends on where it stands, so there are no tokens. */
export class Scanner {
  readonly text: string;
  version: Version;
  /** Always past any space and comments. */
  at = 0;
  /** Where the last piece that was taken ends. */
  end = 0;
  /** In the head of a `case`, where `->` and `if` belong to the case and not to an expression. */
  inCaseHead = false;
  /** What patterns are matched against. */
  private readonly asciiText: string;
  private depth = 0;
  private failedGuesses: Set<string> | undefined = undefined;

  constructor(text: string, version: Version) {
    this.text = text;
    this.asciiText = withAsciiLetters(text);
    this.version = version;
    this.moveTo(0);
  }

  get isDone(): boolean {
    return this.at >= this.text.length;
  }

  get character(): string {
    return this.text.charAt(this.at);
  }

  /** Whether no space stands between the last piece and the next. */
  get isAdjacent(): boolean {
    return this.at === this.end;
  }

  get isOnNewLine(): boolean {
    return this.text.slice(this.end, this.at).includes('\n');
  }

  moveTo(offset: number): void {
    this.end = offset;
    this.at = offset;
    while (mayStartSpace(this.text.charCodeAt(this.at))) {
      SPACE.lastIndex = this.at;
      if (SPACE.test(this.text)) this.at = SPACE.lastIndex;
      else if (this.sees('/*')) this.fail('This comment is never closed');
      else return;
    }
  }

  /** The pattern must be sticky. */
  peek(pattern: RegExp, at: number = this.at): string | undefined {
    pattern.lastIndex = at;
    return pattern.test(this.asciiText) ? this.text.slice(at, pattern.lastIndex) : undefined;
  }

  read(pattern: RegExp): string | undefined {
    const found = this.peek(pattern);
    if (found !== undefined) this.moveTo(this.at + found.length);
    return found;
  }

  /** A symbol, or a whole word. */
  sees(piece: string): boolean {
    if (!this.text.startsWith(piece, this.at)) return false;
    const isWord = piece[0]! >= 'a' && piece[0]! <= 'z';
    return !isWord || this.peek(WORD) === piece;
  }

  take(piece: string): boolean {
    const isThere = this.sees(piece);
    if (isThere) this.moveTo(this.at + piece.length);
    return isThere;
  }

  expect(piece: string): void {
    if (!this.take(piece)) this.expected(`\`${piece}\``);
  }

  word(what = 'a name'): string {
    return this.read(WORD) ?? this.expected(what);
  }

  name(what = 'a name'): Name {
    const { at } = this;
    const text = this.read(QUALIFIED_NAME) ?? this.expected(what);
    const split = text.lastIndexOf('::');
    if (split < 0) return { kind: 'name', at, name: text };
    return { kind: 'name', at, name: text.slice(split + 2), module: text.slice(0, split) };
  }

  /** Items with commas between them, up to and including `close`. A comma may follow the last. */
  list<T>(close: string, item: () => T): T[] {
    const items: T[] = [];
    while (!this.take(close)) {
      items.push(this.enclosed(item));
      if (!this.take(',') && !this.sees(close)) this.expected(`\`,\` or \`${close}\``);
    }
    return items;
  }

  /** Parses something that brackets set apart from its surroundings. */
  enclosed<T>(parse: () => T): T {
    return this.withCaseHead(false, parse);
  }

  withCaseHead<T>(inCaseHead: boolean, parse: () => T): T {
    const outer = this.inCaseHead;
    this.inCaseHead = inCaseHead;
    const result = parse();
    this.inCaseHead = outer;
    return result;
  }

  nested<T>(parse: () => T): T {
    if (++this.depth > MAX_NESTING) {
      throw new SyntaxFault(`A script may nest at most ${MAX_NESTING} levels deep`, this.at, 'limit');
    }
    const result = parse();
    this.depth--;
    return result;
  }

  /** Steps back if `parse` fails. A guess is made once at each place, which keeps nested guesses cheap. */
  guess<T>(what: string, parse: () => T | undefined): T | undefined {
    const { at, end, depth, inCaseHead } = this;
    const key = `${what}${at}`;
    if (this.failedGuesses?.has(key)) return undefined;
    try {
      const result = parse();
      if (result !== undefined) return result;
    } catch (fault) {
      if (!(fault instanceof SyntaxFault) || fault.code !== 'syntax') throw fault;
    }
    this.failedGuesses ??= new Set();
    this.failedGuesses.add(key);
    Object.assign(this, { at, end, depth, inCaseHead });
    return undefined;
  }

  /** Whether `test` holds from here. The cursor stays where it is. */
  looksLike(test: () => boolean): boolean {
    const { at, end } = this;
    const result = test();
    this.at = at;
    this.end = end;
    return result;
  }

  expected(what: string): never {
    if (this.isDone) this.fail(`Expected ${what}, but the script ends here`, this.end);
    const found = this.peek(WORD_OR_CHARACTER)!;
    const hint = /[“”‘’]/.test(found) ? '. Use straight quotes' : '';
    return this.fail(`Expected ${what}, but found \`${found}\`${hint}`);
  }

  fail(reason: string, at: number = this.at): never {
    throw new SyntaxFault(reason, at);
  }
}
