import { checkCharset } from '../values/charset.ts';
import { DataError } from '../values/data-error.ts';
import { Namespace } from '../values/key.ts';
import type { MediaType } from '../values/media-type.ts';
import { untag } from '../values/tagged.ts';
import type { Value } from '../values/value.ts';
import type { FormatOptions } from './format.ts';
import { scalarText, unicodeEscape } from './scalar-text.ts';

/** The option through which a compiler hands over a script's `ns` directives, as an array. */
export const DECLARED_NAMESPACES = 'declaredNamespaces';

/** How control characters are spelt where they cannot be typed, as in an XML attribute. */
const SPELT_CHARACTERS: ReadonlyMap<string, string> = new Map([
  ['\\t', '\t'],
  ['\\\\', '\\'],
]);

/** A reader's or writer's options: those given outright, then the MIME type's parameters. */
export class Options {
  private readonly mediaType: MediaType;
  private readonly given: FormatOptions | undefined;

  constructor(mediaType: MediaType, given?: FormatOptions) {
    this.mediaType = mediaType;
    this.given = given;
  }

  private value(name: string): Value {
    return untag(this.given?.get(name) ?? null);
  }

  text(name: string): string | undefined {
    const value = this.value(name);
    return value === null ? this.mediaType.parameters.get(name) : scalarText(value, `The option ${name}`);
  }

  flag(name: string, otherwise: boolean): boolean {
    const choice = this.choice(name, ['true', 'false']);
    return choice === undefined ? otherwise : choice === 'true';
  }

  choice<const T extends string>(name: string, choices: readonly T[]): T | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    const choice = choices.find((candidate) => candidate.toLowerCase() === text.toLowerCase());
    if (choice === undefined) throw invalid(name, `one of ${choices.join(', ')}`, text);
    return choice;
  }

  count(name: string, otherwise: number): number {
    const text = this.text(name);
    if (text === undefined) return otherwise;
    if (!/^-?\d{1,15}$/.test(text)) throw invalid(name, 'a whole number', text);
    return Number(text);
  }

  /** One character, or the empty text for none. */
  character(name: string): string | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    const code = /^\\u([\da-f]{4})$/i.exec(text)?.[1];
    const character = code
      ? String.fromCharCode(Number.parseInt(code, 16))
      : (SPELT_CHARACTERS.get(text) ?? text);
    if (character.length > 1) throw invalid(name, 'one character', text);
    return character;
  }

  /** The MIME type with these options as parameters. Control characters are spelt out, to be safe in a header. */
  label(names: readonly string[]): MediaType {
    return names.reduce((type, name) => {
      const text = this.text(name);
      return text === undefined ? type : type.with(name, text.replace(/[^ -~]/g, unicodeEscape));
    }, this.mediaType);
  }

  declaredNamespaces(): Namespace[] {
    const given = this.value(DECLARED_NAMESPACES);
    return Array.isArray(given) ? given.filter((item) => item instanceof Namespace) : [];
  }

  /** The charset to write in. */
  encoding(): string {
    const charset = this.text('encoding') ?? this.mediaType.charset ?? 'UTF-8';
    checkCharset(charset);
    return charset;
  }
}

function invalid(name: string, expected: string, text: string): DataError {
  return new DataError(`The option ${name} must be ${expected}, not "${text}"`);
}
