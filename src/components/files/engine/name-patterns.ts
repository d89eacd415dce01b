import { DataError } from '../../../values/data-error.ts';
import { javaRegex } from '../../../values/patterns/java-regex.ts';

export type NameTest = (name: string) => boolean;

const GLOB_TOKEN = /\\.|\*\*|\[!?[^\]]+\]|./gsu;

/** A matcher's pattern: a glob for the whole text or, after `regex:`, an expression found anywhere in it. */
export function namePattern(pattern: string, caseSensitive: boolean): NameTest {
  if (pattern.startsWith('regex:')) {
    const { search } = javaRegex(`${caseSensitive ? '' : '(?iu)'}${pattern.slice('regex:'.length)}`);
    return (name) => name.search(search) >= 0;
  }
  const glob = new RegExp(`^${translateGlob(pattern.replace(/^glob:/, ''))}$`, caseSensitive ? 'su' : 'isu');
  return (name) => glob.test(name);
}

/** Only `*` and `?` are special. */
export function wildcardPattern(pattern: string, caseSensitive: boolean): NameTest {
  const source = escapeForRegex(pattern)
    .replace(/(\\\*)+/g, '.*')
    .replaceAll('\\?', '.');
  const whole = new RegExp(`^${source}$`, caseSensitive ? 'su' : 'isu');
  return (name) => whole.test(name);
}

export function escapeForRegex(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
}

/** Java's globs. Unlike a shell's, `**` crosses folders wherever it stands, and `*` matches a leading dot. */
function translateGlob(glob: string): string {
  const malformed = (problem: string): DataError => new DataError(`The pattern "${glob}" has ${problem}`);
  let inGroup = false;
  const source = glob.replace(GLOB_TOKEN, (token) => {
    if (token === '**') return '.*';
    if (token === '*') return '[^/]*';
    if (token === '?') return '[^/]';
    if (token === '[') throw malformed('a [ with no ]');
    if (token.startsWith('[')) return characterClass(token.slice(1, -1), malformed);
    if (token === '{' && inGroup) throw malformed('one {group} inside another');
    if (token === '{' || (token === '}' && inGroup)) {
      inGroup = token === '{';
      return inGroup ? '(?:' : ')';
    }
    return token === ',' && inGroup ? '|' : escapeForRegex(token.replace(/^\\(?=.)/s, ''));
  });
  if (inGroup) throw malformed('a { with no }');
  return source;
}

function characterClass(members: string, malformed: (problem: string) => DataError): string {
  const negated = members.startsWith('!');
  const listed = negated ? members.slice(1) : members;
  for (const [range, from, to] of listed.matchAll(/(.)-(.)/gsu)) {
    if (from!.codePointAt(0)! > to!.codePointAt(0)!) throw malformed(`the backward range ${range}`);
  }
  return `(?!/)[${negated ? '^' : ''}${escapeForRegex(listed)}]`;
}
