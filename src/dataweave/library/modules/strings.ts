// dw::core::Strings. As in Java, a character is a UTF-16 unit.
import { type DwNumber, toDouble } from '../../../values/decimal.ts';
import { withoutEmptyTail } from '../../../values/patterns/java-regex.ts';
import type { DwFunction, Value } from '../../../values/value.ts';
import { type Predicate, predicate, toText, whole } from '../../runtime/coerce.ts';
import { type NativeFunction, type NativeModule, native, overload } from '../../runtime/native.ts';
import { compiled, occurrences } from '../core/text.ts';
import { checkedLength, invalidArgument, nullable, onNullGives, piecesOf } from '../declare.ts';
import { inflectionFunctions } from './inflection.ts';

/** The table of `levenshteinDistance` has one cell for each pair of characters. */
const MAX_EDIT_CELLS = 1e9;

function charCodeAt(text: string, index: number): number {
  if (text === '') throw invalidArgument('Unexpected empty string');
  if (index >= 0 && index < text.length) return text.charCodeAt(index);
  throw invalidArgument(`A string of ${text.length} characters has no index ${index}`);
}

function hammingDistance(a: string, b: string): number | null {
  return a.length === b.length
    ? a.split('').filter((character, index) => character !== b[index]).length
    : null;
}

function levenshteinDistance(a: string, b: string): number {
  if (a.length * b.length > MAX_EDIT_CELLS) {
    throw invalidArgument(
      `The lengths given to \`levenshteinDistance\` may multiply to at most ${MAX_EDIT_CELLS}`,
    );
  }
  if (b.length > a.length) return levenshteinDistance(b, a);
  const row = Uint32Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 0; i < a.length; i++) {
    let diagonal = i;
    row[0] = i + 1;
    for (let j = 0; j < b.length; j++) {
      const replaced = diagonal + Number(a.charCodeAt(i) !== b.charCodeAt(j));
      diagonal = row[j + 1]!;
      row[j + 1] = Math.min(replaced, diagonal + 1, row[j]! + 1);
    }
  }
  return row[b.length]!;
}

function collapse(text: string): string[] {
  const runs: string[] = [];
  for (let start = 0, end = 1; start < text.length; end++) {
    if (text[end] === text[start]) continue;
    runs.push(text.slice(start, end));
    start = end;
  }
  return runs;
}

function substringBy(text: string, isSeparator: Predicate): string[] {
  const pieces: string[] = [];
  let start = 0;
  for (let index = 0; index < text.length; index++) {
    if (!isSeparator(text[index]!, index)) continue;
    pieces.push(text.slice(start, index));
    start = index + 1;
  }
  return withoutEmptyTail([...pieces, text.slice(start)]);
}

// An empty separator stands for any one character, which is what the reference's results come to.
function after(text: string, separator: string, at: number): string {
  return at < 0 ? '' : text.slice(at + Math.max(separator.length, 1));
}

function before(text: string, at: number): string {
  return text.slice(0, Math.max(at, 0));
}

function appendIfMissing(text: string, suffix: string): string {
  return text.endsWith(suffix) ? text : text + suffix;
}

function prependIfMissing(text: string, prefix: string): string {
  return text.startsWith(prefix) ? text : prefix + text;
}

function unwrap(text: string, wrapper: string): string {
  const isWrapped = text.length >= 2 * wrapper.length && text.startsWith(wrapper) && text.endsWith(wrapper);
  return isWrapped ? text.slice(wrapper.length, text.length - wrapper.length) : text;
}

function repeat(text: string, times: DwNumber): string {
  const count = Math.max(whole(times), 0);
  return checkedLength(text.length * count) === 0 ? '' : text.repeat(count);
}

function mapString(text: string, mapper: DwFunction): string {
  return text
    .split('')
    .map((character, index) => toText(mapper(character, index)))
    .join('');
}

const ofText = (body: (text: string) => Value): NativeFunction => nullable(overload(['String'], body));

const ofTexts = (body: (text: string, other: string) => Value): NativeFunction =>
  nullable(overload(['String', 'String'], body));

const ofTextAndNumber = (body: (text: string, number: DwNumber) => Value): NativeFunction =>
  nullable(overload(['String', 'Number'], body));

function byCondition(onNull: Value, body: (text: string, holds: Predicate) => Value): NativeFunction {
  return onNullGives(
    onNull,
    overload(['String', 'Function'], (text, condition) => body(text, predicate(condition))),
  );
}

