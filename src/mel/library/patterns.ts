import { DataError } from '../../values/data-error.ts';
import { type JavaRegex, javaRegex } from '../../values/patterns/java-regex.ts';
import type { Data } from '../../values/value.ts';
import { integer, textArgument } from '../runtime/convert.ts';
import { checkIndex, JavaObject, type Methods, methods } from '../runtime/java-object.ts';
import { replaceMatches } from './strings.ts';

export const PATTERN_FLAGS = { CASE_INSENSITIVE: 2, COMMENTS: 4, MULTILINE: 8, DOTALL: 32, UNICODE_CASE: 64 };
const FLAG_LETTERS = 'ixmsu';

export function regexOf(pattern: Data, flags?: Data): JavaRegex {
  if (pattern instanceof Pattern) return pattern.regex;
  const mask = flags === undefined ? 0 : integer(flags);
  const letters = Object.values(PATTERN_FLAGS).map((bit, index) => (mask & bit ? FLAG_LETTERS[index] : ''));
  return javaRegex((mask ? `(?${letters.join('')})` : '') + textArgument(pattern));
}

export class Pattern extends JavaObject {
  readonly typeName = 'java.util.regex.Pattern';
  readonly regex: JavaRegex;

  constructor(regex: JavaRegex) {
    super();
    this.regex = regex;
  }

  get methods(): Methods<Pattern> {
    return PATTERN_METHODS;
  }

  toString(): string {
    return this.regex.source;
  }
}

class Matcher extends JavaObject {
  readonly typeName = 'java.util.regex.Matcher';
  readonly regex: JavaRegex;
  readonly input: string;
  private remaining: Iterator<RegExpExecArray, undefined> | undefined = undefined;
  private match: RegExpExecArray | undefined = undefined;

  constructor(regex: JavaRegex, input: string) {
    super();
    this.regex = regex;
    this.input = input;
  }

  get methods(): Methods<Matcher> {
    return MATCHER_METHODS;
  }

  get current(): RegExpExecArray {
    if (this.match) return this.match;
    throw new DataError('No match found');
  }

  find(): boolean {
    this.remaining ??= this.regex.matchesIn(this.input).values();
    this.match = this.remaining.next().value;
    return this.match !== undefined;
  }

  matches(): boolean {
    this.match = this.regex.whole.exec(this.input) ?? undefined;
    return this.match !== undefined;
  }

  toString(): string {
    return this.typeName;
  }
}

export const PATTERN_METHODS: Methods<Pattern> = methods<Pattern>({
  matcher: (self, input) => new Matcher(self.regex, textArgument(input)),
  split: (self, input) => self.regex.split(textArgument(input)),
  pattern: (self) => self.regex.source,
});

export const MATCHER_METHODS: Methods<Matcher> = methods<Matcher>({
  find: (self) => self.find(),
  matches: (self) => self.matches(),
  group({ regex, current }, which?) {
    const index = typeof which === 'string' ? (regex.groupNames.get(which) ?? -1) : integer(which ?? 0);
    return regex.groupsOf(current)[checkIndex(index, regex.groupCount + 1)] ?? null;
  },
  groupCount: (self) => self.regex.groupCount,
  start: (self) => self.current.index,
  end: ({ current }) => current.index + current[0].length,
  replaceAll: (self, to) => replaceMatches(self.input, self.regex, textArgument(to)),
});
