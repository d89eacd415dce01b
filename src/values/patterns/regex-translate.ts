// Rewrites a Java regular expression as a JavaScript one for Unicode mode, keeping Java's meaning.
import { RegexScanner, setSource } from './regex-scanner.ts';

export interface Translation {
  readonly source: string;
  readonly flags: string;
  /** The JavaScript group for each of Java's, from 0. They differ because atomic groups need a capture. */
  readonly groups: readonly number[];
  readonly groupNames: ReadonlyMap<string, number>;
}

const LINE_ENDS = String.raw`\n\r\x85\u2028\u2029`;
const WORD = String.raw`[\p{L}\p{Nd}_]`;

/** Groups are named while translating, so that adding one does not renumber the others. */
const GROUP_OPENING = /\(\?<([ga])\d+>/g;

export function translateRegex(source: string): Translation {
  return new Translator(source).translate();
}

class Translator {
  private readonly scanner: RegexScanner;
  private readonly ignoresCaseThroughout: boolean;
  private readonly groupNames = new Map<string, number>();
  private groupCount = 0;
  private atomicCount = 0;
  private lookingBehind = false;
  private outputFlags = 'u';

  constructor(source: string) {
    this.scanner = new RegexScanner(source);
    this.ignoresCaseThroughout = /^\(\?[a-zU]*i[a-zU]*\)/.test(source) && !/\(\?\w*-\w*i/.test(source);
  }

  translate(): Translation {
    const source = this.alternatives();
    if (this.scanner.peek() !== '') this.scanner.fail('a ) has no ( before it');
    const kinds = [...source.matchAll(GROUP_OPENING)].map((match) => match[1]);
    const groups = [0, ...kinds.flatMap((kind, index) => (kind === 'g' ? [index + 1] : []))];
    const isReferredTo = source.includes('\\k<');
    const plain = isReferredTo ? source : source.replace(GROUP_OPENING, '(');
    return { source: plain, flags: this.outputFlags, groups, groupNames: this.groupNames };
  }

  private alternatives(): string {
    const { scanner } = this;
    let source = '';
    while (scanner.peek() !== '' && scanner.peek() !== ')') {
      source += scanner.take(/\|/y) ? '|' : this.quantified(this.atom());
    }
    return source;
  }

  private quantified(atom: string): string {
    this.scanner.peek();
    const [, quantifier, manner] = this.scanner.take(/([?*+]|\{\d+(?:,\d*)?\})([?+]?)/y) ?? [];
    if (quantifier === undefined) return atom;
    const repeated = `(?:${atom})${quantifier}`;
    return manner === '+' ? this.atomic(repeated) : repeated + manner;
  }

  private atomic(source: string): string {
    if (this.lookingBehind)
      this.scanner.fail('a lookbehind cannot hold an atomic group or a possessive quantifier');
    const name = `a${++this.atomicCount}`;
    return `(?=(?<${name}>${source}))\\k<${name}>`;
  }

  private atom(): string {
    const { scanner } = this;
    if (scanner.take(/\(/y)) return scanner.nested(() => this.group());
    if (scanner.take(/\[/y)) return scanner.bracketed();
    if (/[?*+{]/.test(scanner.peek())) scanner.fail(`${scanner.peek()} has nothing to repeat`);
    const special = scanner.take(/[.^$]|\\[AzZbBRG]/y);
    if (special) return this.special(special[0]);
    const reference = scanner.take(/\\([1-9])|\\k<(\w+)>/y);
    if (reference) return this.backReference(reference[1], reference[2]);
    const item = scanner.character();
    return setSource(
      typeof item === 'number' ? { members: scanner.range(item, item), negated: false } : item,
    );
  }

  private special(token: string): string {
    const { flags } = this.scanner;
    const ends = flags.includes('d') ? '\\n' : LINE_ENDS;
    const notInsideCrLf = flags.includes('d') ? '' : String.raw`(?!(?<=\r)\n)`;
    const beforeLastLineEnd = `(?=(?:${flags.includes('d') ? '' : '\\r\\n|'}[${ends}])?$)${notInsideCrLf}`;
    switch (token) {
      case '.':
        return flags.includes('s') ? '[^]' : `[^${ends}]`;
      case '^':
        return flags.includes('m') ? `(?<![^${ends}])(?!$)${notInsideCrLf}` : '^';
      case '$':
        return flags.includes('m') ? `(?![^${ends}])${notInsideCrLf}` : beforeLastLineEnd;
      case '\\A':
        return '^';
      case '\\z':
        return '$';
      case '\\Z':
        return beforeLastLineEnd;
      case '\\b':
        return `(?:(?<=${WORD})(?!${WORD})|(?<!${WORD})(?=${WORD}))`;
      case '\\B':
        return `(?:(?<=${WORD})(?=${WORD})|(?<!${WORD})(?!${WORD}))`;
      case '\\R':
        return String.raw`(?:\r\n|[\v\f${LINE_ENDS}])`;
      default:
        return this.scanner.fail(`${token} is not supported`);
    }
  }

  private backReference(digit: string | undefined, name: string | undefined): string {
    const { scanner } = this;
    let group = name === undefined ? Number(digit) : (this.groupNames.get(name) ?? Infinity);
    while (
      name === undefined &&
      /\d/.test(scanner.peek()) &&
      group * 10 + Number(scanner.peek()) <= this.groupCount
    ) {
      group = group * 10 + Number(scanner.take(/\d/y)![0]);
    }
    if (group > this.groupCount)
      scanner.fail(`there is no group ${name ?? group} before the reference to it`);
    if (scanner.flags.includes('i')) {
      if (!this.ignoresCaseThroughout)
        scanner.fail('a back reference can ignore case only if the whole expression does');
      this.outputFlags = 'iu';
    }
    return `\\k<g${group}>`;
  }

  /** A group, after its `(`. */
  private group(): string {
    const { scanner } = this;
    const outerFlags = scanner.flags;
    const [, on, off = '', end] = scanner.take(/\?([idmsuxU]*)(?:-([idmsuxU]*))?([:)])/y) ?? [];
    if (end !== undefined)
      scanner.flags = [...(outerFlags + on)].filter((flag) => !off.includes(flag)).join('');
    if (end === ')') return '';

    const kind = end === ':' ? '?:' : (scanner.take(/\?(?:<?[=!]|>)/y)?.[0] ?? this.capture());
    const wasLookingBehind = this.lookingBehind;
    if (/^\?<?[=!]/.test(kind)) this.lookingBehind = kind.startsWith('?<');
    const inside = this.alternatives();
    if (!scanner.take(/\)/y)) scanner.fail('a ( is not closed');
    scanner.flags = outerFlags;
    this.lookingBehind = wasLookingBehind;
    return kind === '?>' ? this.atomic(inside) : `(${kind}${inside})`;
  }

  private capture(): string {
    this.groupCount++;
    const name = this.scanner.take(/\?<([a-zA-Z][a-zA-Z\d]*)>/y)?.[1];
    if (name !== undefined) this.groupNames.set(name, this.groupCount);
    return `?<g${this.groupCount}>`;
  }
}
