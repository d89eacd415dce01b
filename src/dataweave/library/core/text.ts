// dw::Core: strings and regular expressions.
import { type JavaRegex, javaRegex, withoutEmptyTail } from '../../../values/patterns/java-regex.ts';
import type { DwFunction } from '../../../values/value.ts';
import { coerce, toText } from '../../runtime/coerce.ts';
import { type NativeModule, native, overload } from '../../runtime/native.ts';
import type { Regex } from '../../runtime/regex.ts';
import { nullable, onNullGives } from '../declare.ts';

const SPACE = 32;

export function compiled(regex: Regex): JavaRegex {
  return javaRegex(regex.source);
}

/** As Java's: spaces and control characters go, but a no-break space stays. */
export function trim(text: string): string {
  let start = 0;
  let end = text.length;
  while (start < end && text.charCodeAt(start) <= SPACE) start++;
  while (end > start && text.charCodeAt(end - 1) <= SPACE) end--;
  return text.slice(start, end);
}

/** Where `part` starts, without overlaps. The empty string is found at every character. */
export function occurrences(text: string, part: string): number[] {
  const starts: number[] = [];
  const step = Math.max(part.length, 1);
  for (let at = text.indexOf(part); at >= 0 && at < text.length; at = text.indexOf(part, at + step))
    starts.push(at);
  return starts;
}

function replaceMatches(text: string, regex: JavaRegex, replacer: DwFunction): string {
  let result = '';
  let end = 0;
  let count = 0;
  for (const match of regex.matchesIn(text)) {
    result += text.slice(end, match.index) + toText(replacer(regex.groupsOf(match), count++));
    end = match.index + match[0].length;
  }
  return result + text.slice(end);
}

function replaceText(text: string, part: string, replacer: DwFunction): string {
  let count = 0;
  return text.replaceAll(part, () => toText(replacer([part], count++)));
}

/** What `replace`, `update` and `mask` give: a function that waits for the lambda after `with`. */
export function awaitingReplacer(replace: (replacer: DwFunction) => ReturnType<DwFunction>): DwFunction {
  return (replacer) => replace(typeof replacer === 'function' ? replacer : () => replacer);
}

export const TEXT: NativeModule = {
  upper: nullable(overload(['String'], (text) => text.toUpperCase())),
  lower: nullable(overload(['String'], (text) => text.toLowerCase())),
  trim: nullable(overload(['String'], trim)),
  isBlank: onNullGives(
    true,
    overload(['String'], (text) => trim(text) === ''),
  ),
  startsWith: onNullGives(
    false,
    overload(['String', 'String'], (text, prefix) => text.startsWith(prefix)),
  ),
  endsWith: onNullGives(
    false,
    overload(['String', 'String'], (text, suffix) => text.endsWith(suffix)),
  ),
  matches: onNullGives(
    false,
    overload(['String', 'Regex'], (text, regex) => compiled(regex).whole.test(text)),
  ),
  match: nullable(
    overload(['String', 'Regex'], (text, regex) => {
      const match = compiled(regex).whole.exec(text);
      return match ? compiled(regex).groupsOf(match) : [];
    }),
  ),
  scan: nullable(
    overload(['String', 'Regex'], (text, regex) => {
      const pattern = compiled(regex);
      return pattern.matchesIn(text).map((match) => pattern.groupsOf(match));
    }),
  ),
  splitBy: nullable(
    overload(['String', 'String'], (text, separator) => withoutEmptyTail(text.split(separator))),
    overload(['String', 'Regex'], (text, regex) => compiled(regex).split(text)),
  ),
  replace: onNullGives(
    awaitingReplacer(() => null),
    overload(['String', 'String'], (text, part) =>
      awaitingReplacer((replacer) => replaceText(text, part, replacer)),
    ),
    overload(['String', 'Regex'], (text, regex) =>
      awaitingReplacer((replacer) => replaceMatches(text, compiled(regex), replacer)),
    ),
  ),
  with: native(
    overload(['Any', 'Function'], (waiting, replacer) =>
      (coerce(waiting, 'Function') as DwFunction)(replacer),
    ),
  ),
};
