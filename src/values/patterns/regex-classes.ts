// Java's named character classes, as the inside of a JavaScript class in Unicode mode.

/** A set of characters: `members` goes between brackets. */
export interface CharacterSet {
  readonly members: string;
  readonly negated: boolean;
}

const PUNCTUATION = String.raw`!-\/:-@\[-\x60\{-~`;
const SPACE = String.raw` \t-\r`;
const UNICODE_WORD = String.raw`\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\u200c\u200d`;

/** Each entry is the ASCII meaning, then the one under `(?U)`. */
const ESCAPED_CLASSES: Readonly<Record<string, readonly [ascii: string, unicode?: string]>> = {
  d: ['0-9', String.raw`\p{Nd}`],
  w: [String.raw`\w`, UNICODE_WORD],
  s: [SPACE, String.raw`\p{White_Space}`],
  h: [String.raw` \t\xa0\u1680\u180e\u2000-\u200a\u202f\u205f\u3000`],
  v: [String.raw`\n-\r\x85\u2028\u2029`],
};

const POSIX_CLASSES = new Map<string, readonly [ascii: string, unicode?: string]>([
  ['Lower', ['a-z', String.raw`\p{Lowercase}`]],
  ['Upper', ['A-Z', String.raw`\p{Uppercase}`]],
  ['ASCII', [String.raw`\x00-\x7f`]],
  ['Alpha', ['a-zA-Z', String.raw`\p{Alphabetic}`]],
  ['Digit', ['0-9', String.raw`\p{Nd}`]],
  ['Alnum', ['a-zA-Z0-9', String.raw`\p{Alphabetic}\p{Nd}`]],
  ['Punct', [PUNCTUATION, String.raw`\p{P}`]],
  ['Graph', ['!-~', String.raw`\p{L}\p{M}\p{N}\p{P}\p{S}`]],
  ['Print', [' -~', String.raw`\p{L}\p{M}\p{N}\p{P}\p{S}\p{Zs}`]],
  ['Blank', [String.raw` \t`, String.raw`\t\p{Zs}`]],
  ['Cntrl', [String.raw`\x00-\x1f\x7f`, String.raw`\p{Cc}`]],
  ['XDigit', ['0-9a-fA-F']],
  ['Space', [SPACE, String.raw`\p{White_Space}`]],
  ['javaLowerCase', [String.raw`\p{Lowercase}`]],
  ['javaUpperCase', [String.raw`\p{Uppercase}`]],
  ['javaLetter', [String.raw`\p{L}`]],
  ['javaDigit', [String.raw`\p{Nd}`]],
  ['javaLetterOrDigit', [String.raw`\p{L}\p{Nd}`]],
  ['javaWhitespace', [String.raw`\t-\r\x1c- \u1680\u2000-\u2006\u2008-\u200a\u2028\u2029\u205f\u3000`]],
]);

/** JavaScript knows no Unicode blocks. These are the ones that data cleaning uses. */
const BLOCKS = new Map([
  ['basiclatin', String.raw`\x00-\x7f`],
  ['latin1supplement', String.raw`\x80-\xff`],
  ['latinextendeda', String.raw`\u0100-\u017f`],
  ['latinextendedb', String.raw`\u0180-\u024f`],
  ['combiningdiacriticalmarks', String.raw`\u0300-\u036f`],
  ['greek', String.raw`\u0370-\u03ff`],
  ['cyrillic', String.raw`\u0400-\u04ff`],
  ['hebrew', String.raw`\u0590-\u05ff`],
  ['arabic', String.raw`\u0600-\u06ff`],
  ['thai', String.raw`\u0e00-\u0e7f`],
  ['generalpunctuation', String.raw`\u2000-\u206f`],
  ['hiragana', String.raw`\u3040-\u309f`],
  ['katakana', String.raw`\u30a0-\u30ff`],
  ['cjkunifiedideographs', String.raw`\u4e00-\u9fff`],
  ['hangulsyllables', String.raw`\uac00-\ud7af`],
  ['emoticons', String.raw`\u{1f600}-\u{1f64f}`],
]);

/** The set for `\d`, `\W` and the like. */
export function escapedClass(letter: string, unicode: boolean): CharacterSet | undefined {
  const meanings = ESCAPED_CLASSES[letter.toLowerCase()];
  return meanings && { members: (unicode && meanings[1]) || meanings[0], negated: letter < 'a' };
}

/** The members of `\p{name}`. */
export function propertyMembers(name: string, unicode: boolean): string | undefined {
  const bare = name.replace(/^(Is|(gc|general_category|sc|script)=)/, '');
  const posix = POSIX_CLASSES.get(bare);
  if (posix) return ((unicode || bare !== name) && posix[1]) || posix[0];
  const block = /^(?:In|blk=|block=)(.*)/.exec(name)?.[1];
  if (block !== undefined) return BLOCKS.get(block.replace(/[ _-]/g, '').toLowerCase());
  if (!/^\w+$/.test(bare)) return undefined;
  const titled = bare.toLowerCase().replace(/(?<=^|_)./g, (letter) => letter.toUpperCase());
  return [bare, titled, `Script=${titled}`].map((property) => `\\p{${property}}`).find(isValidClass);
}

function isValidClass(members: string): boolean {
  try {
    return new RegExp(members, 'u').unicode;
  } catch {
    return false;
  }
}

/** One character, in a form that means itself both inside and outside brackets. */
function escapeCharacter(code: number): string {
  const character = String.fromCodePoint(code);
  return /\w/.test(character) ? character : `\\u{${code.toString(16)}}`;
}

/** The members for a range, with the other case of each letter in it where `fold` asks for that. */
export function rangeMembers(first: number, last: number, fold: 'none' | 'ascii' | 'unicode'): string {
  let members =
    first === last ? escapeCharacter(first) : `${escapeCharacter(first)}-${escapeCharacter(last)}`;
  if (fold === 'none') return members;
  for (let code = first; code <= Math.min(last, fold === 'ascii' ? 0x7f : 0x2fff); code++) {
    const character = String.fromCodePoint(code);
    for (const other of [character.toLowerCase(), character.toUpperCase()]) {
      if (other !== character && other.length === 1) members += escapeCharacter(other.charCodeAt(0));
    }
  }
  return members;
}