function matching(pattern: RegExp): NativeFunction {
  return onNullGives(
    false,
    overload(['String'], (text) => pattern.test(text)),
  );
}

/** The filler is repeated once for each missing character, however long it is. */
function padding(pad: (text: string, fill: string) => string): NativeFunction {
  return nullable(
    overload(['String', 'Number', 'String?'], (text, size, filler = ' ') =>
      pad(text, repeat(filler, checkedLength(whole(size)) - text.length)),
    ),
  );
}

export function stringsModule(): NativeModule {
  return {
    ...inflectionFunctions(),
    appendIfMissing: ofTexts(appendIfMissing),
    prependIfMissing: ofTexts(prependIfMissing),
    wrapIfMissing: ofTexts((text, wrapper) => appendIfMissing(prependIfMissing(text, wrapper), wrapper)),
    wrapWith: ofTexts((text, wrapper) => wrapper + text + wrapper),
    unwrap: ofTexts(unwrap),
    leftPad: padding((text, fill) => fill + text),
    rightPad: padding((text, fill) => text + fill),
    repeat: ofTextAndNumber(repeat),
    reverse: ofText((text) => [...text].reverse().join('')),
    remove: ofTexts((text, unwanted) => text.replaceAll(unwanted, '')),
    replaceAll: nullable(
      overload(['String', 'String', 'String'], (text, target, replacement) =>
        text.replaceAll(target, () => replacement),
      ),
    ),
    mapString: nullable(overload(['String', 'Function'], mapString)),

    charCode: ofText((text) => charCodeAt(text, 0)),
    charCodeAt: ofTextAndNumber((text, index) => charCodeAt(text, whole(index))),
    fromCharCode: nullable(overload(['Number'], (code) => String.fromCharCode(whole(code)))),

    isAlpha: matching(/^\p{L}+$/u),
    isAlphanumeric: matching(/^[\p{L}\p{Nd}]+$/u),
    isLowerCase: matching(/^\p{Lowercase}+$/u),
    isUpperCase: matching(/^\p{Uppercase}+$/u),
    isNumeric: matching(/^\p{Nd}+$/u),
    isWhitespace: matching(/^[^\S\u00a0\u2007\u202f\ufeff]*$/),
    everyCharacter: byCondition(true, (text, holds) => text.split('').every(holds)),
    someCharacter: byCondition(false, (text, holds) => text.split('').some(holds)),
    countCharactersBy: byCondition(null, (text, holds) => text.split('').filter(holds).length),
    countMatches: nullable(
      overload(['String', 'String'], (text, part) => occurrences(text, part).length),
      overload(['String', 'Regex'], (text, regex) => compiled(regex).matchesIn(text).length),
    ),
    hammingDistance: native(overload(['String', 'String'], hammingDistance)),
    levenshteinDistance: native(overload(['String', 'String'], levenshteinDistance)),

    collapse: ofText(collapse),
    lines: ofText((text) => withoutEmptyTail(text.split(/\r\n|\r|\n/))),
    words: ofText((text) => text.match(/[^ \t-\r]+/g) ?? []),
    substringBy: byCondition(null, substringBy),
    substringEvery: ofTextAndNumber((text, size) => piecesOf('substringEvery', text, size)),
    first: ofTextAndNumber((text, count) => before(text, whole(count))),
    last: ofTextAndNumber((text, count) => text.slice(Math.max(text.length - Math.ceil(toDouble(count)), 0))),
    withMaxSize: ofTextAndNumber((text, size) => (whole(size) > 0 ? text.slice(0, whole(size)) : text)),
    substring: nullable(
      overload(['String', 'Number', 'Number'], (text, from, until) =>
        before(text, whole(until)).slice(Math.max(whole(from), 0)),
      ),
    ),
    substringAfter: ofTexts((text, separator) => after(text, separator, text.indexOf(separator))),
    substringAfterLast: ofTexts((text, separator) =>
      separator === '' ? null : after(text, separator, text.lastIndexOf(separator)),
    ),
    substringBefore: ofTexts((text, separator) => before(text, text.indexOf(separator))),
    substringBeforeLast: ofTexts((text, separator) =>
      before(text, text.lastIndexOf(separator, text.length - 1)),
    ),
  };
}
