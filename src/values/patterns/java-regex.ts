import { cached } from './cache.ts';
import { canRunAway, TimedRegExp } from './regex-guard.ts';
import { unusableRegex } from './regex-scanner.ts';
import { translateRegex } from './regex-translate.ts';

/** A regular expression in Java's dialect, run by JavaScript's engine. */
export class JavaRegex {
  /** As it was written. */
  readonly source: string;
  /** Finds the expression anywhere. It is global, so use it with `replace`, `matchAll` or `search`. */
  readonly search: RegExp;
  /** Matches only a whole text. */
  readonly whole: RegExp;
  readonly groupNames: ReadonlyMap<string, number>;
  /** The position in a JavaScript match of each of Java's groups, from 0. */
  readonly groupPositions: readonly number[];
  private readonly Engine: new (
    source: string | RegExp,
    flags?: string,
  ) => RegExp;
  private indexed: RegExp | undefined = undefined;

  constructor(source: string) {
    const translation = translateRegex(source);
    this.source = source;
    this.groupNames = translation.groupNames;
    this.groupPositions = translation.groups;
    try {
      const plain = new RegExp(translation.source, `g${translation.flags}`);
      this.Engine = canRunAway(translation.source, translation.flags) ? TimedRegExp : RegExp;
      this.search = new this.Engine(plain);
      this.whole = new this.Engine(`^(?:${translation.source})$`, translation.flags);
    } catch (error) {
      throw unusableRegex(source, (error as Error).message.split(': ').at(-1)!);
    }
  }

  get groupCount(): number {
    return this.groupPositions.length - 1;
  }

  /** The matched text, then each group's: null for one that took no part. */
  groupsOf(match: RegExpMatchArray): (string | null)[] {
    return this.groupPositions.map((position) => match[position] ?? null);
  }

  /** Every match in turn. Unlike `matchAll`, it does not copy the expression for each text. */
  matchesIn(text: string, search: RegExp = this.search): RegExpExecArray[] {
    const matches: RegExpExecArray[] = [];
    search.lastIndex = 0;
    for (let match = search.exec(text); match !== null; match = search.exec(text)) {
      matches.push(match);
      if (match[0] === '') search.lastIndex += text.codePointAt(match.index)! > 0xffff ? 2 : 1;
    }
    return matches;
  }

  /** For every match, where it and each of its groups start: -1 for a group that took no part. */
  startsIn(text: string): number[][] {
    this.indexed ??= new this.Engine(this.search, `d${this.search.flags}`);
    return this.matchesIn(text, this.indexed).map(({ indices }) =>
      this.groupPositions.map((position) => indices![position]?.[0] ?? -1),
    );
  }

  /** As Java's `String.split`: groups are not included, and empty pieces at the end are dropped. */
  split(text: string): string[] {
    const pieces: string[] = [];
    let start = 0;
    for (const match of this.matchesIn(text)) {
      if (match.index === 0 && match[0] === '') continue;
      pieces.push(text.slice(start, match.index));
      start = match.index + match[0].length;
    }
    pieces.push(text.slice(start));
    return withoutEmptyTail(pieces);
  }
}

/** Drops the empty pieces at the end of a split, as Java does. A text with no separator stays one piece. */
export function withoutEmptyTail(pieces: string[]): string[] {
  if (pieces.length > 1) while (pieces.at(-1) === '') pieces.pop();
  return pieces;
}

export const javaRegex: (source: string) => JavaRegex = cached((source) => new JavaRegex(source));
