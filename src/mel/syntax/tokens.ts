import type { ScriptError } from '../../dataweave/script-error.ts';
import type { Source } from '../../dataweave/syntax/source.ts';
import { type Token, tokenize } from './lexer.ts';

/** How deep a tree may be. A long chain of operators or calls counts as nesting. */
const MAX_DEPTH = 500;

const KEYWORDS = new Set(
  'if else new return in is instanceof contains and or strsim soundslike isdef true false null nil'.split(
    ' ',
  ),
);

/** The parser's place in the tokens. */
export class Tokens {
  private position = 0;
  private depth = 0;
  private readonly source: Source;
  private readonly tokens: readonly Token[];

  constructor(source: Source) {
    this.source = source;
    this.tokens = tokenize(source);
  }

  peek(ahead = 0): Token {
    return this.tokens[Math.min(this.position + ahead, this.tokens.length - 1)]!;
  }

  next(): Token {
    const token = this.peek();
    this.position++;
    return token;
  }

  /** Whether a symbol or word comes next. A string keeps its quotes in `text`, so it never matches. */
  sees(text: string, ahead = 0): boolean {
    return this.peek(ahead).text === text;
  }

  seesName(ahead = 0): boolean {
    const { kind, text } = this.peek(ahead);
    return kind === 'word' && !KEYWORDS.has(text);
  }

  accept(text: string): boolean {
    if (!this.sees(text)) return false;
    this.position++;
    return true;
  }

  expect(text: string): void {
    if (!this.accept(text)) throw this.unexpected(`"${text}"`);
  }

  name(): string {
    if (!this.seesName()) throw this.unexpected('a name');
    return this.next().text;
  }

  /** Items up to the closing symbol, with commas between them. */
  listUntil<T>(close: string, item: () => T): T[] {
    const items: T[] = [];
    while (!this.accept(close)) {
      items.push(item());
      if (!this.sees(close) && !this.accept(',')) throw this.unexpected(`"," or "${close}"`);
    }
    return items;
  }

  /** A Java type such as `java.util.List<String>` or `byte[]`, less its type arguments, if one comes next. */
  type(): string | undefined {
    if (!this.seesName()) return undefined;
    let name = this.next().text;
    while (this.sees('.') && this.peek(1).kind === 'word') name += this.next().text + this.next().text;
    this.skipTypeArguments();
    while (this.sees('[') && this.sees(']', 1)) name += this.next().text + this.next().text;
    return name;
  }

  /** Tries a reading, and goes back if it yields nothing. */
  attempt<T>(read: () => T | undefined): T | undefined {
    const start = this.position;
    const result = read();
    if (result === undefined) this.position = start;
    return result;
  }

  /** Runs a rule, which may `deepen` the tree further for as long as it lasts. */
  nested<T>(rule: () => T): T {
    const outer = this.depth;
    this.deepen();
    const result = rule();
    this.depth = outer;
    return result;
  }

  deepen(): void {
    if (++this.depth > MAX_DEPTH) throw this.error(`The expression is nested more than ${MAX_DEPTH} deep`);
  }

  unexpected(wanted: string): ScriptError {
    const { kind, text } = this.peek();
    const shown = kind === 'string' ? text : `"${text}"`;
    const found = kind === 'end' ? 'the end of the expression' : shown;
    return this.error(`Expected ${wanted}, but found ${found}`);
  }

  error(reason: string, at: number = this.peek().at): ScriptError {
    return this.source.error('syntax', reason, at);
  }

  private skipTypeArguments(): void {
    this.attempt(() => {
      if (!this.accept('<')) return undefined;
      for (let open = 1; open > 0; ) {
        const { kind, text } = this.next();
        if (text === '<') open++;
        else if (/^>+$/.test(text)) open -= text.length;
        else if (kind !== 'word' && !/^[.,?]$/.test(text)) return undefined;
      }
      return true;
    });
  }
}
