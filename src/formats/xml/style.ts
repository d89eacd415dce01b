import { DataError } from '../../values/data-error.ts';
import { Namespace } from '../../values/key.ts';
import { javaRegex } from '../../values/patterns/java-regex.ts';
import type { Options } from '../options.ts';
import { type InvalidCharacterRule, specialInText } from './escape.ts';

export interface XmlStyle {
  readonly declaration: string | undefined;
  readonly indent: boolean;
  readonly closesInline: boolean;
  readonly skipsNullElements: boolean;
  readonly skipsNullAttributes: boolean;
  readonly writesNil: boolean;
  readonly specialInText: RegExp;
  readonly onInvalidChar: InvalidCharacterRule;
  readonly defaultNamespace: Namespace | undefined;
  /** Declared on the root element, whether or not it uses them. */
  readonly rootNamespaces: readonly Namespace[];
}

export function xmlStyle(options: Options): XmlStyle {
  const quote = options.flag('doubleQuoteInDeclaration', false) ? '"' : "'";
  const declaration = `<?xml version='1.0' encoding='${options.encoding()}'?>`.replaceAll("'", quote);
  const skipNullOn = options.choice('skipNullOn', ['elements', 'attributes', 'everywhere']);
  const defaultUri = options.text('defaultNamespace');
  return {
    declaration: options.flag('writeDeclaration', true) ? declaration : undefined,
    indent: options.flag('indent', true),
    closesInline: (options.choice('inlineCloseOn', ['empty', 'none', 'never']) ?? 'empty') === 'empty',
    skipsNullElements: skipNullOn === 'elements' || skipNullOn === 'everywhere',
    skipsNullAttributes: skipNullOn === 'attributes' || skipNullOn === 'everywhere',
    writesNil: options.flag('writeNilOnNull', false),
    specialInText: specialInText(options.flag('escapeGT', false), options.flag('escapeCR', false)),
    onInvalidChar: options.choice('onInvalidChar', ['base64', 'ignore', 'none']) ?? 'none',
    defaultNamespace: defaultUri ? new Namespace('', defaultUri) : undefined,
    rootNamespaces: rootNamespaces(options),
  };
}

function rootNamespaces(options: Options): Namespace[] {
  const choice = options.text('writeDeclaredNamespaces');
  if (choice === undefined) return [];
  const declared = options.declaredNamespaces();
  if (choice.toLowerCase() === 'all') return declared;
  const [, kind, list = ''] = /^(ids|regex):(.*)$/s.exec(choice) ?? [];
  if (kind === 'ids')
    return declared.filter(({ prefix }) => list.split(',').some((id) => id.trim() === prefix));
  if (kind === 'regex') return declared.filter(({ prefix }) => javaRegex(list).whole.test(prefix));
  throw new DataError(`The option writeDeclaredNamespaces must be All, ids:… or regex:…, not "${choice}"`);
}
