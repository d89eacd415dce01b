import { trim } from '../../dataweave/library/core/text.ts';
import { toBinary } from '../../formats/index.ts';
import { type JavaRegex, javaRegex } from '../../values/patterns/java-regex.ts';
import type { Data } from '../../values/value.ts';
import { integer, plain, text, textArgument } from '../runtime/convert.ts';
import { checkIndex, JavaError, JavaObject, type Methods, methods } from '../runtime/java-object.ts';

function substring(self: string, from: Data, to?: Data): string {
  const start = integer(from);
  const end = to === undefined ? self.length : integer(to);
  if (start >= 0 && start <= end && end <= self.length) return self.slice(start, end);
  const message = `String index out of range: begin ${start}, end ${end}, length ${self.length}`;
  throw new JavaError('java.lang.IndexOutOfBoundsException', message);
}

/** A positive limit is the most pieces; a negative one keeps the empty pieces at the end. */
function split(self: string, pattern: Data, most?: Data): string[] {
  const regex = javaRegex(textArgument(pattern));
  const limit = most === undefined ? 0 : integer(most);
  if (limit === 0) return regex.split(self);
  const pieces: string[] = [];
  let start = 0;
  for (const match of regex.matchesIn(self)) {
    if (pieces.length + 1 === limit) break;
    if (match.index === 0 && match[0] === '') continue;
    pieces.push(self.slice(start, match.index));
    start = match.index + match[0].length;
  }
  return [...pieces, self.slice(start)];
}

export function replaceMatches(self: string, regex: JavaRegex, replacement: string, most?: number): string {
  let result = '';
  let start = 0;
  for (const match of regex.matchesIn(self).slice(0, most)) {
    const filled = replacement.replace(/\\(.)|\$(\d)|\$\{(\w+)\}/gs, (_, escaped, digit, name) => {
      const group = digit === undefined ? (regex.groupNames.get(name) ?? -1) : Number(digit);
      return escaped ?? regex.groupsOf(match)[checkIndex(group, regex.groupCount + 1)] ?? '';
    });
    result += self.slice(start, match.index) + filled;
    start = match.index + match[0].length;
  }
  return result + self.slice(start);
}

function compareText(left: string, right: string): number {
  for (let index = 0; index < Math.min(left.length, right.length); index++) {
    if (left[index] !== right[index]) return left.charCodeAt(index) - right.charCodeAt(index);
  }
  return left.length - right.length;
}

function sought(data: Data): string {
  return typeof data === 'number' ? String.fromCodePoint(data) : textArgument(data);
}

export const STRING_METHODS: Methods<string> = methods<string>({
  length: (self) => self.length,
  isEmpty: (self) => self === '',
  charAt: (self, index) => self[checkIndex(integer(index), self.length)]!,
  substring,
  subSequence: substring,
  indexOf: (self, part, from?) => self.indexOf(sought(part), from === undefined ? 0 : integer(from)),
  lastIndexOf: (self, part, from?) =>
    self.lastIndexOf(sought(part), from === undefined ? undefined : integer(from)),
  contains: (self, part) => self.includes(textArgument(part)),
  startsWith: (self, part, from?) =>
    self.startsWith(textArgument(part), from === undefined ? 0 : integer(from)),
  endsWith: (self, part) => self.endsWith(textArgument(part)),
  equals: (self, other) => self === plain(other),
  contentEquals: (self, other) => self === textArgument(other),
  equalsIgnoreCase: (self, other) => other !== null && self.toLowerCase() === text(other).toLowerCase(),
  compareTo: (self, other) => compareText(self, textArgument(other)),
  compareToIgnoreCase: (self, other) => compareText(self.toLowerCase(), textArgument(other).toLowerCase()),
  toUpperCase: (self, locale?) => (locale ? self.toLocaleUpperCase(text(locale)) : self.toUpperCase()),
  toLowerCase: (self, locale?) => (locale ? self.toLocaleLowerCase(text(locale)) : self.toLowerCase()),
  trim,
  concat: (self, other) => self + textArgument(other),
  replace: (self, from, to) => self.replaceAll(textArgument(from), () => textArgument(to)),
  replaceAll: (self, pattern, to) => replaceMatches(self, javaRegex(textArgument(pattern)), textArgument(to)),
  replaceFirst: (self, pattern, to) =>
    replaceMatches(self, javaRegex(textArgument(pattern)), textArgument(to), 1),
  matches: (self, pattern) => javaRegex(textArgument(pattern)).whole.test(self),
  split,
  toCharArray: (self) => self.split(''),
  getBytes: (self, charset?) => toBinary(self, charset === undefined ? undefined : textArgument(charset)),
  hashCode: (self) =>
    self.split('').reduce((hash, unit) => (Math.imul(hash, 31) + unit.charCodeAt(0)) | 0, 0),
});

export class StringBuilder extends JavaObject {
  readonly typeName = 'java.lang.StringBuilder';
  text: string;

  constructor(initial: string) {
    super();
    this.text = initial;
  }

  get methods(): Methods<StringBuilder> {
    return BUILDER_METHODS;
  }

  splice(start: number, end: number, insert: string): this {
    this.text = substring(this.text, 0, start) + insert + this.text.slice(end);
    return this;
  }

  toString(): string {
    return this.text;
  }
}

export const BUILDER_METHODS: Methods<StringBuilder> = methods<StringBuilder>({
  append(self, data) {
    self.text += text(data);
    return self;
  },
  insert: (self, at, data) => self.splice(integer(at), integer(at), text(data)),
  delete: (self, start, end) => self.splice(integer(start), integer(end), ''),
  deleteCharAt: (self, at) => self.splice(integer(at), integer(at) + 1, ''),
  replace: (self, start, end, data) => self.splice(integer(start), integer(end), text(data)),
  setLength: (self, length) => self.splice(integer(length), self.text.length, ''),
  reverse: (self) => self.splice(0, self.text.length, [...self.text].reverse().join('')),
  length: (self) => self.text.length,
  charAt: (self, at) => self.text[checkIndex(integer(at), self.text.length)]!,
  indexOf: (self, part) => self.text.indexOf(textArgument(part)),
  lastIndexOf: (self, part) => self.text.lastIndexOf(textArgument(part)),
  substring: (self, start, end?) => substring(self.text, start, end),
});
