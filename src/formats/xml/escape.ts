import { DataError } from '../../values/data-error.ts';
import { asciiTable } from '../io/output.ts';
import { unicodeEscape } from '../scalar-text.ts';

export type InvalidCharacterRule = 'base64' | 'ignore' | 'none';

const INVALID = /[^\t\n\r -\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;
const NAME = /^[\p{L}\p{Nl}_:][\p{L}\p{N}\p{M}_:.\u00b7-]*$/u;
const ENTITIES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

/** Text with none of these can be written as it is, in an element or an attribute. */
export const MAY_NEED_ESCAPE: Uint8Array = asciiTable(
  (character) => character < ' ' || character in ENTITIES,
);

export const SPECIAL_IN_ATTRIBUTE: RegExp = /[&<"\t\n\r]/g;

export function specialInText(escapeGT: boolean, escapeCR: boolean): RegExp {
  return new RegExp(`[&<${escapeGT ? '>' : ''}${escapeCR ? '\r' : ''}]|(?<=\\]\\])>`, 'g');
}

export function escapeXml(text: string, special: RegExp): string {
  return text.replace(special, (character) => ENTITIES[character] ?? characterReference(character));
}

export function characterReference(character: string): string {
  return `&#x${character.codePointAt(0)!.toString(16)};`;
}

/** XML has no way to hold most control characters. */
export function withoutInvalid(text: string, rule: InvalidCharacterRule, owner: string): string {
  const index = text.search(INVALID);
  if (index < 0) return text;
  if (rule === 'ignore') return text.replace(INVALID, '');
  if (rule === 'base64') return Buffer.from(text).toString('base64');
  throw new DataError(
    `The text of "${owner}" holds the character ${unicodeEscape(text[index]!)}, which XML does not allow. ` +
      'Set the writer option onInvalidChar to "ignore" or "base64"',
  );
}

/** Keys can come from data, and must not become markup. */
export function checkName(name: string): string {
  if (NAME.test(name)) return name;
  throw new DataError(`The key ${JSON.stringify(name)} is not a valid name for an XML element or attribute`);
}
