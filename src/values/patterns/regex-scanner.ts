// Reads the characters, escapes and bracketed classes of a Java regular expression.
import { DataError } from '../data-error.ts';
import { type CharacterSet, escapedClass, propertyMembers, rangeMembers } from './regex-classes.ts';

const MAX_DEPTH = 100;
const CONTROL_ESCAPES: Readonly<Record<string, number>> = { t: 9, n: 10, f: 12, r: 13, a: 7, e: 27 };

export function unusableRegex(source: string, reason: string): DataError {
  return new DataError(`The regular expression /${source.slice(0, 200)}/ cannot be used: ${reason}`);
}

export function setSource({ members, negated }: CharacterSet): string {
  return `[${negated ? '^' : ''}${members}]`;
}

export class RegexScanner {
  /** The inline flags in force, such as `is`. */
  flags = '';
  private readonly source: string;
  private readonly text: string;
  private position = 0;
  private depth = 0;

  constructor(source: string) {
    this.source = source;
    this.text = source.replace(/\\Q(.*?)(?:\\E|$)|\\./gs, (whole, quoted?: string) =>
      quoted === undefined
        ? whole
        : quoted.replace(/./gsu, (one) => `\\x{${one.codePointAt(0)!.toString(16)}}`),
    );
  }

  fail(reason: string): never {
    throw unusableRegex(this.source, reason);
  }

  nested<T>(read: () => T): T {
    if (++this.depth > MAX_DEPTH) this.fail(`it is nested more than ${MAX_DEPTH} deep`);
    const result = read();
    this.depth--;
    return result;
  }

  /** The next character that counts, or '' at the end. */
  peek(): string {
    if (this.flags.includes('x')) this.take(/(?:\s|#.*)*/y);
    return this.text[this.position] ?? '';
  }

  /** Moves past what a sticky pattern matches here. */
  take(pattern: RegExp): RegExpExecArray | undefined {
    pattern.lastIndex = this.position;
    const match = pattern.exec(this.text) ?? undefined;
    if (match) this.position = pattern.lastIndex;
    return match;
  }

  range(first: number, last: number): string {
    const fold = /[uU]/.test(this.flags) ? 'unicode' : 'ascii';
    return rangeMembers(first, last, this.flags.includes('i') ? fold : 'none');
  }

  /** One character's code, or a set such as `\d`. */
  character(): number | CharacterSet {
    if (!this.take(/\\/y)) return this.take(/./suy)![0].codePointAt(0)!;
    const pair = this.take(/u(d[89ab]\w\w)\\u(d[c-f]\w\w)/iy);
    if (pair) return String.fromCharCode(parseInt(pair[1]!, 16), parseInt(pair[2]!, 16)).codePointAt(0)!;
    const hex = this.take(/x\{([\da-fA-F]{1,5}|10[\da-fA-F]{4})\}|x([\da-fA-F]{2})|u([\da-fA-F]{4})/y);
    if (hex) return parseInt(hex[1] ?? hex[2] ?? hex[3]!, 16);
    const octal = this.take(/0([0-3][0-7]{2}|[0-7]{1,2})/y);
    if (octal) return parseInt(octal[1]!, 8);
    const control = this.take(/c(.)/y);
    if (control) return control[1]!.charCodeAt(0) ^ 64;
    const property = this.take(/([pP])(?:\{([^}]*)\}|(\w))/y);
    if (property)
      return { members: this.property(property[2] ?? property[3]!), negated: property[1] === 'P' };

    const letter = this.take(/./suy)?.[0] ?? this.fail('it ends with a backslash');
    if (!/[a-z\d]/i.test(letter)) return letter.codePointAt(0)!;
    const known = CONTROL_ESCAPES[letter] ?? escapedClass(letter, this.flags.includes('U'));
    return known ?? this.fail(`\\${letter} is not supported here`);
  }

  private property(name: string): string {
    const caseless = this.flags.includes('i')
      ? name.replace(/^(Lower|Upper)$/, 'Alpha').replace(/^L[lut]$/, 'LC')
      : name;
    return (
      propertyMembers(caseless, this.flags.includes('U')) ?? this.fail(`\\p{${name}} is not a known class`)
    );
  }

  /** A class, after its `[`. Unions become alternatives and intersections become lookaheads. */
  bracketed(): string {
    const negated = this.take(/\^/y) !== undefined;
    const operands = [this.union(true)];
    while (this.take(/&&/y)) operands.push(this.union(false));
    this.take(/\]/y);
    const [only] = operands;
    if (operands.length === 1 && only!.others.length === 0)
      return setSource({ members: only!.members, negated });
    const sources = operands
      .filter(({ members, others }) => members !== '' || others.length > 0)
      .map(({ members, others }) => `(?=${[`[${members}]`, ...others].join('|')})`);
    return negated ? `(?:(?!${sources.join('')})[^])` : `(?:${sources.join('')}[^])`;
  }

  private union(mayStartWithBracket: boolean): { members: string; others: string[] } {
    let members = '';
    const others: string[] = [];
    for (let first = mayStartWithBracket; first || this.peek() !== ']'; first = false) {
      if (this.peek() === '') this.fail('a [ is not closed');
      if (this.take(/(?=&&)/y)) break;
      if (this.take(/\[/y)) {
        others.push(this.nested(() => this.bracketed()));
        continue;
      }
      const item = this.character();
      if (typeof item === 'number') members += this.range(item, this.rangeEnd(item));
      else if (item.negated) others.push(setSource(item));
      else members += item.members;
    }
    return { members, others };
  }

  private rangeEnd(first: number): number {
    if (!this.take(/-(?=[^\][])/y)) return first;
    const last = this.character();
    return typeof last === 'number' && last >= first ? last : this.fail('a character range is out of order');
  }
}
